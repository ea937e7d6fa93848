//! Reads a file of handed-in work, also after mail or a chat program has wrapped, quoted, joined or flattened it.

use redstep_protocol::limits::SAVED_BYTES;
use redstep_protocol::{Text, text};

use super::{SIGNATURE, VERSION};
use crate::Work;

const RUN: &str = "run v1-";

/// What a file says. None of it is to be trusted.
#[derive(Default)]
pub(super) struct HandedIn {
    version: Option<u32>,
    pub lesson: Option<String>,
    pub exercise: Option<String>,
    pub run: Option<String>,
    pub student: Option<String>,
}

impl HandedIn {
    pub fn read(file: &[u8]) -> Self {
        let file = &mended(&file[..file.len().min(SAVED_BYTES)]);
        // What comes before the signature may be a letter, so it only fills in what is missing.
        let start = lines(file).find_map(|(start, line)| Some(start + signature_in(line)?));
        let (before, after) = file.split_at(start.unwrap_or(0));
        let mut fields = Self::default();
        fields.fill_in(&String::from_utf8_lossy(after));
        fields.fill_in(&String::from_utf8_lossy(before));
        fields
    }

    fn fill_in(&mut self, text: &str) {
        let mut lines = text.lines().map(unquoted).filter(|line| !line.is_empty()).peekable();
        while let Some(line) = lines.next() {
            let (key, value) = line.split_once(' ').unwrap_or((line, ""));
            let mut value = value.trim().to_owned();
            let field = match key {
                SIGNATURE => {
                    self.version = self.version.or(value.parse().ok());
                    continue;
                }
                "lesson" => &mut self.lesson,
                "exercise" => &mut self.exercise,
                "student" => &mut self.student,
                "run" => {
                    value.extend(std::iter::from_fn(|| lines.next_if(|line| is_link_data(line))));
                    // Quoted-printable mail marks each break that it adds with `=`.
                    value.retain(|character| character != '=' && !character.is_whitespace());
                    &mut self.run
                }
                _ => continue,
            };
            field.get_or_insert(value);
        }
    }

    pub fn work(&self) -> Result<Work, Text> {
        match (self.version, &self.run) {
            (Some(VERSION), Some(run)) => Work::read(run),
            (Some(version @ 2..), _) => Err(text!(
                "This work was saved by a newer version of Redstep (format {version}). Update Redstep.",
                "这份作业由更新版本的 Redstep 保存（格式 {version}）。请更新 Redstep。",
            )),
            _ => Err(Text::new(
                "This is not a file from “Save my work”, or it has been cut short, has lost its line breaks or was saved in another encoding than UTF-8.",
                "这不是用“保存作业”得到的文件，或者它不完整、丢失了换行，或者被另存成了 UTF-8 以外的编码。",
            )),
        }
    }
}

/// Each piece of work in a text that several were pasted into. Any other file is one piece.
pub fn split_work(file: &[u8]) -> Vec<&[u8]> {
    let (mut starts, mut is_signed, mut has_run) = (vec![0], false, false);
    for (start, line) in lines(&mended(file)) {
        let runs = (0..line.len()).filter(|&column| line[column..].starts_with(RUN.as_bytes()));
        for column in runs {
            // Work that has lost its first lines gets a row of its own, and lends nobody its name.
            starts.extend(has_run.then_some(start + column));
            has_run = true;
        }
        if let Some(column) = signature_in(line) {
            starts.extend((is_signed || has_run).then_some(start + column));
            (is_signed, has_run) = (true, false);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &file[start..end]).collect()
}

/// Puts back the line breaks that a one-line field has made spaces of, and the signature's letter case,
/// which a phone changes. Every byte keeps its place.
fn mended(file: &[u8]) -> Vec<u8> {
    const FIELDS: [&str; 4] = ["lesson ", "exercise ", RUN, "student "];
    const HASH_DIGITS: usize = 16;
    let (mut mended, mut expected) = (file.to_vec(), &FIELDS[..0]);
    for at in 0..file.len() {
        let rest = &file[at..];
        let after_space = [" ", "\t", "\u{a0}"].iter().find_map(|space| rest.strip_prefix(space.as_bytes()));
        if rest.get(..SIGNATURE.len()).is_some_and(|word| word.eq_ignore_ascii_case(SIGNATURE.as_bytes())) {
            mended[at..][..SIGNATURE.len()].make_ascii_lowercase();
            expected = &FIELDS;
        } else if rest.starts_with(RUN.as_bytes()) {
            expected = &FIELDS[3..];
        } else if let ([field, later @ ..], Some(after_space)) = (expected, after_space)
            && let Some(value) = after_space.strip_prefix(field.as_bytes())
            // A lesson's name may have the word "exercise" in it.
            && (*field != FIELDS[1] || value.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() == HASH_DIGITS)
        {
            mended[at..file.len() - after_space.len()].fill(b'\n');
            expected = later;
        } else if rest[0] == b'\n' {
            expected = &[];
        }
    }
    mended
}

/// Each line, after where it starts.
fn lines(file: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = file.split_inclusive(|&byte| byte == b'\n');
    lines.scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
}

/// Where the signature starts, if it and a version end the line. A chat puts the sender before them.
fn signature_in(line: &[u8]) -> Option<usize> {
    let line = line.trim_ascii_end();
    let digits = line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let before = line[..line.len() - digits].trim_ascii_end().strip_suffix(SIGNATURE.as_bytes())?;
    (digits > 0).then_some(before.len())
}

/// A line without the marks that a reply or a forward puts before it.
fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|mark: char| mark.is_whitespace() || matches!(mark, '>' | '\u{feff}')).trim_end()
}

fn is_link_data(line: &str) -> bool {
    line != "student" && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte))
}

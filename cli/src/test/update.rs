//! The change that turns a shown reply into the real one, to print or to make.

use std::collections::BTreeMap;
use std::fmt;

use redstep::console::example::{Command, ShownLine};

use super::markdown::Fence;

/// How far ahead a line is looked for, before it counts as changed.
const LOOKAHEAD: usize = 50;

/// Lines are the file's, from 0.
pub struct Correction {
    /// The command's first line as the fence has it, without indentation.
    command: String,
    first_line: usize,
    last_line: usize,
    edits: Vec<Edit>,
}

enum Edit {
    Keep(usize, String),
    Remove(usize, String),
    Replace(usize, String, String),
    Add(String),
}

impl Correction {
    /// `None` for a command that has no place for a reply. Lines that still fit stay, wildcards and all, and
    /// a line that is replaced keeps its comment.
    pub fn new(fence: &Fence, command: &Command, reply: &[&str]) -> Option<Self> {
        let shown = command.shown.as_ref()?.lines(reply);
        let place = |line: &ShownLine| fence.first_line + line.number;
        let (mut shown, mut reply, mut edits) = (&shown[..], reply, Vec::new());
        while let [line, later @ ..] = shown {
            let next_fit = |line: &ShownLine| reply.iter().position(|real| line.matches(real));
            let (edit, taken) = match reply.first() {
                _ if line.is_wildcard() => {
                    let rest = reply.len().saturating_sub(later.len());
                    (
                        Edit::Keep(place(line), line.text.clone()),
                        later.first().and_then(|next| next_fit(next)).unwrap_or(rest),
                    )
                }
                Some(real) if line.matches(real) => (Edit::Keep(place(line), line.text.clone()), 1),
                Some(real) if reply.iter().take(LOOKAHEAD).any(|other| line.matches(other)) => {
                    edits.push(Edit::Add((*real).into()));
                    reply = &reply[1..];
                    continue;
                }
                Some(real)
                    if !later
                        .iter()
                        .take(LOOKAHEAD)
                        .any(|other| !other.is_wildcard() && other.text == *real) =>
                {
                    (
                        Edit::Replace(
                            place(line),
                            line.text.clone(),
                            [real, line.split_comment().1].concat(),
                        ),
                        1,
                    )
                }
                _ => (Edit::Remove(place(line), line.text.clone()), 0),
            };
            edits.push(edit);
            (shown, reply) = (later, &reply[taken..]);
        }
        edits.extend(reply.iter().map(|real| Edit::Add((*real).into())));
        Some(Self {
            command: fence.text.lines().nth(command.lines.start)?.trim().into(),
            first_line: fence.first_line + command.lines.start,
            last_line: fence.first_line + command.lines.end - 1,
            edits,
        })
    }

    /// A line that it would take away, though it looks like a sentence and not like a reply.
    pub fn lost_prose(&self) -> Option<usize> {
        let is_prose = |text: &str| {
            let words = text.split(['#', '/']).next().unwrap_or_default().trim();
            words.starts_with(char::is_alphabetic) && (words.contains(' ') || !words.is_ascii())
        };
        self.edits.iter().find_map(|edit| match edit {
            Edit::Remove(line, shown) | Edit::Replace(line, shown, _) => is_prose(shown).then_some(*line),
            Edit::Keep(..) | Edit::Add(_) => None,
        })
    }

    /// The first shown line that is wrong, or the line after which one is missing.
    pub fn first_changed_line(&self) -> usize {
        let mut last_kept = self.last_line;
        for edit in &self.edits {
            match *edit {
                Edit::Keep(line, _) => last_kept = line,
                Edit::Remove(line, _) | Edit::Replace(line, ..) => return line,
                Edit::Add(_) => break,
            }
        }
        last_kept
    }
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.edits.iter().try_for_each(|edit| match edit {
            Edit::Keep(_, shown) => writeln!(f, "    {shown}"),
            Edit::Remove(_, shown) => writeln!(f, "  - {shown}"),
            Edit::Replace(_, shown, real) => writeln!(f, "  - {shown}\n  + {real}"),
            Edit::Add(real) => writeln!(f, "  + {real}"),
        })
    }
}

/// New lines start and end as their command's line does, so they stay inside its list or quote.
pub fn apply(file: &str, corrections: &[Correction]) -> String {
    let lines: Vec<&str> = file.split_inclusive('\n').collect();
    let mut rewritten: BTreeMap<usize, String> = BTreeMap::new();
    for correction in corrections {
        let command_line = lines[correction.first_line];
        let margin = command_line.trim_end().strip_suffix(&correction.command).unwrap_or_default();
        // The fence's opening line has a line break even where the file's last line has none.
        let line_break = if lines[correction.first_line - 1].ends_with("\r\n") { "\r\n" } else { "\n" };
        let mut last = correction.last_line;
        for edit in &correction.edits {
            match edit {
                Edit::Keep(line, _) => last = *line,
                Edit::Remove(line, _) => _ = rewritten.insert(*line, String::new()),
                Edit::Replace(line, _, real) => {
                    last = *line;
                    let ending = &lines[last][lines[last].trim_end_matches(['\r', '\n']).len()..];
                    rewritten.insert(last, [margin, real, ending].concat());
                }
                Edit::Add(real) => {
                    let text = rewritten.entry(last).or_insert_with(|| lines[last].into());
                    text.extend(if text.ends_with('\n') {
                        [margin, real, line_break]
                    } else {
                        [line_break, margin, real]
                    });
                }
            }
        }
    }
    lines
        .iter()
        .enumerate()
        .map(|(number, line)| rewritten.get(&number).map_or(*line, String::as_str))
        .collect()
}

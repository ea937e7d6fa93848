//! Sorts a paste's lines into commands, what they printed, and the rest.

use std::cell::Cell;
use std::ops::Range;

use super::comment::comment_start;
use super::monitor::{LogLine, add_log};
use super::prompt::{Prompt, split_prompt};
use super::reader::Reader;
use super::skipped::Skipped;
use super::{Entry, Paste, PastedKind, PastedLine, is_remark, is_well_formed, starts_a_command, words};
use crate::console::input::is_redis_cli;
use crate::console::shell::{first_word, redis_part, unquoted_words};
use crate::console::{Input, format_command, interpret, is_unfinished, split_line};
use crate::limits::PASTE_BYTES;

/// How many of the files that `cat` has shown are remembered.
const SHOWN_FILES: usize = 32;

/// What the lines without a prompt are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    /// Commands or prose.
    Anything,
    /// The first line of a reply.
    Reply,
    /// The same after a shell's command, which prints a string without quotes when it is piped.
    ShellReply,
    /// Text in any form, up to the next prompt.
    RawText,
    /// The file that `cat` shows.
    File,
}

struct Transcript<'a> {
    reader: Reader<'a>,
    paste: Paste,
    log: Vec<(usize, LogLine<'a>)>,
    skipped: Skipped,
    has_prompts: bool,
    expecting: Expecting,
    /// Whether output belongs to the last of the paste's lines.
    is_under_command: bool,
    /// The database that the last prompt showed, and the one that the commands so far have left selected.
    shown_database: u32,
    selected_database: u32,
    /// The names and contents of the files that `cat` has shown, and how many more bytes of them may be used.
    files: Vec<(&'a str, String)>,
    file_bytes_left: usize,
}

pub(super) fn read(text: &str) -> Paste {
    let mut transcript = Transcript {
        reader: Reader::new(text),
        paste: Paste::default(),
        log: Vec::new(),
        skipped: Skipped::default(),
        has_prompts: text.lines().any(|line| split_prompt(line).is_some() || LogLine::parse(line).is_some()),
        expecting: Expecting::Anything,
        is_under_command: false,
        shown_database: 0,
        selected_database: 0,
        files: Vec::new(),
        file_bytes_left: PASTE_BYTES,
    };
    while let Some(line) = transcript.reader.line() {
        transcript.read_line(line);
    }
    let Transcript { mut paste, log, skipped, .. } = transcript;
    if !log.is_empty() {
        add_log(&mut paste, &log);
    }
    paste.notes.extend(skipped.notes());
    paste
}

impl<'a> Transcript<'a> {
    fn read_line(&mut self, line: &'a str) {
        let (number, text) = (self.reader.number, line.trim());
        if let Some(rest) = text.strip_prefix("^C") {
            self.interrupt();
            // The shell's next prompt follows on the same line.
            if split_prompt(rest).is_some() {
                return self.reader.go_to(rest);
            }
        } else if let Some(logged) = LogLine::parse(line) {
            self.log.push((number, logged));
            self.expecting = Expecting::Anything;
        } else if let Some((prompt, command)) = split_prompt(line) {
            return self.read_prompted(prompt, command);
        } else if text.starts_with("```") {
            (self.expecting, self.is_under_command) = (Expecting::Anything, false);
        } else if let (Expecting::File, Some((_, file))) = (self.expecting, self.files.last_mut()) {
            file.extend([line, "\n"]);
        } else if text.is_empty() {
        } else if self.expecting == Expecting::RawText {
            self.add_output();
        } else if is_remark(text) {
            self.skipped.comment();
        } else if self.is_bare_command(text) {
            return self.read_command(None, line.trim_start());
        } else if is_reply(text)
            || self.expects_reply() && (!is_like_a_command(text) || self.is_unquoted_reply(text))
        {
            self.add_output();
            self.expecting = Expecting::Anything;
        } else {
            self.skipped.other(text);
        }
        self.reader.skip_line();
    }

    /// Among prompts, a line may be prose or a reply, such as `set` after TYPE, so it must fit a command.
    fn is_bare_command(&self, text: &str) -> bool {
        if !self.has_prompts {
            return !is_reply(text) || is_well_formed(text);
        }
        let command = comment_start(text).map_or(text, |at| &text[..at]);
        let goes_on = is_unfinished(command) || self.reader.is_continued();
        let is_own_reply = self.expects_reply() && text == "RESET" || self.is_unquoted_reply(text);
        redis_part(text).is_some()
            || is_like_a_command(text) && (goes_on || is_well_formed(command)) && !is_own_reply
    }

    fn expects_reply(&self) -> bool {
        matches!(self.expecting, Expecting::Reply | Expecting::ShellReply)
    }

    /// `flushdb` under `$ redis-cli LPOP jobs` is the job, not the next command.
    fn is_unquoted_reply(&self, text: &str) -> bool {
        self.expecting == Expecting::ShellReply && !text.contains(' ')
    }

    fn read_prompted(&mut self, prompt: Prompt, command: &'a str) {
        // A shell has programs of its own called `echo`, `set` and `time`.
        let is_for_redis = redis_part(command).is_some()
            || starts_a_command(command) && !first_word(command).contains(char::is_lowercase);
        (self.expecting, self.is_under_command) = (Expecting::Anything, false);
        if command.trim_end() == "^C" {
            self.interrupt();
        } else if command.trim().is_empty() {
        } else if is_remark(command) {
            self.skipped.comment();
        } else if prompt != Prompt::Shell || is_for_redis {
            return self.read_command(Some(prompt), command);
        } else if let Some(file) =
            command.strip_prefix("cat ").map(str::trim).filter(|file| !file.contains(' '))
        {
            self.files.drain(..self.files.len().saturating_sub(SHOWN_FILES - 1));
            self.files.push((file, String::new()));
            self.skipped.other(command);
            self.expecting = Expecting::File;
        } else {
            self.skipped.other(command);
            self.expecting = Expecting::RawText;
        }
        self.reader.skip_line();
    }

    /// `start` is the part of the current line that the command has.
    fn read_command(&mut self, prompt: Option<Prompt>, start: &'a str) {
        let first = self.reader.number;
        let in_shell = redis_part(start);
        let start = in_shell.unwrap_or(start);
        self.reader.go_to(start);
        let is_in_backticks = self.reader.line().is_some_and(|line| line[start.len()..].starts_with('`'));
        let mut line = if is_in_backticks {
            self.reader.skip_line();
            start.to_owned()
        } else if in_shell.is_some() || self.reader.is_continued() {
            self.reader.take_shell_command()
        } else {
            self.reader.take_command().to_owned()
        };
        if let Some(at) = comment_start(&line) {
            self.skipped.trailing_comment(&line[at..]);
            line.truncate(line[..at].trim_end().len());
        }
        line.truncate(line.trim_end_matches([' ', '\t', '\n']).len());

        match prompt {
            _ if in_shell.is_some() => self.follow_database(take_database(&mut line).unwrap_or(0), first),
            Some(Prompt::Redis(database)) => self.follow_database(database, first),
            _ => {}
        }
        let is_raw = first_word(&line).eq_ignore_ascii_case("help") || line.contains(" --raw ");
        let line = self.with_shown_files(line);
        let command = words(&line).unwrap_or_default();
        match &command[..] {
            [name, number] if name.is("select") => {
                self.selected_database = number.to_text().parse().unwrap_or(self.selected_database);
            }
            _ if matches!(interpret(&line, &|_| None), Input::Quit) => self.disconnect(),
            _ => {}
        }
        let prints_text =
            command.first().is_some_and(|name| ["info", "lolwut"].iter().any(|other| name.is(other)));
        self.expecting = match prompt {
            None => Expecting::Anything,
            Some(_) if is_raw || prints_text => Expecting::RawText,
            Some(Prompt::Shell) if !command.is_empty() => Expecting::ShellReply,
            Some(_) => Expecting::Reply,
        };
        self.add(PastedKind::Command, line, first..self.reader.number);
        self.is_under_command = true;
    }

    /// Selects the database that a prompt has changed to, unless a command in the paste did that.
    fn follow_database(&mut self, shown: u32, number: usize) {
        if std::mem::replace(&mut self.shown_database, shown) != shown && self.selected_database != shown {
            self.selected_database = shown;
            self.add(PastedKind::Implied, format!("SELECT {shown}"), number..number);
        }
    }

    /// `line` with the contents of the files that it names, if the paste has shown them.
    fn with_shown_files(&mut self, line: String) -> String {
        let used = Cell::new(0);
        let read = |path: &str| {
            let (_, text) = self
                .files
                .iter()
                .rfind(|(name, _)| name.trim_start_matches("./") == path.trim_start_matches("./"))?;
            used.set(used.get() + text.len());
            (used.get() <= self.file_bytes_left && !text.trim().is_empty())
                .then(|| [text.trim_end(), "\n"].concat())
        };
        match interpret(&line, &read) {
            Input::Command { command, repeat: 1 } if used.get() > 0 => {
                self.file_bytes_left -= used.get();
                format_command(&command)
            }
            _ => line,
        }
    }

    fn interrupt(&mut self) {
        let number = self.reader.number;
        self.add(PastedKind::Interrupt, "^C".into(), number..number + 1);
        self.disconnect();
        (self.expecting, self.is_under_command) = (Expecting::Anything, false);
    }

    fn disconnect(&mut self) {
        (self.shown_database, self.selected_database) = (0, 0);
    }

    fn add(&mut self, kind: PastedKind, line: String, source: Range<usize>) {
        let (entry, output) = (Entry { line, client: None, after_ms: 0 }, source.end..source.end);
        self.paste.lines.push(PastedLine { entry, kind, source, output });
    }

    fn add_output(&mut self) {
        self.skipped.output();
        if let Some(command) = self.paste.lines.last_mut().filter(|_| self.is_under_command) {
            command.output.end = self.reader.number + 1;
        }
    }
}

/// Takes redis-cli's option `-n 2` out of `line`.
fn take_database(line: &mut String) -> Option<u32> {
    let options = unquoted_words(line).skip_while(|(_, word)| !is_redis_cli(word.as_bytes()));
    let mut options = options.skip(1).take_while(|(_, word)| !starts_a_command(word));
    let (start, _) = options.find(|(_, word)| *word == "-n")?;
    let (at, number) = options.next()?;
    let (database, end) = (number.parse().ok()?, at + number.len());
    drop(options);
    line.replace_range(line[..start].trim_end().len()..end, "");
    Some(database)
}

/// Prose starts with a capital, as in "Set the key"; a command is in one case.
fn is_like_a_command(text: &str) -> bool {
    let name = first_word(text);
    starts_a_command(text) && !(name.contains(char::is_uppercase) && name.contains(char::is_lowercase))
}

/// Whether redis-cli prints lines like this.
fn is_reply(text: &str) -> bool {
    const STATUSES: [&str; 10] =
        ["OK", "PONG", "QUEUED", "string", "list", "set", "zset", "hash", "stream", "none"];
    let after_number = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let is_item = after_number.len() < text.len()
        && [") ", "# ", "~ "].iter().any(|mark| after_number.starts_with(mark));
    let is_string = text.starts_with('"') && split_line(text).is_ok_and(|words| words.len() == 1);
    is_item
        || is_string
        || text.starts_with('(')
        || STATUSES.contains(&text)
        || text.starts_with("Reading messages")
}

//! Takes a paste's text a line, or a command of several lines, at a time.

use super::comment::comment_start;
use super::prompt::{Prompt, split_prompt};
use super::starts_a_command;
use crate::console::input::is_redis_cli;
use crate::console::shell::{Quotes, first_word};
use crate::console::{SplitError, split_line};
use crate::words::command_end;

/// What shells print before each further line of a command.
const CONTINUATIONS: [&str; 4] = [">", "quote>", "dquote>", "pipe>"];

pub(super) struct Reader<'a> {
    rest: &'a str,
    /// The number of the line that `rest` starts in, from 0.
    pub number: usize,
    /// While more than this is left, a search for a closing quote is known to fail.
    unjoinable: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, number: 0, unjoinable: 0 }
    }

    /// What is left of the current line.
    pub fn line(&self) -> Option<&'a str> {
        // Not `lines`, which hides a carriage return that `take` would then never pass.
        self.rest.split_terminator('\n').next()
    }

    pub fn skip_line(&mut self) {
        self.take(self.line().unwrap_or_default().len());
    }

    /// Moves on to `part`, which is a slice of the current line.
    pub fn go_to(&mut self, part: &'a str) {
        self.rest = &self.rest[part.as_ptr().addr() - self.rest.as_ptr().addr()..];
    }

    /// Takes a line, and the following ones while a quote is open. If its quotes are broken, the command
    /// ends where the next one seems to start, so that the lines of a script give one error and not many.
    pub fn take_command(&mut self) -> &'a str {
        let line = self.line().unwrap_or_default();
        // An apostrophe in a comment opens no quote.
        if !matches!(split_line(line), Err(SplitError::UnclosedQuote(_))) || comment_start(line).is_some() {
            return self.take(line.len());
        }
        if self.unjoinable == 0 || self.rest.len() < self.unjoinable {
            match self.commented_end().map_or_else(|| command_end(self.rest.as_bytes()), Ok) {
                Ok(end) if !self.rest[..end].lines().skip(1).any(has_named_prompt) => return self.take(end),
                Ok(end) | Err(SplitError::TextAfterQuote(end)) => self.unjoinable = self.rest.len() - end + 1,
                Err(SplitError::UnclosedQuote(_)) => self.unjoinable = 1,
            }
        }
        let is_transcript_line =
            |line: &str| split_prompt(line).is_some() || line.starts_with("Invalid argument");
        let more = self.rest.split_inclusive('\n').skip(1);
        let more = more.take_while(|line| !starts_a_command(line) && !is_transcript_line(line));
        let length = line.len() + 1 + more.map(str::len).sum::<usize>();
        self.take(length.min(self.rest.len()))
    }

    /// The end of the line in which the command's quotes close, if a comment follows them there.
    fn commented_end(&self) -> Option<usize> {
        let (mut quotes, mut end) = (Quotes::default(), 0);
        for line in self.rest.split_inclusive('\n') {
            let has_comment = quotes.pass_line(line);
            if quotes.open().is_none() {
                return has_comment.then(|| end + line.trim_end_matches('\n').len());
            }
            end += line.len();
        }
        None
    }

    /// Whether the line ends with a backslash that joins the next to it, although no shell is in sight.
    pub fn is_continued(&self) -> bool {
        let mut lines = self.rest.lines();
        lines.next().is_some_and(|line| line.trim_end().ends_with(" \\"))
            && lines.next().is_some_and(|next| next.starts_with([' ', '\t', '>']))
    }

    /// Takes a command as a shell does: it goes on after a backslash and while a quote is open.
    pub fn take_shell_command(&mut self) -> String {
        let (mut command, mut quotes) = (String::new(), Quotes::default());
        let mut line = self.take(self.line().unwrap_or_default().len());
        loop {
            let joined = line.trim_end().strip_suffix('\\');
            quotes.pass_line(joined.unwrap_or(line));
            let is_open = quotes.open().is_some() && !(command.is_empty() && comment_start(line).is_some());
            let is_next_command =
                |next: &str| has_named_prompt(next) || is_redis_cli(first_word(next).as_bytes());
            let Some(next) =
                self.line().filter(|next| (joined.is_some() || is_open) && !is_next_command(next))
            else {
                return command + line;
            };
            match joined.filter(|_| quotes.open() != Some('\'')) {
                Some(joined) => command += joined,
                None => command.extend([line, "\n"]),
            }
            self.skip_line();
            let unprompted = CONTINUATIONS.iter().find_map(|prompt| match next.strip_prefix(prompt)? {
                "" => Some(""),
                rest => rest.strip_prefix(' '),
            });
            line = unprompted.unwrap_or(next);
        }
    }

    /// Takes `length` bytes and the line break after them.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.strip_prefix('\n').unwrap_or(rest);
        self.number +=
            taken.matches('\n').count() + usize::from(!taken.ends_with('\n') || rest.starts_with('\n'));
        taken
    }
}

fn has_named_prompt(line: &str) -> bool {
    split_prompt(line).is_some_and(|(prompt, _)| prompt != Prompt::Bare)
}

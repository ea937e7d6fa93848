//! Line editing: history, hints, completion, and commands that take several lines.

use std::borrow::Cow;
use std::cell::RefCell;
use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use redstep::console::{complete, hint, is_unfinished};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::{Hint, Hinter};
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context};

use super::connection::Connection;

pub struct Editor<'a> {
    lines: rustyline::Editor<Assistant<'a>, DefaultHistory>,
    history_file: Option<PathBuf>,
}

impl<'a> Editor<'a> {
    pub fn new(connection: &'a RefCell<Connection>) -> io::Result<Self> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut lines = rustyline::Editor::with_config(config).map_err(io::Error::other)?;
        lines.set_helper(Some(Assistant { connection }));
        let history_file = env::home_dir().map(|home| home.join(".redstep_history"));
        // The console works without its history.
        let _ = history_file.as_ref().map(|file| lines.load_history(file));
        Ok(Self { lines, history_file })
    }

    /// The next line or paste, until Ctrl-D. Ctrl-C drops what has been typed.
    pub fn read(&mut self, prompt: &str) -> io::Result<Option<String>> {
        match self.lines.readline(prompt) {
            Ok(text) => {
                let _ = self.history_file.as_ref().map(|file| self.lines.append_history(file));
                Ok(Some(text))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

pub fn grey(text: &str) -> String {
    let is_plain = env::var_os("NO_COLOR").is_some() || !io::stdout().is_terminal();
    if is_plain { text.into() } else { format!("\x1b[90m{text}\x1b[0m") }
}

struct Assistant<'a> {
    connection: &'a RefCell<Connection>,
}

/// A hint to read, which the right arrow must not insert.
struct Syntax(String);

impl Hint for Syntax {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant<'_> {
    type Hint = Syntax;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Syntax> {
        Some(hint(line)).filter(|hint| cursor == line.len() && !hint.is_empty()).map(Syntax)
    }
}

impl Highlighter for Assistant<'_> {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        grey(hint).into()
    }
}

impl Completer for Assistant<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].rfind(' ').map_or(0, |space| space + 1);
        let lines = complete(&line[..cursor], &|prefix| self.connection.borrow().keys(prefix));
        Ok((start, lines.iter().map(|line| line[start..].into()).collect()))
    }
}

impl Validator for Assistant<'_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // Two empty lines give up on a quote that was opened by mistake.
        let goes_on = is_unfinished(context.input()) && !context.input().ends_with("\n\n");
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::Helper for Assistant<'_> {}

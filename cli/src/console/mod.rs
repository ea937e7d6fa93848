//! `redstep` without a subcommand: one client on an engine of its own.

mod connection;
mod editor;
mod interactive;
mod piped;

use std::io::{self, IsTerminal};
use std::{env, fs};

use redstep::console::{Input, Note, interpret};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

pub fn run() -> io::Result<()> {
    if io::stdin().is_terminal() { interactive::run() } else { piped::run() }
}

/// The meaning of a line, with `--eval` reading scripts from disk.
fn read_input(line: &[u8]) -> Input {
    let read = |path: &str| Some(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').into());
    interpret(line, &read)
}

/// `note` in the language of the user's locale.
fn localised(note: &Note) -> &str {
    let mut locales = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| env::var(name).ok());
    let is_chinese = locales.find(|locale| !locale.is_empty()).is_some_and(|locale| locale.starts_with("zh"));
    if is_chinese { &note.zh } else { &note.en }
}

//! The names of clients and the kinds of fact, as the open lesson translates them.

use leptos::prelude::*;
use redstep_protocol::Text;

use crate::app::use_session;
use crate::i18n::{Language, say};

fn translations() -> Vec<Text> {
    let outline = use_session().outline.read();
    let outline = outline.as_ref().filter(|_| Language::current() == Language::Chinese);
    let mut names = outline.map(|outline| outline.names.clone()).unwrap_or_default();
    names.retain(|name| !name.en.is_empty());
    names
}

/// The longest of `names` that `text` starts with, as whole words.
fn leading<'a>(names: &'a [Text], text: &str) -> Option<&'a Text> {
    let fits = |name: &&Text| text.strip_prefix(&name.en).is_some_and(|rest| !rest.starts_with(is_in_word));
    names.iter().filter(fits).max_by_key(|name| name.en.len())
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// A client's name or a fact. What follows the name itself, such as a letter or a value, stays.
pub(crate) fn translated(text: &str) -> String {
    leading(&translations(), text)
        .map_or_else(|| text.to_owned(), |name| [&name.zh, &text[name.en.len()..]].concat())
}

/// A message from the worker, in which clients go by their translated names.
pub(crate) fn message(text: &Text) -> String {
    let mut names = translations();
    let model = use_session().model.read_untracked();
    names.retain(|name| model.programs.iter().any(|program| program.name == name.en));
    let (words, mut result) = (say(text), String::new());
    let mut rest = words.as_str();
    while let Some(letter) = rest.chars().next() {
        let name = leading(&names, rest).filter(|_| !result.ends_with(is_in_word));
        match name {
            Some(name) => result.push_str(&name.zh),
            None => result.push(letter),
        }
        rest = &rest[name.map_or(letter.len_utf8(), |name| name.en.len())..];
    }
    result
}

/// What tells a client from the others that run its program: `B` for `Buyer B`.
pub(crate) fn letter(name: &str) -> Option<&str> {
    name.rsplit_once(' ').map(|(_, last)| last).filter(|last| last.len() <= 2)
}

//! Hints and completion for a line that is being typed.

use redstep_base::Order;

use super::help::lookup;
use super::print::format_argument;
use super::split_line;
use super::syntax::{self, Part};
use crate::Bytes;
use crate::table::{self, Command};

/// A count of keys above this is not spelt out in a hint.
const MOST_COUNTED_KEYS: usize = 8;

/// The arguments still to come, to show in grey directly after `line`.
pub fn hint(line: &str) -> String {
    let words = split_line(line).unwrap_or_default();
    let rest = match lookup(&words) {
        Some(command) if !command.subcommands.is_empty() && words.len() == 1 => {
            command.subcommands.iter().map(last_word).collect::<Vec<_>>().join("|")
        }
        Some(command) => remaining(command, &words).iter().map(Part::text).collect::<Vec<_>>().join(" "),
        None => String::new(),
    };
    if rest.is_empty() || line.ends_with(' ') { rest } else { format!(" {rest}") }
}

/// The whole lines that `line` can become by completing its last word: a command, an option or a key.
/// `keys` gives the keys that start with some bytes.
pub fn complete(line: &str, keys: &dyn Fn(&[u8]) -> Vec<Bytes>) -> Vec<String> {
    let (before, typed) = line.split_at(line.rfind(' ').map_or(0, |space| space + 1));
    let Ok(words) = split_line(before) else { return Vec::new() };
    let mut found_keys = Vec::new();
    let mut names: Vec<String> = match (&words[..], lookup(&words)) {
        ([], _) => table::all().map(Command::title).chain(["HELP".into(), "CLEAR".into()]).collect(),
        ([help], _) if help.is("help") => {
            table::all().flat_map(|command| [command.title(), format!("@{}", command.group.name())]).collect()
        }
        ([_], Some(command)) if !command.subcommands.is_empty() => {
            command.subcommands.iter().map(last_word).collect()
        }
        (_, Some(command)) => {
            let starts = first_words(&remaining(command, &words));
            if starts.iter().any(is_key) {
                found_keys = keys(typed.as_bytes()).iter().map(|key| format_argument(key)).collect();
            }
            starts
                .iter()
                .filter(|part| matches!(part, Part::Keyword(_)))
                .map(|part| part.text().into())
                .collect()
        }
        (_, None) => Vec::new(),
    };
    names.retain(|name| name.to_ascii_uppercase().starts_with(&typed.to_ascii_uppercase()));
    if typed.bytes().any(|byte| byte.is_ascii_lowercase()) {
        names.iter_mut().for_each(|name| name.make_ascii_lowercase());
    }
    names.order();
    names.dedup();
    found_keys.iter().chain(&names).map(|word| format!("{before}{word}")).collect()
}

fn last_word(subcommand: &Command) -> String {
    subcommand.name.rsplit('|').next().unwrap_or_default().to_ascii_uppercase()
}

fn is_key(part: &Part) -> bool {
    matches!(part, Part::Value(name) if ["key", "destkey", "newkey", "source", "destination"].contains(&name.trim_end_matches(['1', '2'])))
}

/// What may follow `words`. Nothing does if they do not fit the syntax.
fn remaining(command: &Command, words: &[Bytes]) -> Vec<Part> {
    let arguments = words.iter().skip(command.name_words());
    arguments.fold(syntax::parse(command.syntax), |parts, word| {
        let as_keyword = consume(&parts, &|part| matches!(part, Part::Keyword(text) if word.is(text)));
        let rest = as_keyword.or_else(|| consume(&parts, &|part| matches!(part, Part::Value(_))));
        let count = word.to_text().parse().ok().filter(|&count| count <= MOST_COUNTED_KEYS);
        match (rest, count) {
            (Some(rest), Some(count)) if parts.first() == Some(&Part::Value("numkeys")) => {
                with_keys(rest, count)
            }
            (rest, _) => rest.unwrap_or_default(),
        }
    })
}

/// Replaces a leading `key [key ...]` by exactly `count` keys.
fn with_keys(parts: Vec<Part>, count: usize) -> Vec<Part> {
    let rest = parts.into_iter().skip_while(|part| part.text().trim_start_matches('[').starts_with("key"));
    std::iter::repeat_n(Part::Value("key"), count).chain(rest).collect()
}

/// What is left of `parts` after one word that `fits`.
fn consume(parts: &[Part], fits: &dyn Fn(&Part) -> bool) -> Option<Vec<Part>> {
    reachable(parts).iter().enumerate().find_map(|(index, part)| {
        let mut rest = Vec::new();
        if let Part::Group { choices, optional, repeats, .. } = part {
            rest = choices.iter().find_map(|choice| consume(choice, fits))?;
            if *repeats {
                rest.push(part.clone());
            }
            // Options may come in any order, so those that were passed over are still open.
            let is_option = |part: &Part| {
                first_words(std::slice::from_ref(part)).iter().all(|word| matches!(word, Part::Keyword(_)))
            };
            if *optional && is_option(part) {
                rest.extend(parts[..index].iter().filter(|part| is_option(part)).cloned());
            }
        } else if !fits(part) {
            return None;
        }
        rest.extend_from_slice(&parts[index + 1..]);
        Some(rest)
    })
}

/// The parts that the next word can belong to: the optional ones, and the first that is required.
fn reachable(parts: &[Part]) -> &[Part] {
    &parts[..parts.iter().position(|part| !part.is_optional()).map_or(parts.len(), |required| required + 1)]
}

/// The keywords and values that can come next.
fn first_words(parts: &[Part]) -> Vec<Part> {
    let starts = |part: &Part| match part {
        Part::Group { choices, .. } => choices.iter().flat_map(|choice| first_words(choice)).collect(),
        word => vec![word.clone()],
    };
    reachable(parts).iter().flat_map(starts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_drop_what_has_been_typed() {
        for (line, expected) in [
            ("get", " key"),
            ("GET ", "key"),
            ("GET k ", ""),
            ("GET k extra ", ""),
            ("SET k v ex ", "seconds [NX|XX] [GET] [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]"),
            ("SET k v ex 5 GET IFEQ v NX", ""),
            ("BLPOP a b ", "[key ...] timeout"),
            ("HSET h a 1 b", " value [field value ...]"),
            ("EVAL 'return 1' 2 a ", "key [arg [arg ...]]"),
            ("client setname ", "connection-name"),
            ("GET \"open", ""),
            ("nonsense ", ""),
        ] {
            assert_eq!(hint(line), expected, "{line}");
        }
    }

    #[test]
    fn completes_commands_options_and_keys() {
        let keys = |prefix: &[u8]| {
            ["订单 1", "stock"].map(Bytes::from).into_iter().filter(|key| key.starts_with(prefix)).collect()
        };
        assert_eq!(complete("blpo", &keys), ["blpop"]);
        assert_eq!(complete("CLIENT SETN", &keys), ["CLIENT SETNAME"]);
        assert_eq!(complete("help @li", &keys), ["help @list"]);
        assert_eq!(complete("SET k v KE", &keys), ["SET k v KEEPTTL"]);
        assert_eq!(complete("GET ", &keys), ["GET \"订单 1\"", "GET stock"]);
        assert_eq!(complete("EVAL 'a b' 1 s", &keys), ["EVAL 'a b' 1 stock"]);
        assert!(complete("SET k s", &keys).is_empty());
    }
}

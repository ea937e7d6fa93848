//! Decides from a scenario's text whether its Lua can tell tokens apart, or replicas.
//!
//! Lua can tell two strings apart in only three ways: by equality, by `<`, and through a library
//! function. So code that names no such function and orders only numbers treats all tokens alike.
//! Any doubt, even over a comment, counts against that, and costs only states.

use crate::Scenario;

/// Functions that take a string apart, depend on the order of keys, or can reach those by other names.
#[rustfmt::skip]
const INSPECTORS: &[&str] = &[
    "byte", "find", "format", "gfind", "gmatch", "gsub", "lower", "match", "reverse", "sub", "upper", "string",
    "foreach", "next", "pairs", "sort", "cmsgpack", "encode", "sha1hex", "struct",
    "_G", "getfenv", "getmetatable", "load", "loadstring", "require", "tok",
];
/// What a number begins with, besides a digit.
const NUMBERS: &[&str] = &["#", "count(", "crashes(", "math.", "now(", "os.", "params.", "tonumber("];

pub(crate) fn has_opaque_tokens(scenario: &Scenario) -> bool {
    scenario.sources().all(is_blind)
}

/// The servers, apart from the first, that no code can ask for by name.
pub(crate) fn unnamed_servers(scenario: &Scenario) -> Vec<u32> {
    let spells_names_out = |source: &str| {
        let is_literal = |rest: &str| {
            let argument =
                rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).map(|(argument, _)| argument);
            argument.is_some_and(|name| {
                name.is_empty() || (name.starts_with(['"', '\'']) && !name.contains([' ', '.', ':']))
            })
        };
        // ROLE lists replicas by their ports.
        source.split("connect").skip(1).all(is_literal)
            && !source.to_lowercase().contains("role")
            && !source.contains("_G")
    };
    let is_unnamed =
        |name: &str| scenario.sources().all(|source| spells_names_out(source) && !source.contains(name));
    let servers = scenario.servers.iter().zip(0..).skip(1);
    servers.filter(|(server, _)| is_unnamed(&server.name)).map(|(_, number)| number).collect()
}

fn is_blind(source: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let orders_numbers = |(at, _): (usize, &str)| {
        let (left, right) = (&source[..at], source[at + 1..].trim_start_matches('=').trim_start());
        let is_quoted = left.ends_with(['"', '\''])
            && right.starts_with(['"', '\''])
            && !source[at + 1..].starts_with(' ');
        let right_side = right.lines().next().unwrap_or_default();
        let is_number = starts_number(right) || NUMBERS.iter().any(|start| right.starts_with(start));
        // XREADGROUP takes a `>` on its own.
        (is_quoted && right[1..].starts_with([',', ')'])) || (is_number && !right_side.contains(".."))
    };
    // A function that is called straight from a table may have a name that was put together.
    let calls_by_key = source.replace("]](", "").contains("](");
    !calls_by_key
        && !source.split(|letter| !is_in_word(letter)).any(|word| INSPECTORS.contains(&word))
        && source.match_indices(['<', '>']).all(orders_numbers)
}

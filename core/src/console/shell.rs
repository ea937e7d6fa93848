//! As much of a shell as the command lines in blogs need: where quotes end, and what is piped in.

use super::input::is_redis_cli;

/// Follows quotes through a command, a character at a time.
#[derive(Default)]
pub(super) struct Quotes {
    open: Option<char>,
    is_escaped: bool,
}

impl Quotes {
    /// Passes a line up to any comment, where an apostrophe opens nothing. Says whether it had one.
    pub fn pass_line(&mut self, line: &str) -> bool {
        line.char_indices().any(|(at, character)| {
            self.pass(character);
            let rest = &line[at + character.len_utf8()..];
            self.open.is_none()
                && character.is_whitespace()
                && (rest.starts_with("# ") || rest.starts_with("// "))
        })
    }

    fn pass(&mut self, character: char) {
        let was_escaped = std::mem::take(&mut self.is_escaped);
        match (self.open, character) {
            _ if was_escaped => {}
            (None, '"' | '\'') => self.open = Some(character),
            (Some(_), '\\') => self.is_escaped = true,
            (Some(quote), _) if quote == character => self.open = None,
            _ => {}
        }
    }

    pub fn open(&self) -> Option<char> {
        self.open
    }
}

/// Each word that starts outside quotes, up to its first space, and its offset.
pub(super) fn unquoted_words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut quotes, mut is_after_space) = (Quotes::default(), true);
    line.char_indices().filter_map(move |(at, character)| {
        let is_start = is_after_space && !character.is_whitespace();
        quotes.pass(character);
        is_after_space = character.is_whitespace() && quotes.open.is_none();
        is_start.then(|| (at, first_word(&line[at..])))
    })
}

pub(super) fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

/// A shell's line that runs redis-cli beside something else.
pub(super) enum Pipeline<'a> {
    /// `cat FILE | redis-cli …` or `redis-cli … < FILE`.
    File { file: &'a str, redis_cli: &'a str },
    /// `echo WORDS | redis-cli …`.
    Echo { words: &'a str, redis_cli: &'a str },
    /// Anything else, with its operator.
    Other(&'a str),
}

pub(super) fn pipeline(line: &str) -> Option<Pipeline<'_>> {
    let find = |text| unquoted_words(text).find(|(_, word)| ["|", "<", "&&", "||"].contains(word));
    let runs_redis_cli = |text: &str| is_redis_cli(first_word(text).as_bytes());
    let (at, operator) = find(line)?;
    let (left, right) = (line[..at].trim(), line[at + operator.len()..].trim());
    let program = first_word(left);
    let rest = left[program.len()..].trim_start();
    Some(match (program, operator) {
        _ if right.is_empty() || !runs_redis_cli(left) && !runs_redis_cli(right) => return None,
        _ if find(right).is_some() => Pipeline::Other(operator),
        ("cat", "|") => Pipeline::File { file: rest, redis_cli: right },
        ("echo", "|") => Pipeline::Echo { words: rest, redis_cli: right },
        (_, "<") if runs_redis_cli(left) => Pipeline::File { file: right, redis_cli: left },
        _ => Pipeline::Other(operator),
    })
}

/// The part of a shell's line that is for the console: all of it, or what follows `sudo` or `docker exec`.
pub(super) fn redis_part(line: &str) -> Option<&str> {
    let program = first_word(line);
    if ["sudo", "docker", "docker-compose", "podman", "kubectl"].contains(&program) {
        return unquoted_words(line)
            .find(|(_, word)| is_redis_cli(word.as_bytes()))
            .map(|(at, _)| &line[at..]);
    }
    (is_redis_cli(program.as_bytes()) || pipeline(line).is_some()).then_some(line)
}

//! The prompts of redis-cli and of shells, as blogs print them.

use super::starts_a_command;
use crate::console::input::is_redis_cli;
use crate::console::shell::{first_word, redis_part, unquoted_words};

/// No prompt is longer than this, so a long line costs no more than a short one.
const PROMPT_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prompt {
    /// `> `, which says nothing more.
    Bare,
    /// redis-cli's, with the database that it shows.
    Redis(u32),
    Shell,
}

/// The line's prompt and what follows it. It may come after a bullet, a number or a label.
pub(super) fn split_prompt(line: &str) -> Option<(Prompt, &str)> {
    let line = line.trim_start();
    if starts_a_command(line) {
        return None;
    }
    at_start(line).or_else(|| {
        let item = after_bullet(line)?.trim_start();
        let code = item.trim_end().strip_prefix('`').and_then(|code| code.strip_suffix('`'));
        at_start(code.unwrap_or(item)).filter(|(prompt, _)| *prompt != Prompt::Bare)
    })
}

fn at_start(line: &str) -> Option<(Prompt, &str)> {
    let (prompt, command) =
        redis_prompt(line).or_else(|| Some((Prompt::Shell, after_shell_prompt(line)?)))?;
    Some((prompt, command.trim_start()))
}

fn after_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let numbered = after_number.strip_prefix(['.', '、', '）']).filter(|_| after_number.len() < line.len());
    let labelled = || split_at_first(line, &['：']).map(|(_, rest)| rest).filter(|_| !line.contains('"'));
    line.strip_prefix(['-', '*', '+', '•', '·', '●', '◦', '▪']).or(numbered).or_else(labelled)
}

fn split_at_first<'a>(line: &'a str, marks: &[char]) -> Option<(&'a str, &'a str)> {
    let (at, mark) =
        line.char_indices().take(PROMPT_CHARS).find(|(_, character)| marks.contains(character))?;
    Some((&line[..at], &line[at + mark.len_utf8()..]))
}

/// `127.0.0.1:6379[1](TX)> `, `redis> ` or `> `.
fn redis_prompt(line: &str) -> Option<(Prompt, &str)> {
    let (prompt, command) = split_at_first(line, &['>', '＞'])?;
    let mut name = prompt.strip_prefix("redis ").unwrap_or(prompt).trim_end();
    for mode in ["(subscribed mode)", "(TX)"] {
        name = name.strip_suffix(mode).unwrap_or(name);
    }
    let mut database = 0;
    if let Some(rest) = name.strip_suffix(']') {
        let (before, number) = rest.rsplit_once('[')?;
        (name, database) = (before, number.parse().ok()?);
    }
    let is_address = name.rsplit_once([':', '：']).is_some_and(|(host, port)| {
        port.trim_start().parse::<u16>().is_ok()
            && host.chars().all(|c| c.is_alphanumeric() || ".-_:[]".contains(c))
    });
    let is_name = ["", "redis", "redis-cli", "redstep", "valkey", "not connected"].contains(&name);
    let kind = if prompt.is_empty() { Prompt::Bare } else { Prompt::Redis(database) };
    (is_address || is_name || name.starts_with('/') && !name.contains(' ')).then_some((kind, command))
}

/// `$ `, `% `, `[root@box ~]# `, `➜  app git:(main) ` or `C:\Redis>`.
fn after_shell_prompt(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix(['➜', '❯']) {
        // Nothing marks this prompt's end.
        let is_program =
            |word: &str| is_redis_cli(word.as_bytes()) || ["cat", "echo", "sudo", "docker"].contains(&word);
        return Some(
            unquoted_words(rest).find(|(_, word)| is_program(word)).map_or(rest, |(at, _)| &rest[at..]),
        );
    }
    if line.strip_prefix("PS ").unwrap_or(line).get(1..3) == Some(":\\") {
        return Some(split_at_first(line, &['>'])?.1);
    }
    let (place, command) = split_at_first(line, &['$', '#', '%'])?;
    if !command.is_empty() && !command.starts_with(char::is_whitespace) || place.contains(['"', '\'']) {
        return None;
    }
    let is_shell = match place {
        // `#` starts a comment too, and that may be about redis-cli.
        "" if line.starts_with('#') => redis_part(command.trim_start()).is_some_and(is_invocation),
        "" => true,
        _ => place.contains('@') || ["~", "/", "bash", "sh-"].iter().any(|start| place.starts_with(start)),
    };
    is_shell.then_some(command)
}

fn is_invocation(line: &str) -> bool {
    let program = first_word(line);
    let rest = line[program.len()..].trim_start();
    !is_redis_cli(program.as_bytes()) || rest.is_empty() || rest.starts_with('-') || starts_a_command(rest)
}

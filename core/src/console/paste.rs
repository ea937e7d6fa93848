//! The commands in whatever was pasted: plain lines, a terminal's transcript, or a MONITOR log.

mod comment;
mod monitor;
mod prompt;
mod reader;
mod skipped;
#[cfg(test)]
mod tests;
mod transcript;

use std::ops::Range;

use super::input::is_redis_cli;
use super::shell::{first_word, redis_part};
use super::{Input, Note, interpret, note};
use crate::Bytes;
use crate::engine::table;
use crate::limits::{PASTE_BYTES, PASTE_COMMANDS};
use monitor::LogLine;
use prompt::split_prompt;
use reader::Reader;

/// What some typed or pasted text asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Paste {
    pub lines: Vec<PastedLine>,
    /// What was skipped or left out.
    pub notes: Vec<Note>,
    /// The text is a Lua script rather than commands, so it has no lines to run.
    pub is_lua: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastedLine {
    pub entry: Entry,
    pub kind: PastedKind,
    /// The lines of the text that it stands on, from 0.
    pub source: Range<usize>,
    /// The lines that show its reply.
    pub output: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PastedKind {
    Command,
    /// A SELECT that the text does not have, for the database that a prompt or a log shows.
    Implied,
    /// `^C`: the connection ends here.
    Interrupt,
}

/// One command of a paste.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// For [`interpret`](super::interpret). It may hold line breaks inside quotes.
    pub line: String,
    /// In a MONITOR log, the address of the connection that sent it.
    pub client: Option<String>,
    /// In a MONITOR log, the milliseconds since the entry before.
    pub after_ms: u64,
}

/// The commands in `text`, without prompts, replies, comments and blank lines.
pub fn split_paste(text: &str) -> Result<Vec<Entry>, Note> {
    let commands = read_paste(text)?.lines.into_iter().filter(|line| line.kind != PastedKind::Interrupt);
    Ok(commands.map(|line| line.entry).collect())
}

/// Reads a typed line as redis-cli would, and anything longer as its author meant it.
pub fn read_paste(text: &str) -> Result<Paste, Note> {
    if text.len() > PASTE_BYTES {
        return Err(note!(
            "Nothing was run: Redstep takes at most {PASTE_BYTES} bytes in one paste.",
            "未执行任何命令：Redstep 一次最多接受 {PASTE_BYTES} 字节的粘贴内容。",
        ));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if is_lua(&text) {
        return Ok(Paste { is_lua: true, ..Paste::default() });
    }
    let paste = typed_line(&text).unwrap_or_else(|| transcript::read(&text));
    if paste.lines.is_empty() && text.lines().any(|line| LogLine::parse(line).is_some()) {
        return Err(note!(
            "Nothing was run: lines marked [0 lua] are what a script did. Paste the EVAL line above them too.",
            "未执行任何命令：带 [0 lua] 的行是脚本执行的命令。请连同它们上方的 EVAL 行一起粘贴。",
        ));
    }
    if paste.lines.len() > PASTE_COMMANDS {
        return Err(note!(
            "Nothing was run: Redstep takes at most {PASTE_COMMANDS} commands in one paste.",
            "未执行任何命令：Redstep 一次最多接受 {PASTE_COMMANDS} 条粘贴的命令。",
        ));
    }
    Ok(paste)
}

/// `text` if it is one command and nothing else, not even a line break after it.
fn typed_line(text: &str) -> Option<Paste> {
    let mut reader = Reader::new(text.trim_start_matches([' ', '\t']));
    let first =
        reader.line().filter(|first| !first.is_empty() && !is_remark(first) && !text.ends_with('\n'))?;
    if split_prompt(first).is_some() || LogLine::parse(first).is_some() || first.starts_with("^C") {
        return None;
    }
    let line = reader.take_command().trim_end_matches([' ', '\t']);
    let is_for_a_shell = line.contains('\n') && redis_part(first).is_some();
    if reader.line().is_some() || is_for_a_shell {
        return None;
    }
    let notes = Vec::from_iter(comment::comment_start(line).map(|_| {
        note!(
            "redis-cli has no comments: on a typed line, the words from # or // on are sent as arguments.",
            "redis-cli 不支持注释：手动输入的一行里，从 # 或 // 开始的内容都会作为参数发送。",
        )
    }));
    let (entry, end) = (Entry { line: line.into(), client: None, after_ms: 0 }, reader.number);
    let line = PastedLine { entry, kind: PastedKind::Command, source: 0..end, output: end..end };
    Some(Paste { lines: vec![line], notes, is_lua: false })
}

/// Whether `text` starts as Lua does, and no line of it sends a script or has a prompt.
fn is_lua(text: &str) -> bool {
    let mut code = text
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("#!lua") || !line.is_empty() && !is_remark(line));
    let Some(first) = code.next() else { return false };
    let starts = ["#!lua", "local ", "return ", "if ", "if(", "for ", "while ", "redis."];
    let starts_as_lua = starts.iter().any(|start| first.starts_with(start))
        || first.starts_with("function ") && first.contains('(') && !is_well_formed(first);
    let is_for_the_console = |line: &str| {
        let word = first_word(line);
        split_prompt(line).is_some_and(|(prompt, _)| prompt != prompt::Prompt::Bare)
            || word.eq_ignore_ascii_case("eval")
            || is_redis_cli(word.as_bytes())
    };
    let uses_redis = ["redis.", "KEYS[", "ARGV["].iter().any(|name| first.contains(name));
    starts_as_lua && (uses_redis || code.clone().next().is_some()) && !code.any(is_for_the_console)
}

/// A comment on a line of its own, or a code fence.
fn is_remark(line: &str) -> bool {
    !line.starts_with("--eval") && ["#", "//", "--", "```"].iter().any(|mark| line.starts_with(mark))
}

pub(super) fn has_prompt(line: &str) -> bool {
    split_prompt(line).is_some()
}

fn starts_a_command(line: &str) -> bool {
    let word = first_word(line).as_bytes();
    table::find(word).is_some() || is_redis_cli(word)
}

/// The words that `line` sends, which are none for a bare `redis-cli`.
fn words(line: &str) -> Option<Vec<Bytes>> {
    match interpret(line, &|_| Some(String::new())) {
        Input::Command { command, .. } => Some(command),
        Input::Blank => Some(Vec::new()),
        _ => None,
    }
}

/// Whether `line` names a command, and has as many arguments as that takes.
fn is_well_formed(line: &str) -> bool {
    words(line).is_some_and(|command| table::resolve(&command).is_ok())
}

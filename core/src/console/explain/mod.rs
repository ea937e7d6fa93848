//! Plain explanations of common mistakes, to show beside Redis's exact reply.

mod script;

use super::help::{lookup, usage};
use super::punctuation::{explain_lookalike, opens_with_false_quote};
use super::{Note, note};
use crate::engine::table;
use crate::{Bytes, Reply};

/// Longer arguments are data, and are not searched for mistakes.
const LONGEST_SEARCHED: usize = 64 * 1024;

/// What probably went wrong when `command` got `reply`. Some mistakes give no error, so ask about every reply.
pub fn explain(command: &[Bytes], reply: &Reply) -> Option<Note> {
    let text = |word: &Bytes| if word.len() > LONGEST_SEARCHED { String::new() } else { word.to_text() };
    let words: Vec<String> = command.iter().map(text).collect();
    let false_quote = || explain_lookalike(words.iter().find(|word| opens_with_false_quote(word))?);
    match reply {
        Reply::Error(error) => {
            let error = error.to_text();
            false_quote()
                .or_else(|| explain_own(&error))
                .or_else(|| script::explain_error(&words, &error))
                .or_else(|| explain_typing(&words, &error))
                .or_else(|| explain_state(&error))
        }
        // EXEC carries the errors of its commands.
        Reply::Array(replies) if command.first()?.is("exec") => replies
            .iter()
            .filter(|reply| matches!(reply, Reply::Error(_)))
            .find_map(|error| explain(&[], error)),
        _ => false_quote().or_else(|| script::explain_result(&words, reply)),
    }
}

/// Errors that are Redstep's own say why themselves, but only in English.
fn explain_own(error: &str) -> Option<Note> {
    let chinese = redstep_base::own_errors::in_chinese(error).filter(|_| error.contains("Redstep"))?;
    Some(note!("This error is Redstep's own, not Redis's.", "这个错误来自 Redstep，而不是 Redis：{chinese}"))
}

/// Errors that mean the line was not what its writer meant.
fn explain_typing(words: &[String], error: &str) -> Option<Note> {
    let signs =
        ["unknown command", "unknown subcommand", "wrong number of arguments", "syntax error", "not a"];
    let name = words.first().filter(|_| signs.iter().any(|sign| error.contains(sign)))?;
    let command = table::find(name.as_bytes());
    let suspects = if command.is_some() { words } else { &words[..1] };
    // Chinese sentences have full-width punctuation by right.
    let is_prose = |word: &str| word.contains(|c| matches!(c, '\u{3040}'..='\u{9fff}'));
    let is_suspect = |word: &&String| !is_prose(word) || word.contains(['\u{3000}', '\u{a0}']);
    if let Some(note) = suspects.iter().filter(is_suspect).find_map(|word| explain_lookalike(word)) {
        return Some(note);
    }
    if let Some(mark) = words.iter().skip(1).find(|word| word.starts_with('#') || word.starts_with("//")) {
        let mark = if mark.starts_with('#') { "#" } else { "//" };
        return Some(note!(
            "Commands have no comments: {mark} and the words after it were sent as arguments.",
            "命令不支持注释：{mark} 和它后面的内容都被当作参数发送了。",
        ));
    }
    if words.last()?.ends_with(';') {
        return Some(note!("Commands do not end with a semicolon.", "命令末尾不需要分号。"));
    }
    if command.is_none() {
        return Some(note!(
            "There is no such command. Type HELP for a list, or press Tab to complete a name.",
            "没有这个命令。输入 HELP 查看命令列表，或按 Tab 补全命令名。",
        ));
    }
    let usage =
        lookup(words).map(usage).filter(|_| error.contains("arguments") || error.contains("syntax"))?;
    Some(note!("Usage: {usage}", "用法：{usage}"))
}

fn explain_state(error: &str) -> Option<Note> {
    Some(match error.split(' ').next()? {
        "WRONGTYPE" => note!(
            "The key holds another type of value than this command works on. TYPE and the key's name tells which.",
            "这个键保存的值不是该命令所处理的类型。用 TYPE 加键名可以查看它的类型。",
        ),
        "NOSCRIPT" => note!(
            "No cached script has this hash. Send the source first, with EVAL or SCRIPT LOAD. The hash covers every byte, line endings too.",
            "脚本缓存中没有这个哈希值。请先用 EVAL 或 SCRIPT LOAD 发送源码。哈希值取决于每一个字节，包括换行符。",
        ),
        "BUSY" => note!(
            "A script is still running, and nothing else can run until it ends. SCRIPT KILL stops it, unless it has written.",
            "有脚本仍在运行，它结束前其他命令都无法执行。只要它还没有写入数据，就可以用 SCRIPT KILL 终止。",
        ),
        "UNKILLABLE" => note!(
            "The script has written, and Redis cannot undo that, so it will not stop it halfway. SHUTDOWN NOSAVE is the only way out.",
            "脚本已经写入数据，而 Redis 无法回滚，所以不会中途终止它。唯一的办法是 SHUTDOWN NOSAVE。",
        ),
        _ if error.contains("only (P|S)SUBSCRIBE") => note!(
            "A subscribed connection can only listen. Use another connection, or leave with UNSUBSCRIBE or Ctrl-C.",
            "处于订阅状态的连接只能接收消息。请换一个连接，或用 UNSUBSCRIBE、Ctrl-C 退出订阅。",
        ),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::split_line;
    use crate::{Engine, Event};

    fn explained(line: &str) -> Option<Note> {
        let (mut engine, command) = (Engine::new(1), split_line(line).unwrap());
        let client = engine.connect().unwrap();
        let [Event::Reply { reply, .. }] = &engine.execute(client, &command)[..] else { panic!("{line}") };
        explain(&command, reply)
    }

    #[test]
    fn common_mistakes_are_named() {
        for (line, cause) in [
            ("EVAL '// set it' 0", "start with --"),
            ("EVAL 'local times = 0 times++' 0", "no ++"),
            ("EVAL 'if 1 != 2 then end' 0", "~="),
            ("EVAL 'if 1 && 2 then end' 0", "and, or"),
            ("EVAL 'if 1 then return 1' 0", "its own end"),
            ("EVAL 'local times = 0 return time < 100' 0", "time was never declared"),
            ("EVAL 'return KEYs[1]' 0", "write KEYS"),
            ("EVAL 'print(1)' 0", "no print"),
            ("EVAL 'x = 1' 0", "local"),
            ("EVAL 'return table.unpack({1})' 0", "write unpack"),
            ("EVAL 'for i = 0, 100 do redis.call(\"del\", i) end' 0", "includes both ends"),
            ("EVAL 'redis.call(\"set\", KEYS[1], ARGV[1])' 3 1 2 3", "ARGV[1] is nil"),
            ("EVAL 'return {KEYS[1], ARGV[1], ARGV[2]}' 2 key1 one two", "ARGV[2] is nil"),
            ("EVAL 'return {KEYS[1], ARGV[1]}' 2 1 2,3", "space on both sides"),
            ("EVAL 'return {KEYS[1], ARGV[1]}' 3 1 ， 3", "full-width"),
            ("EVAL 'redis.call(\"set\", \"k\", 1)' 0", "no return"),
            ("EVAL 'return tonumber(redis.call(\"get\", \"k\")) > 0' 0", "missing key"),
            ("EVAL 'return ARGV[1] > 0' 0 1", "tonumber"),
            ("EVAL 'redis.call(\"set\", \"k\")' 0", "not undone"),
            ("EVAL 'return {\"你好，\"，1}' 0", "， is a full-width"),
            ("EVAL 'return 1' k", "number of keys"),
            ("EVAL “return 1” 0", "curly quote"),
            ("SET k “v”", "curly quote"),
            ("SET\u{3000}k\u{3000}v", "full-width space"),
            ("EXPIRE k １０", "full-width"),
            ("GET k # the value", "no comments"),
            ("PING;", "semicolon"),
            ("GET", "Usage: GET key"),
            ("GETT k", "no such command"),
        ] {
            let note = explained(line).unwrap_or_else(|| panic!("{line} is not explained"));
            assert!(note.en.contains(cause), "{line}: {}", note.en);
            assert!(!note.zh.is_ascii(), "{line}");
        }
    }

    #[test]
    fn correct_commands_get_no_comment() {
        for line in
            ["SET k 他说：“好”", "GET k", "EVAL 'return {KEYS[1], ARGV[1]}' 1 a,b c", "EVAL 'return nil' 0"]
        {
            assert_eq!(explained(line), None, "{line}");
        }
    }
}

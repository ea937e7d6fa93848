//! What one console line asks for.

use super::punctuation::{ascii_for, explain_lookalike};
use super::shell::{Pipeline, pipeline};
use super::{Note, SplitError, note, split_line};
use crate::Bytes;
use crate::engine::number::parse_integer;

/// The meaning of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Blank,
    /// A number before the command, as in `3 INCR n`, repeats it.
    Command {
        command: Vec<Bytes>,
        repeat: u32,
    },
    Help(Note),
    Clear,
    Quit,
    /// `message` is redis-cli's own complaint, or empty if it has none. `note` names the cause.
    Invalid {
        message: String,
        note: Note,
    },
}

/// Gives the source of a script from its file name.
type Scripts<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Reads a line as redis-cli's prompt does. A whole shell command is understood too, such as
/// `redis-cli --eval buy.lua k1 k2 , a1` or `cat lib.lua | redis-cli -x FUNCTION LOAD`.
pub fn interpret(line: &(impl AsRef<[u8]> + ?Sized), scripts: Scripts) -> Input {
    let line = line.as_ref();
    let words = match split_line(line) {
        Ok(words) => words,
        Err(error) => {
            return Input::Invalid { message: error.to_string(), note: explain_quotes(line, error) };
        }
    };
    if let Some(pipeline) = str::from_utf8(line).ok().and_then(pipeline) {
        return piped(pipeline, scripts).unwrap_or_else(|invalid| invalid);
    }
    match &words[..] {
        [] => Input::Blank,
        [program, rest @ ..] if is_redis_cli(program) => {
            shell_command(rest, None, scripts).unwrap_or_else(|invalid| invalid)
        }
        [word, ..] if word.is("quit") || word.is("exit") => Input::Quit,
        [word] if word.is("clear") => Input::Clear,
        [word, topic @ ..] if word.is("help") || word.is("?") => Input::Help(super::help::help(topic)),
        [count, command @ ..] if !command.is_empty() && parse_integer(count).is_some() => {
            repeated(command.to_vec(), count)
        }
        _ => Input::Command { command: words, repeat: 1 },
    }
}

pub(super) fn is_redis_cli(program: &[u8]) -> bool {
    let name = program.rsplit(|&byte| byte == b'/' || byte == b'\\').next().unwrap_or_default();
    name.eq_ignore_ascii_case(b"redis-cli") || name.eq_ignore_ascii_case(b"redis-cli.exe")
}

fn repeated(command: Vec<Bytes>, count: &[u8]) -> Input {
    match parse_integer(count).and_then(|count| u32::try_from(count).ok()) {
        Some(repeat @ 1..) => Input::Command { command, repeat },
        _ => Input::Invalid {
            message: "Invalid redis-cli repeat command option value.".into(),
            note: note!(
                "A number before a command repeats it, and must be at least 1.",
                "命令前的数字表示重复次数，至少为 1。",
            ),
        },
    }
}

fn piped(pipeline: Pipeline, scripts: Scripts) -> Result<Input, Input> {
    let (redis_cli, input) = match pipeline {
        Pipeline::File { file, redis_cli } => (redis_cli, load(file.trim_matches(['"', '\'']), scripts)?),
        Pipeline::Echo { words, redis_cli } => {
            let mut words = split_line(words).unwrap_or_default();
            let options: Vec<_> = words
                .drain(..words.iter().take_while(|word| word.is("-n") || word.is("-e")).count())
                .collect();
            let end = if options.iter().any(|option| option.is("-n")) { "" } else { "\n" };
            let words: Vec<&[u8]> = words.iter().map(|word| &word[..]).collect();
            (redis_cli, [&words.join(&b' ')[..], end.as_bytes()].concat().into())
        }
        Pipeline::Other(operator) => {
            let note = note!(
                "Nothing was run: {operator} needs a shell, and this console is not one. Enter each Redis command by itself.",
                "未执行：{operator} 需要 shell，而这个控制台不是 shell。请逐条输入 Redis 命令。",
            );
            return Err(Input::Invalid { message: String::new(), note });
        }
    };
    shell_command(
        split_line(redis_cli).unwrap_or_default().get(1..).unwrap_or_default(),
        Some(input),
        scripts,
    )
}

/// `input` is what was piped in.
fn shell_command(mut words: &[Bytes], mut input: Option<Bytes>, scripts: Scripts) -> Result<Input, Input> {
    let (mut script, mut count, mut last) = (None, &b"1"[..], None);
    while let Some(option) = words.first().filter(|word| word.starts_with(b"-")) {
        let used = match (&option[..], words.get(1)) {
            (b"--eval", Some(file)) => {
                script = Some(load(&file.to_text(), scripts)?);
                2
            }
            (b"-r", Some(value)) => {
                count = value;
                2
            }
            (b"-x", _) if input.is_some() => {
                last = input.take();
                1
            }
            // There is one server, and it needs no password.
            (b"-h" | b"-p" | b"-a" | b"--user" | b"--pass", Some(_)) => 2,
            (b"-n", Some(database)) if database.is("0") => 2,
            (b"-c" | b"--raw" | b"--no-raw" | b"--no-auth-warning", _) => 1,
            _ => return Err(unsupported_option(&option.to_text())),
        };
        words = &words[used..];
    }
    if let Some(note) = words
        .first()
        .filter(|word| word.starts_with("–".as_bytes()) || word.starts_with("—".as_bytes()))
        .and_then(|word| explain_lookalike(&word.to_text()))
    {
        return Err(Input::Invalid { message: String::new(), note });
    }
    if input.is_some() {
        let note = note!(
            "Nothing was run: this console takes piped input only as the last argument, with -x. Paste the commands themselves instead.",
            "未执行：这个控制台只能通过 -x 把管道输入用作最后一个参数。请直接粘贴那些命令。",
        );
        return Err(Input::Invalid { message: String::new(), note });
    }
    let mut command: Vec<_> = match script {
        Some(script) => eval_command(script, words),
        None if words.is_empty() => return Ok(Input::Blank),
        None => words.iter().map(|word| substitute_file(word, scripts)).collect::<Result<_, _>>()?,
    };
    command.extend(last);
    Ok(repeated(command, count))
}

/// Only the first comma that stands alone parts keys from arguments.
fn eval_command(script: Bytes, words: &[Bytes]) -> Vec<Bytes> {
    let (keys, rest) = words.split_at(words.iter().position(|word| word.is(",")).unwrap_or(words.len()));
    let start = ["EVAL".into(), script, keys.len().to_string().into()];
    [&start[..], keys, rest.get(1..).unwrap_or_default()].concat()
}

fn substitute_file(word: &Bytes, scripts: Scripts) -> Result<Bytes, Input> {
    match word.to_text().strip_prefix("$(cat ").and_then(|rest| rest.strip_suffix(')')) {
        // A shell drops the line breaks at the end, which changes the script's hash.
        Some(file) => Ok(load(file.trim(), scripts)?.to_text().trim_end_matches('\n').into()),
        None => Ok(word.clone()),
    }
}

fn load(file: &str, scripts: Scripts) -> Result<Bytes, Input> {
    scripts(file).map(Bytes::from).ok_or_else(|| Input::Invalid {
        message: format!("Can't open file '{file}': No such file or directory"),
        note: note!(
            "There is no script called {file}. In the page, add it in the editor: the script NAME is the file NAME.lua.",
            "没有名为 {file} 的脚本。请先在编辑器中添加：脚本 NAME 对应文件 NAME.lua。",
        ),
    })
}

fn unsupported_option(option: &str) -> Input {
    let note = match option {
        "--eval" => note!(
            "--eval needs a script: redis-cli --eval file.lua key1 key2 , arg1",
            "--eval 后面需要脚本文件：redis-cli --eval file.lua key1 key2 , arg1",
        ),
        "-x" => note!(
            "-x needs input: cat lib.lua | redis-cli -x FUNCTION LOAD",
            "-x 需要输入内容：cat lib.lua | redis-cli -x FUNCTION LOAD",
        ),
        "-n" => note!(
            "To use another database, type SELECT and its number.",
            "要切换数据库，请输入 SELECT 和数据库编号。"
        ),
        _ => note!(
            "This console does not take redis-cli's option {option}. It takes --eval, -r and -x.",
            "此控制台不支持 redis-cli 的 {option} 选项，可用的是 --eval、-r 和 -x。",
        ),
    };
    Input::Invalid { message: String::new(), note }
}

fn explain_quotes(line: &[u8], error: SplitError) -> Note {
    let (SplitError::UnclosedQuote(at) | SplitError::TextAfterQuote(at)) = error;
    let quote = char::from(line[at]);
    let column = String::from_utf8_lossy(&line[..at]).chars().count() + 1;
    let after = String::from_utf8_lossy(&line[at + 1..]);
    let (culprit, note) = match error {
        SplitError::UnclosedQuote(_) => (
            // One end of the pair may be curly.
            String::from_utf8_lossy(line)
                .chars()
                .find(|&other| other != quote && ascii_for(other) == Some(quote)),
            note!(
                "Unbalanced quotes: the {quote} at character {column} is never closed. Add the closing {quote}, or put text that contains one inside the other kind of quotes.",
                "引号不成对：第 {column} 个字符处的 {quote} 没有闭合。请补上另一个 {quote}；如果它是内容的一部分，请用另一种引号把内容括起来。",
            ),
        ),
        SplitError::TextAfterQuote(_) => (
            after.chars().next(),
            note!(
                "The quote {quote} at character {column} closes the argument, so a space must follow it. Inside quotes, use the other kind of quote or write \\{quote}.",
                "第 {column} 个字符处的引号 {quote} 结束了这个参数，后面必须是空格。在引号内部，请改用另一种引号，或写成 \\{quote}。",
            ),
        ),
    };
    culprit.and_then(|culprit| explain_lookalike(&culprit.to_string())).unwrap_or(note)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::format_command;

    /// The command that `line` sends and how often, or the cause that it is given.
    fn meaning(line: &str) -> String {
        match interpret(line, &|file| (file == "f.lua").then(|| "return 1\n".into())) {
            Input::Command { command, repeat } => format!("{repeat} x {}", format_command(&command)),
            Input::Invalid { note, .. } => note.en,
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn eval_splits_only_on_a_comma_that_stands_alone() {
        assert_eq!(meaning("redis-cli --eval f.lua 1 2 , 3 ,"), r#"1 x EVAL "return 1\n" 2 1 2 3 ,"#);
        assert_eq!(meaning("redis-cli --eval f.lua 1 2,3"), r#"1 x EVAL "return 1\n" 2 1 2,3"#);
        assert_eq!(meaning("./redis-cli -p 6379 --eval f.lua , a"), r#"1 x EVAL "return 1\n" 0 a"#);
    }

    #[test]
    fn understands_what_redis_cli_keeps_to_itself() {
        assert_eq!(meaning("3 incr n"), "3 x incr n");
        assert_eq!(meaning(r#"redis-cli -r 2 script load "$(cat f.lua)""#), r#"2 x script load "return 1""#);
        assert_eq!([meaning("redis-cli"), meaning("CLEAR"), meaning("exit")], ["Blank", "Clear", "Quit"]);
    }

    #[test]
    fn what_is_piped_in_is_the_last_argument() {
        for line in [
            "cat f.lua | redis-cli -x SCRIPT LOAD",
            "redis-cli -x SCRIPT LOAD < f.lua",
            "echo 'return' 1 | redis-cli -x SCRIPT LOAD",
        ] {
            assert_eq!(meaning(line), r#"1 x SCRIPT LOAD "return 1\n""#);
        }
        assert_eq!(meaning("RPUSH q a | b < c"), "1 x RPUSH q a | b < c");
    }

    #[test]
    fn names_the_cause_of_a_bad_line() {
        for (line, cause) in [
            ("SET 键 \"v", "the \" at character 7 is never closed"),
            ("SET k \"v”", "curly quote"),
            ("SET k ‘v'", "curly quote"),
            ("SET \"k\"\u{3000}v", "full-width space"),
            (r#"EVAL "return "a"" 0"#, "a space must follow"),
            ("redis-cli --eval g.lua", "no script called g.lua"),
            ("redis-cli –eval f.lua", "typographic dash"),
            ("redis-cli --scan", "option --scan"),
            ("redis-cli KEYS * | xargs redis-cli DEL", "| needs a shell"),
            ("cat f.lua | redis-cli", "with -x"),
            ("0 PING", "at least 1"),
        ] {
            assert!(meaning(line).contains(cause), "{line}: {}", meaning(line));
        }
    }
}

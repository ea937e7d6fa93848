//! Mistakes in Lua scripts and in how they are called.

use crate::Reply;
use crate::console::punctuation::explain_lookalike;
use crate::console::{Note, note};

/// An `EVAL` whose number of keys makes sense.
struct Eval<'a> {
    source: &'a str,
    keys: &'a [String],
    arguments: &'a [String],
}

impl<'a> Eval<'a> {
    fn parse(words: &'a [String]) -> Option<Self> {
        let [_, source, count, rest @ ..] = words else { return None };
        let (keys, arguments) = rest.split_at_checked(count.parse().ok()?)?;
        is_eval(words).then_some(Self { source, keys, arguments })
    }

    /// Explains a use of `KEYS[n]` or `ARGV[n]` that the call does not supply.
    fn missing_argument(&self) -> Option<Note> {
        let (keys, arguments) = (self.keys.len(), self.arguments.len());
        let (table, index) =
            [("ARGV", arguments), ("KEYS", keys)].into_iter().find_map(|(table, count)| {
                let uses = self.source.split(table).skip(1);
                let indices =
                    uses.filter_map(|rest| rest.strip_prefix('[')?.split_once(']')?.0.parse::<usize>().ok());
                Some((table, indices.into_iter().find(|&index| index == 0 || index > count)?))
            })?;
        if index == 0 {
            return Some(note!(
                "{table}[0] is nil: Lua counts from 1.",
                "{table}[0] 是 nil：Lua 的下标从 1 开始。"
            ));
        }
        if let Some(key) = self.keys.iter().find(|key| arguments == 0 && key.contains([',', '，'])) {
            return if key.contains('，') {
                explain_lookalike("，")
            } else {
                Some(note!(
                    "{table}[{index}] is nil, and {key} became a key. After --eval, the comma parts keys from arguments only with a space on both sides. EVAL itself takes no comma.",
                    "{table}[{index}] 是 nil，而 {key} 被当成了键。使用 --eval 时，逗号两侧都要有空格，才能分隔键和参数；EVAL 命令本身不用逗号。",
                ))
            };
        }
        Some(note!(
            "{table}[{index}] is nil: this call has {keys} in KEYS and {arguments} in ARGV. The number after the script says how many words are keys; with --eval, the keys are those before a lone comma. A nil ends a returned array, and cannot be a command's argument.",
            "{table}[{index}] 是 nil：这次调用的 KEYS 有 {keys} 个，ARGV 有 {arguments} 个。脚本后面的数字表示前几个是键；使用 --eval 时，单独的逗号之前都是键。返回的数组遇到 nil 就会截断，nil 也不能作为命令的参数。",
        ))
    }

    /// Loops that start at 0 come from languages in which the upper bound is left out.
    fn inclusive_loop(&self) -> Option<Note> {
        let last = self.source.split("for ").skip(1).find_map(|rest| {
            let (first, last) = rest.split_once(" do")?.0.split_once('=')?.1.split_once(',')?;
            last.trim().parse::<u32>().ok().filter(|last| first.trim() == "0" && last % 10 == 0)
        })?;
        Some(note!(
            "Lua's for includes both ends: this loop runs for 0 and for {last} too.",
            "Lua 的 for 循环包含两端：这个循环从 0 开始，到 {last} 也会执行。",
        ))
    }
}

fn is_eval(words: &[String]) -> bool {
    words
        .first()
        .is_some_and(|name| name.eq_ignore_ascii_case("eval") || name.eq_ignore_ascii_case("eval_ro"))
}

/// Explains a reply that is no error, but is probably a surprise.
pub(super) fn explain_result(words: &[String], reply: &Reply) -> Option<Note> {
    let eval = Eval::parse(words)?;
    let is_nil = matches!(reply, Reply::Nil | Reply::Null);
    let may_be_cut = is_nil || matches!(reply, Reply::Array(_));
    may_be_cut.then(|| eval.missing_argument()).flatten().or_else(|| eval.inclusive_loop()).or_else(|| {
        (is_nil && !eval.source.is_empty() && !eval.source.contains("return")).then(|| {
            note!(
                "The script ran to its end. It has no return, so the reply is nil; that blocks nothing.",
                "脚本已执行完毕。它没有 return，所以回复是 nil；这不会造成阻塞。",
            )
        })
    })
}

pub(super) fn explain_error(words: &[String], error: &str) -> Option<Note> {
    if error.contains("Error compiling") {
        return explain_syntax(words, error);
    }
    if let Some((_, rest)) = error.split_once("nonexistent global variable '") {
        return Some(explain_global(rest.split('\'').next()?));
    }
    let eval = Eval::parse(words);
    let has = |text: &str| error.contains(text);
    let missing_argument = || eval.as_ref().and_then(Eval::missing_argument);
    Some(if has("arguments must be strings or integers") {
        missing_argument().unwrap_or_else(|| note!(
            "An argument of redis.call was nil, a boolean or a table. Often ARGV is shorter than the script expects: with --eval, arguments come after a lone comma. Earlier writes are not undone.",
            "redis.call 的某个参数是 nil、布尔值或表。常见原因是 ARGV 比脚本预期的少：使用 --eval 时，参数要写在单独的逗号之后。此前的写入不会回滚。",
        ))
    } else if has("attempt to call field 'unpack'") {
        note!(
            "Redis has Lua 5.1: write unpack, not table.unpack.",
            "Redis 使用 Lua 5.1：请写 unpack，而不是 table.unpack。"
        )
    } else if has("Attempt to modify a readonly table") {
        note!(
            "Scripts cannot create globals or change libraries. Put local before the variable or function.",
            "脚本不能创建全局变量，也不能修改标准库。请在变量或函数前加上 local。",
        )
    } else if has("attempt to compare") && has("string") && has("number") {
        note!(
            "ARGV and stored values are strings, even when they look like numbers. Convert with tonumber before comparing.",
            "ARGV 和存储的值都是字符串，即使看起来像数字。比较前请用 tonumber 转换。",
        )
    } else if (has("attempt to compare") || has("attempt to perform") || has("attempt to concatenate"))
        && (has("nil") || has("boolean"))
    {
        missing_argument().unwrap_or_else(|| note!(
            "A value is absent. GET of a missing key gives false in Lua, and tonumber(false) is nil. Supply a default: tonumber(redis.call('GET', key) or 0).",
            "有一个值不存在。键不存在时，GET 在 Lua 中得到 false，而 tonumber(false) 是 nil。请提供默认值：tonumber(redis.call('GET', key) or 0)。",
        ))
    } else if has("Wrong number of args calling Redis command") {
        note!(
            "A command in the script has too few or too many arguments. redis.call stops the script there, while redis.pcall lets it go on. Earlier writes are not undone.",
            "脚本中某条命令的参数个数不对。redis.call 会在此处中止脚本，redis.pcall 则让脚本继续执行。此前的写入不会回滚。",
        )
    } else if has("Number of keys can't")
        || is_eval(words) && eval.is_none() && words.concat().is_ascii() && error.starts_with("ERR")
    {
        note!(
            "Put the script in quotes, then the number of keys (0 for none), then the keys, then the arguments: EVAL \"return ARGV[1]\" 1 key arg",
            "先写用引号括起来的脚本，再写键的个数（没有则写 0），然后依次是键和参数：EVAL \"return ARGV[1]\" 1 key arg",
        )
    } else {
        return None;
    })
}

fn explain_global(name: &str) -> Note {
    let known = ["KEYS", "ARGV", "redis", "cjson", "tonumber", "tostring", "true", "false", "nil"];
    match (name, known.iter().find(|known| known.eq_ignore_ascii_case(name))) {
        (_, Some(known)) => note!(
            "Lua tells capitals from small letters: write {known}, not {name}.",
            "Lua 区分大小写：请写 {known}，而不是 {name}。",
        ),
        ("KEY" | "ARGS" | "ARG" | "AVRG", _) => note!(
            "A script's keys are in KEYS and its arguments in ARGV; there is no {name}.",
            "脚本的键在 KEYS 中，参数在 ARGV 中；没有 {name}。",
        ),
        ("print", _) => note!(
            "Scripts have no print. Return the value to see it, or use redis.log.",
            "脚本中没有 print。想查看某个值，可以 return 它，或使用 redis.log。",
        ),
        ("io" | "require" | "dofile" | "loadfile" | "debug" | "getfenv" | "setfenv", _) => note!(
            "Scripts run in a sandbox without {name}. They reach the outside only through redis.call.",
            "脚本运行在沙盒中，不能使用 {name}，只能通过 redis.call 与外界交互。",
        ),
        _ => note!(
            "{name} was never declared. Check its spelling, declare it with local, or put it in quotes if it is meant as text.",
            "{name} 没有声明过。请检查拼写，或用 local 声明；如果它是一段文字，请加上引号。",
        ),
    }
}

fn explain_syntax(words: &[String], error: &str) -> Option<Note> {
    let near = error.rsplit_once(" near '")?.1;
    Some(match near.chars().next()? {
        '/' | '#' => note!(
            "Lua's comments start with --, not with // or #. Lua 5.1 has no // division either.",
            "Lua 的注释以 -- 开头，而不是 // 或 #。Lua 5.1 也没有 // 整除运算符。",
        ),
        '+' | '-' | '*' if error.contains("'=' expected") => note!(
            "Lua has no ++, += or -=. Write it out: times = times + 1.",
            "Lua 没有 ++、+= 或 -=。请完整地写成：times = times + 1。",
        ),
        '!' => note!(
            "In Lua, != is written ~=, and ! is written not.",
            "在 Lua 中，!= 要写成 ~=，! 要写成 not。"
        ),
        '&' | '|' => {
            note!("In Lua, && and || are written and, or.", "在 Lua 中，&& 和 || 要写成 and 和 or。")
        }
        '=' if error.contains("'then' expected") => {
            note!("Compare with ==. A single = assigns.", "比较要用 ==，单个 = 是赋值。")
        }
        _ if error.contains("'end' expected") && near.starts_with("<eof>") => note!(
            "Every if, for, while and function needs its own end. Also, -- hides the rest of its line, which in a one-line script is everything.",
            "每个 if、for、while 和 function 都需要对应的 end。另外，-- 会注释掉本行余下的内容；脚本只有一行时，后面就全被注释掉了。",
        ),
        first if !first.is_ascii() => {
            let line: usize = error.split(':').find_map(|part| part.parse().ok())?;
            let source = words.iter().max_by_key(|word| word.len())?;
            // Every other piece between quotes is code.
            let code: String =
                source.lines().nth(line.checked_sub(1)?)?.split(['"', '\'']).step_by(2).collect();
            explain_lookalike(&code)?
        }
        _ => return None,
    })
}

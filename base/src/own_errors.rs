//! Chinese for the errors that Redstep words itself. Programs catch and compare errors, so they are raised in
//! English in every language and translated only to be shown. Redis's errors and Lua's stay as they are.

/// Each `*` stands for some words, which `{1}`, `{2}` and so on put back.
const ERRORS: &[(&str, &str)] = &[
    ("REDSTEP * would exceed Redstep's limit of * *", "{1}将超过 Redstep 的限制（{2} {3}）"),
    ("Redis has it, but Redstep leaves it out (*)", "Redis 有这条命令，但 Redstep 没有实现（{1}）"),
    (
        "it belongs to the * module, and Redstep has no modules",
        "这条命令属于 {1} 模块，而 Redstep 不支持模块",
    ),
    (
        "argument * of * is *; commands take strings and numbers",
        "{2} 的第 {1} 个参数不能是“{3}”，命令只接受字符串和数字",
    ),
    ("needs a number of seconds, not negative", "需要一个不小于 0 的秒数"),
    ("write *(...) with a colon, not a dot", "{1}(...) 要用冒号调用，而不是点号"),
    ("db:* takes strings and numbers, not *", "db:{1} 只接受字符串和数字，不接受“{2}”"),
    ("this lesson has no database; add a [database] table to it", "这一课没有数据库，请先添加 [database] 表"),
    ("choose needs something to choose from, as in *", "choose 需要候选值，例如 {1}"),
    ("spawn needs a function, as in *", "spawn 需要一个函数，例如 {1}"),
    ("record needs a kind of fact, as in *", "record 需要记录的类别，例如 {1}"),
    ("the value of a fact must be a string or a number", "记录的值必须是字符串或数字"),
    ("module '*' not found", "找不到模块 '{1}'"),
    ("connect needs the name of a server: *", "connect 需要服务器的名称：{1}"),
    ("there is no server *; there is *", "没有名为 {1} 的服务器，可用的有 {2}"),
    ("the connection to Redis was lost", "与 Redis 的连接已断开"),
];

/// What a `*` may stand for.
const WORDS: &[(&str, &str)] = &[
    ("a Lua pattern", "Lua 模式串"),
    ("a boolean", "布尔值"),
    ("a function", "函数"),
    ("a table", "表"),
    ("another connection", "再建立一条连接"),
    ("bytes", "字节"),
    ("clients", "个客户端"),
    ("compiling the script", "脚本的编译"),
    ("instructions", "条指令"),
    ("levels", "层"),
    ("Lua's memory", "Lua 的内存"),
    ("one command's work", "单条命令的工作量"),
    ("one user", "单个用户"),
    ("one value", "单个值"),
    ("rules", "条规则"),
    ("seconds", "秒"),
    ("the cached scripts", "缓存的脚本"),
    ("the command", "命令"),
    ("the libraries", "函数库"),
    ("the nesting of the data", "数据的嵌套"),
    ("the nesting of the reply", "回复的嵌套"),
    ("the reply", "回复"),
    ("the script", "脚本"),
    ("the stored data", "存储的数据"),
    ("the table of LCS", "LCS 的表格"),
    ("the transaction", "事务"),
];

/// `error` with Redstep's part of it in Chinese, if it has such a part.
pub fn in_chinese(error: &str) -> Option<String> {
    ERRORS.iter().find_map(|(english, chinese)| translate(error, english, chinese))
}

fn translate(error: &str, english: &str, chinese: &str) -> Option<String> {
    let mut fixed = english.split('*');
    let (before, mut rest) = error.split_once(fixed.next()?)?;
    let mut chinese = chinese.to_owned();
    for (number, next) in (1..).zip(fixed) {
        let words;
        (words, rest) = if next.is_empty() { (rest, "") } else { rest.split_once(next)? };
        let known = WORDS.iter().find(|(english, _)| *english == words);
        chinese = chinese.replacen(&format!("{{{number}}}"), known.map_or(words, |(_, chinese)| chinese), 1);
    }
    Some([before, &chinese, rest].concat())
}

#[cfg(test)]
mod tests {
    use super::in_chinese;

    #[test]
    fn only_redsteps_own_words_are_translated() {
        let limit = "REDSTEP one value would exceed Redstep's limit of 64 bytes";
        assert_eq!(in_chinese(limit).unwrap(), "单个值将超过 Redstep 的限制（64 字节）");
        let mistake = "program:3: argument 2 of set is a table; commands take strings and numbers";
        assert_eq!(
            in_chinese(mistake).unwrap(),
            "program:3: set 的第 2 个参数不能是“表”，命令只接受字符串和数字"
        );
        assert_eq!(in_chinese("ERR value is not an integer or out of range"), None);
    }
}

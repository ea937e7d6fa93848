//! HELP, from the command table.

use super::{Note, note};
use crate::Bytes;
use crate::table::{self, Command};

/// The command or subcommand that `words` start with.
pub(super) fn lookup(words: &[impl AsRef<[u8]>]) -> Option<&'static Command> {
    let command = table::find(words.first()?.as_ref())?;
    Some(words.get(1).and_then(|word| command.subcommand(word.as_ref())).unwrap_or(command))
}

/// How `command` is written: `GET key`.
pub(super) fn usage(command: &Command) -> String {
    let needs_subcommand = !command.subcommands.is_empty() && command.arity != -1;
    let syntax = if needs_subcommand { "subcommand" } else { command.syntax };
    format!("{} {syntax}", command.title()).trim_end().into()
}

/// Help on a command, on a group such as `@list`, or on the console.
pub(super) fn help(topic: &[Bytes]) -> Note {
    let Some(word) = topic.first() else { return overview() };
    let group = word.strip_prefix(b"@").unwrap_or(word);
    let commands: Vec<&Command> = match lookup(topic) {
        Some(command) => vec![command],
        None => table::all()
            .filter(|command| group.eq_ignore_ascii_case(command.group.name().as_bytes()))
            .collect(),
    };
    let word = word.to_text();
    if commands.is_empty() {
        return note!(
            "Redstep has no command or group called {word}. Type HELP for the groups.",
            "Redstep 中没有名为 {word} 的命令或分组。输入 HELP 查看所有分组。",
        );
    }
    let describe = |summary: fn(&Command) -> &str| {
        let all = commands.iter().flat_map(|&command| [command].into_iter().chain(command.subcommands));
        all.map(|command| format!("{}\n  {}", usage(command), summary(command)))
            .collect::<Vec<_>>()
            .join("\n")
    };
    Note { en: describe(|command| command.summary), zh: describe(|command| command.summary_zh) }
}

fn overview() -> Note {
    let mut groups = String::new();
    for group in table::all().map(|command| format!(" @{}", command.group.name())) {
        if !groups.contains(&group) {
            groups += &group;
        }
    }
    note!(
        "HELP SET describes a command, and HELP @list a group of them.\n\
         Groups:{groups}\n\
         Tab completes commands and keys. Up and Down recall earlier lines.\n\
         Ctrl-C leaves a blocked command, a subscription or MONITOR. CLEAR empties the console.\n\
         An open quote continues on the next line, for scripts.\n\
         redis-cli --eval file.lua key1 key2 , arg1 runs a script file.\n\
         You can paste several commands, a transcript with prompts, or a MONITOR log.",
        "HELP SET 查看一条命令，HELP @list 查看一组命令。\n\
         分组：{groups}\n\
         Tab 补全命令和键名，上下方向键调出历史命令。\n\
         Ctrl-C 退出阻塞、订阅或 MONITOR；CLEAR 清屏。\n\
         引号未闭合时可以换行继续输入，便于编写脚本。\n\
         redis-cli --eval file.lua key1 key2 , arg1 运行脚本文件。\n\
         可以直接粘贴多条命令、带提示符的终端记录或 MONITOR 日志。",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::split_line;

    #[test]
    fn helps_on_commands_groups_and_itself() {
        let about = |topic| help(&split_line(topic).unwrap());
        assert!(about("").en.contains("@pubsub"));
        assert!(about("Publish").en.starts_with("PUBLISH channel message\n  Send"));
        assert!(about("publish").zh.contains("订阅者"));
        assert_eq!(about("pubsub numpat").en.lines().count(), 2);
        assert!(about("@pubsub").en.contains("\nPUBSUB NUMPAT\n"));
        assert!(about("nonsense").en.contains("no command or group"));
    }
}

//! SLOWLOG.

use super::prelude::*;

const GROUP: Group = Group::Server;
const FLAGS: u32 = ADMIN | ANY_TIME;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[GROUP.container("slowlog", &[
    GROUP.command("slowlog|get", -2, FLAGS, Sees::History, get).syntax("[count]")
        .about("List the latest slow commands, with times worked out from their cost.", "列出最近的慢命令，耗时按工作量折算。"),
    GROUP.command("slowlog|len", 2, FLAGS, Sees::History, |ctx, _| Ok(ctx.engine.slow_log.entries.len().into()))
        .about("Count the entries in the slow log.", "统计慢查询日志的条数。"),
    GROUP.command("slowlog|reset", 2, FLAGS, Sees::Server, reset)
        .about("Empty the slow log.", "清空慢查询日志。"),
    GROUP.help("slowlog|help"),
]).about("Find the commands that did the most work.", "查看慢查询日志。")];

fn get(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = match ctx.at_most_one(args)? {
        None => 10,
        Some(_) => args.at_least(-1, "ERR count should be greater than or equal to -1")?,
    };
    let count = if count == -1 { usize::MAX } else { to_size(count) };
    Ok(Reply::array(ctx.engine.slow_log.entries.range(0..count).cloned()))
}

fn reset(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.engine.slow_log.entries = Default::default();
    Ok(Reply::ok())
}

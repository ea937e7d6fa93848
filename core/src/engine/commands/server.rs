//! Commands about the whole server or a whole database.

use std::rc::Rc;

use super::connection::database_index;
use super::prelude::*;
use super::replication::{role, wait};
use crate::engine::database::DATABASES;
use crate::engine::number::parse_integer;

const GROUP: Group = Group::Server;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("dbsize", 1, READONLY | FAST, Sees::Server, |ctx, _| Ok(ctx.database().entries().len().into()))
        .about("Count the keys in this database.", "统计当前数据库里键的数量。"),
    GROUP.command("flushdb", -1, WRITE | DANGEROUS, Sees::Server, |ctx, args| flush(ctx, args, ctx.db..ctx.db + 1)).syntax("[ASYNC|SYNC]")
        .about("Delete every key in this database.", "删除当前数据库里的所有键。"),
    GROUP.command("flushall", -1, WRITE | DANGEROUS, Sees::Server, |ctx, args| flush(ctx, args, 0..DATABASES)).syntax("[ASYNC|SYNC]")
        .about("Delete every key in every database. Scripts stay.", "删除所有数据库里的所有键，脚本缓存保留。"),
    GROUP.command("swapdb", 3, WRITE | FAST | DANGEROUS, Sees::Server, swapdb).syntax("index1 index2")
        .about("Exchange the contents of two databases.", "交换两个数据库的内容。"),
    GROUP.command("time", 1, ANY_TIME | FAST, Sees::Clock, time)
        .about("Give the server's clock in seconds and microseconds.", "返回服务器时钟的秒数和微秒数。"),
    GROUP.command("monitor", 1, ADMIN | NOSCRIPT | ANY_TIME, Sees::History, monitor)
        .about("Stream every command that the server runs.", "实时输出服务器执行的每条命令。"),
    GROUP.command("role", 1, NOSCRIPT | ANY_TIME | FAST | DANGEROUS, Sees::Server, role)
        .about("Say whether this is a primary or a replica, and of what.", "说明这是主节点还是副本，以及它的副本或主节点。"),
    Group::Generic.command("wait", 3, BLOCKING, Sees::Server, wait).syntax("numreplicas timeout")
        .about("Wait until replicas have this connection's writes.", "等待副本收到本连接的写入。"),
    GROUP.command("shutdown", -1, ADMIN | NOSCRIPT | ANY_TIME | NO_MULTI | ALLOW_BUSY, Sees::Server, shutdown)
        .syntax("[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]")
        .about("Stop the server and lose its data.", "关闭服务器，数据随之丢失。"),
];

fn flush(ctx: &mut Context, mut args: Args, databases: std::ops::Range<usize>) -> Result<Reply> {
    args.choose(&[("async", ()), ("sync", ())]);
    args.finish()?;
    for db in databases {
        let keys = ctx.engine.empty_database(db);
        ctx.charge(keys * 4);
    }
    ctx.engine.invalidate_everything();
    Ok(Reply::ok())
}

fn swapdb(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut number = |error| {
        parse_integer(args.next()?).filter(|&n| i32::try_from(n).is_ok()).ok_or(CommandError::new(error))
    };
    let (first, second) = (number("ERR invalid first DB index")?, number("ERR invalid second DB index")?);
    let (first, second) = (database_index(first)?, database_index(second)?);
    if first != second {
        Rc::make_mut(&mut ctx.engine.databases).swap(first, second);
        for (db, other) in [(first, second), (second, first)] {
            let old = ctx.engine.databases[other].clone();
            ctx.engine.announce_replacement(db, &old);
        }
    }
    ctx.engine.stats.changes += 1;
    Ok(Reply::ok())
}

fn time(ctx: &mut Context, _: Args) -> Result<Reply> {
    let micros = ctx.engine.clock.micros;
    Ok(Reply::array([micros / 1_000_000, micros % 1_000_000].map(|part| Reply::bulk(part.to_string()))))
}

fn monitor(ctx: &mut Context, _: Args) -> Result<Reply> {
    if !ctx.may_block() {
        return Err("ERR MONITOR isn't allowed for DENY BLOCKING client".into());
    }
    if ctx.engine.monitors.contains(&ctx.client) {
        // Redis ignores a second MONITOR altogether.
        return Ok(Reply::Frames(Vec::new()));
    }
    ctx.engine.monitors.push(ctx.client);
    Ok(Reply::ok())
}

fn shutdown(ctx: &mut Context, args: Args) -> Result<Reply> {
    let words = args.rest();
    let has = |option: &str| words.iter().any(|word| word.is(option));
    let known =
        |word: &Bytes| ["nosave", "save", "now", "force", "abort"].iter().any(|option| word.is(option));
    if !words.iter().all(known)
        || (has("nosave") && has("save"))
        || (has("abort") && !words.iter().all(|w| w.is("abort")))
    {
        return Err(SYNTAX);
    }
    if has("abort") {
        return Err("ERR No shutdown in progress.".into());
    }
    if let Some(busy) = ctx.engine.busy.as_ref().filter(|_| !has("nosave")) {
        return Err(busy.refusal());
    }
    ctx.engine.shut_down();
    // The connection has closed, so nobody sees this.
    Ok(Reply::Nil)
}

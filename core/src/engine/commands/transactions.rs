//! MULTI, EXEC and WATCH.

use super::prelude::*;
use crate::engine::transaction::{Progress, Transaction};

const GROUP: Group = Group::Transactions;
const CONTROL: u32 = NOSCRIPT | ANY_TIME | FAST | ALLOW_BUSY;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("multi", 1, CONTROL | NOT_QUEUED, Sees::Keys, multi)
        .about("Start queuing commands for EXEC.", "开始事务，之后的命令排队等待 EXEC。"),
    GROUP.command("exec", 1, NOSCRIPT | ANY_TIME | SKIP_SLOWLOG | NOT_QUEUED, Sees::Keys, exec)
        .about("Run the queued commands as one, unless a watched key changed.", "一次性执行排队的命令；被监视的键变过则放弃。"),
    GROUP.command("discard", 1, CONTROL | NOT_QUEUED, Sees::Keys, discard)
        .about("Drop the queued commands and all watches.", "丢弃排队的命令并取消所有监视。"),
    GROUP.command("watch", -2, CONTROL | NOT_QUEUED, Sees::Keys, watch).keys(1, -1, 1).syntax("key [key ...]")
        .about("Make the next EXEC fail if any of these keys changes.", "监视键：其中任何一个变动，下一次 EXEC 就会失败。"),
    GROUP.command("unwatch", 1, CONTROL, Sees::Keys, unwatch)
        .about("Stop watching all keys.", "取消对所有键的监视。"),
];

fn in_transaction(ctx: &Context) -> bool {
    ctx.engine.client(ctx.client).is_some_and(|client| client.transaction.is_some())
}

fn multi(ctx: &mut Context, _: Args) -> Result<Reply> {
    if in_transaction(ctx) {
        return Err("ERR MULTI calls can not be nested".into());
    }
    ctx.connection()?.transaction = Some(Transaction::default());
    Ok(Reply::ok())
}

fn exec(ctx: &mut Context, _: Args) -> Result<Reply> {
    let client = ctx.connection()?;
    let transaction = client.transaction.take().ok_or("ERR EXEC without MULTI")?;
    let watch_broken = client.watching.broken;
    ctx.engine.unwatch(ctx.client);
    let has = |flag| transaction.flags & flag != 0;
    let aborted = |reason: CommandError| {
        CommandError::quoting("EXECABORT Transaction discarded because of: {}", &[reason.text()])
    };
    if ctx.engine.is_over_maxmemory() && has(DENYOOM) {
        return Err(aborted(OUT_OF_MEMORY));
    }
    if has(WRITE) {
        ctx.engine.check_writable().map_err(aborted)?;
    }
    if transaction.doomed {
        return Err("EXECABORT Transaction discarded because of previous errors.".into());
    }
    if watch_broken {
        return Ok(Reply::NilArray);
    }
    let progress = Progress { replies: Vec::new(), remaining: transaction.queued.iter().cloned().collect() };
    let reply = ctx.engine.run_transaction(ctx.client, progress);
    ctx.db = ctx.connection()?.db;
    Ok(reply)
}

fn discard(ctx: &mut Context, _: Args) -> Result<Reply> {
    if !in_transaction(ctx) {
        return Err("ERR DISCARD without MULTI".into());
    }
    ctx.engine.discard(ctx.client);
    Ok(Reply::ok())
}

fn watch(ctx: &mut Context, args: Args) -> Result<Reply> {
    if in_transaction(ctx) {
        return Err("ERR WATCH inside MULTI is not allowed".into());
    }
    args.rest().iter().for_each(|key| ctx.engine.watch(ctx.client, ctx.db, key));
    Ok(Reply::ok())
}

fn unwatch(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.engine.unwatch(ctx.client);
    Ok(Reply::ok())
}

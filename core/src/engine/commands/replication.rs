//! What a server says of its primary or its replicas, and waiting for those.

use super::prelude::*;
use crate::Engine;
use crate::engine::context::Origin;
use crate::engine::reveals::Reveals;

/// Linked engines differ only in their ports.
const HOST: &str = "127.0.0.1";

pub(super) fn role(ctx: &mut Context, _: Args) -> Result<Reply> {
    let replication = ctx.engine.replication.clone().unwrap_or_default();
    // Fingerprints leave offsets out.
    if ctx.engine.replication.is_some() {
        ctx.engine.reveals |= Reveals::HISTORY;
    }
    let offset = Reply::Integer(replication.offset as i64);
    let Some(primary) = replication.primary else {
        let online = replication.replicas.iter().filter_map(|link| Some((link.port, link.offset?)));
        let replicas = online.map(|(port, offset)| {
            Reply::array([HOST.to_string(), port.to_string(), offset.to_string()].map(Reply::bulk))
        });
        return Ok(Reply::Array(vec![Reply::bulk("master"), offset, Reply::array(replicas)]));
    };
    let (state, offset) =
        if primary.offset.is_some() { ("connected", offset) } else { ("sync", Reply::Integer(-1)) };
    let port = Reply::Integer(primary.port.into());
    Ok(Reply::Array(vec![Reply::bulk("slave"), Reply::bulk(HOST), port, Reply::bulk(state), offset]))
}

pub(super) fn wait(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    if ctx.engine.is_replica() {
        return Err("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a \
                    replica is configured to be writable (which is not the default) writes to replicas are just \
                    local and are not propagated."
            .into());
    }
    let wanted = args.integer()?;
    let deadline = ctx.deadline_in_millis(args.next()?)?;
    // In Redis a script has a connection of its own, whose writes are not sent until the script ends.
    let writer = (ctx.origin != Origin::Script).then_some(ctx.client);
    let replicas = ctx.engine.replicas_with_writes_of(writer);
    if wanted > replicas {
        ctx.block(&[], Awaited::List, deadline)?;
    }
    Ok(Reply::Integer(replicas))
}

/// The lines of `INFO replication`.
pub(super) fn info(engine: &Engine) -> Vec<String> {
    let replication = engine.replication.clone().unwrap_or_default();
    let offset = replication.offset;
    let mut lines = match replication.primary {
        None => vec!["role:master".into()],
        Some(primary) => vec![
            "role:slave".into(),
            format!("master_host:{HOST}"),
            format!("master_port:{}", primary.port),
            format!("master_link_status:{}", if primary.offset.is_some() { "up" } else { "down" }),
            format!("master_sync_in_progress:{}", u8::from(primary.offset.is_none())),
            format!("slave_repl_offset:{offset}"),
            "slave_read_only:1".into(),
        ],
    };
    lines.push(format!("connected_slaves:{}", replication.replicas.len()));
    for (number, link) in replication.replicas.iter().enumerate() {
        let state = if link.offset.is_some() { "online" } else { "wait_bgsave" };
        let (port, offset) = (link.port, link.offset.unwrap_or(0));
        lines.push(format!("slave{number}:ip={HOST},port={port},state={state},offset={offset},lag=0"));
    }
    lines.push(format!("master_repl_offset:{offset}"));
    lines
}

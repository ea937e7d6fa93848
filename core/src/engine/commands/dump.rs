//! Carrying a value to another server.

use super::prelude::*;
use crate::engine::payload::{self, Reader, Unreadable};

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::Generic.command("dump", 2, READONLY, Sees::Everything, dump).key().syntax("key")
        .about("Give a value as bytes that RESTORE reads, here or in Redis.", "把值序列化，供这里或 Redis 的 RESTORE 读取。"),
    Group::Generic.command("restore", -4, WRITE | DENYOOM | DANGEROUS, Sees::Everything, restore).key()
        .syntax("key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]")
        .about("Make a key from what DUMP gave.", "用 DUMP 的结果创建键。"),
];

fn dump(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(entry) = ctx.entry(args.next()?) else { return Ok(Reply::Nil) };
    let (payload, size) = (payload::write_value(&entry.value, &ctx.settings()), entry.bytes);
    ctx.work += size / 4;
    ctx.check_reply_size(payload.len() as u64)?;
    Ok(Reply::bulk(payload))
}

#[derive(Default)]
struct Options {
    replace: bool,
    is_absolute: bool,
    idle_seconds: Option<u64>,
    frequency: Option<u8>,
}

impl Options {
    fn parse(mut args: Args) -> Result<Self> {
        let mut options = Self::default();
        while !args.is_empty() {
            if args.eat("replace") {
                options.replace = true;
            } else if args.eat("absttl") {
                options.is_absolute = true;
            } else if options.frequency.is_none() && args.eat_with("idletime", 1) {
                let seconds = args.integer()?.try_into();
                options.idle_seconds = Some(seconds.map_err(|_| "ERR Invalid IDLETIME value, must be >= 0")?);
            } else if options.idle_seconds.is_none() && args.eat_with("freq", 1) {
                let count = args.integer()?.try_into();
                options.frequency =
                    Some(count.map_err(|_| "ERR Invalid FREQ value, must be >= 0 and <= 255")?);
            } else {
                return Err(SYNTAX);
            }
        }
        Ok(options)
    }
}

fn restore(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, ttl, payload) = (args.next()?, args.next()?, args.next()?);
    let options = Options::parse(args)?;
    if !options.replace && ctx.entry(key).is_some() {
        return Err("BUSYKEY Target key name already exists.".into());
    }
    let expires_at = match ttl.integer()? {
        ..0 => return Err("ERR Invalid TTL value, must be >= 0".into()),
        0 => None,
        at if options.is_absolute => Some(at),
        ttl => Some(ttl.wrapping_add(ctx.now() as i64)),
    };
    let room = ctx.engine.limits.data_bytes.saturating_sub(ctx.engine.data_bytes());
    let mut reader = Reader::new(payload::open(payload)?, room);
    let value = payload::read_value(&mut reader, &ctx.settings());
    // A payload that is refused has cost its reading too.
    ctx.work += (payload.len() as u64 + reader.expanded.min(room)) * 4;
    if value.as_ref().is_err_and(|&problem| problem == Unreadable::TooLarge) {
        ctx.reserve(room + 1)?;
    }
    let value = value.map_err(|_| "ERR Bad data format")?;
    ctx.reserve(value.stored().bytes())?;
    if value.type_name() == "string" {
        ctx.engine.check_value_size(value.stored().bytes())?;
    }
    if expires_at.is_some_and(|at| at <= ctx.now() as i64) {
        ctx.delete(key);
        return Ok(Reply::ok());
    }
    ctx.remove(key);
    ctx.insert(key, value, expires_at.map(|at| at as u64));
    ctx.changed(Class::Generic, "restore", key, 1);
    ctx.engine.restore_usage(ctx.db, key, options.idle_seconds, options.frequency);
    // Some of its parts may have had their time.
    ctx.engine.remove_expired();
    Ok(Reply::ok())
}

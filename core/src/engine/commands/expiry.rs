//! Setting, reading and removing a key's expiry.

use super::prelude::*;
use Unit::{Millis, Seconds, UnixMillis, UnixSeconds};

const GROUP: Group = Group::Generic;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("expire", -3, WRITE | FAST, Sees::Depends(reveals::comparison), |ctx, args| expire(ctx, args, Seconds)).key().syntax("key seconds [NX|XX|GT|LT]")
        .about("Delete a key after some seconds.", "让键在若干秒后过期。"),
    GROUP.command("pexpire", -3, WRITE | FAST, Sees::Depends(reveals::comparison), |ctx, args| expire(ctx, args, Millis)).key().syntax("key milliseconds [NX|XX|GT|LT]")
        .about("Delete a key after some milliseconds.", "让键在若干毫秒后过期。"),
    GROUP.command("expireat", -3, WRITE | FAST, Sees::Clock, |ctx, args| expire(ctx, args, UnixSeconds)).key()
        .syntax("key unix-time-seconds [NX|XX|GT|LT]")
        .about("Delete a key at a time given in seconds.", "让键在指定时刻（秒）过期。"),
    GROUP.command("pexpireat", -3, WRITE | FAST, Sees::Clock, |ctx, args| expire(ctx, args, UnixMillis)).key()
        .syntax("key unix-time-milliseconds [NX|XX|GT|LT]")
        .about("Delete a key at a time given in milliseconds.", "让键在指定时刻（毫秒）过期。"),
    GROUP.command("ttl", 2, READONLY | FAST, Sees::Countdown, |ctx, args| ttl(ctx, args, Seconds)).key().syntax("key")
        .about("Give the seconds left: -1 without an expiry, -2 without a key.", "返回剩余秒数；没有过期时间为 -1，键不存在为 -2。"),
    GROUP.command("pttl", 2, READONLY | FAST, Sees::Countdown, |ctx, args| ttl(ctx, args, Millis)).key().syntax("key")
        .about("Give the milliseconds left.", "返回剩余毫秒数。"),
    GROUP.command("expiretime", 2, READONLY | FAST, Sees::Clock, |ctx, args| ttl(ctx, args, UnixSeconds)).key().syntax("key")
        .about("Give the time at which a key expires, in seconds.", "返回键的过期时刻（秒）。"),
    GROUP.command("pexpiretime", 2, READONLY | FAST, Sees::Clock, |ctx, args| ttl(ctx, args, UnixMillis)).key().syntax("key")
        .about("Give the time at which a key expires, in milliseconds.", "返回键的过期时刻（毫秒）。"),
    GROUP.command("persist", 2, WRITE | FAST, Sees::Keys, |ctx, mut args| Ok(persist(ctx, args.next()?).into())).key().syntax("key")
        .about("Remove a key's expiry.", "移除键的过期时间。"),
];

/// How a command writes a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Seconds,
    Millis,
    UnixSeconds,
    UnixMillis,
}

impl Unit {
    pub const OPTIONS: &[(&str, Self)] =
        &[("ex", Seconds), ("px", Millis), ("exat", UnixSeconds), ("pxat", UnixMillis)];

    pub fn millis(self) -> i64 {
        if matches!(self, Seconds | UnixSeconds) { 1000 } else { 1 }
    }

    pub fn origin(self, ctx: &Context) -> i64 {
        if matches!(self, Seconds | Millis) { ctx.now() as i64 } else { 0 }
    }

    /// The time in Unix milliseconds, for a number of at least `least`.
    pub fn parse(self, ctx: &Context, word: &Bytes, least: i64) -> Result<i64> {
        Some(word.integer()?)
            .filter(|&number| number >= least)
            .and_then(|number| number.checked_mul(self.millis())?.checked_add(self.origin(ctx)))
            .ok_or_else(|| Self::invalid(ctx))
    }

    pub fn invalid(ctx: &Context) -> CommandError {
        format!("ERR invalid expire time in '{}' command", ctx.command.name).into()
    }
}

/// Gives an existing key an expiry. A time that has come deletes it.
pub(super) fn expire_at(ctx: &mut Context, key: &Bytes, at: i64) {
    if at <= ctx.now() as i64 {
        ctx.delete(key);
    } else {
        ctx.set_expiry(key, Some(at as u64));
        ctx.changed(Class::Generic, "expire", key, 1);
    }
}

/// Says whether the key had an expiry.
pub(super) fn persist(ctx: &mut Context, key: &Bytes) -> bool {
    let had_expiry = ctx.entry(key).is_some_and(|entry| entry.expires_at.is_some());
    if had_expiry {
        ctx.set_expiry(key, None);
        ctx.changed(Class::Generic, "persist", key, 1);
    }
    had_expiry
}

fn expire(ctx: &mut Context, mut args: Args, unit: Unit) -> Result<Reply> {
    const OPTIONS: [&str; 4] = ["nx", "xx", "gt", "lt"];
    let (key, time) = (args.next()?, args.next()?);
    if let Some(unknown) = args.rest().iter().find(|word| !OPTIONS.iter().any(|option| word.is(option))) {
        return Err(CommandError::quoting("ERR Unsupported option {}", &[unknown]));
    }
    let [if_none, if_any, if_later, if_sooner] =
        OPTIONS.map(|option| args.rest().iter().any(|word| word.is(option)));
    if if_none && (if_any || if_later || if_sooner) {
        return Err("ERR NX and XX, GT or LT options at the same time are not compatible".into());
    }
    if if_later && if_sooner {
        return Err("ERR GT and LT options at the same time are not compatible".into());
    }
    let at = unit.parse(ctx, time, i64::MIN)?;
    let applies = ctx.entry(key).is_some_and(|entry| match entry.expires_at {
        // No expiry counts as later than any.
        None => !if_any && !if_later,
        Some(old) => !(if_none || (if_later && at <= old as i64) || (if_sooner && at >= old as i64)),
    });
    if applies {
        expire_at(ctx, key, at);
    }
    Ok(applies.into())
}

fn ttl(ctx: &mut Context, mut args: Args, unit: Unit) -> Result<Reply> {
    Ok(match ctx.entry(args.next()?).map(|entry| entry.expires_at) {
        None => Reply::Integer(-2),
        Some(None) => Reply::Integer(-1),
        Some(Some(at)) => {
            let (millis, per_unit) = (at.saturating_sub(unit.origin(ctx) as u64), unit.millis() as u64);
            ((millis + per_unit / 2) / per_unit).into()
        }
    })
}

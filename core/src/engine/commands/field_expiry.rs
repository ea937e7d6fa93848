//! Hash fields that expire, and the other commands that name their fields after FIELDS.

use super::expiry::Unit::{self, Millis, Seconds, UnixMillis, UnixSeconds};
use super::prelude::*;
use crate::engine::values::Hash;
use crate::engine::values::hash::LATEST_EXPIRY;

const GROUP: Group = Group::Hash;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("hexpire", -6, WRITE | FAST, Sees::Depends(reveals::comparison), |ctx, args| expire(ctx, args, Seconds)).key()
        .syntax("key seconds [NX|XX|GT|LT] FIELDS numfields field [field ...]")
        .about("Remove fields after some seconds.", "让字段在若干秒后过期。"),
    GROUP.command("hpexpire", -6, WRITE | FAST, Sees::Depends(reveals::comparison), |ctx, args| expire(ctx, args, Millis)).key()
        .syntax("key milliseconds [NX|XX|GT|LT] FIELDS numfields field [field ...]")
        .about("Remove fields after some milliseconds.", "让字段在若干毫秒后过期。"),
    GROUP.command("hexpireat", -6, WRITE | FAST, Sees::Clock, |ctx, args| expire(ctx, args, UnixSeconds)).key()
        .syntax("key unix-time-seconds [NX|XX|GT|LT] FIELDS numfields field [field ...]")
        .about("Remove fields at a time given in seconds.", "让字段在指定时刻（秒）过期。"),
    GROUP.command("hpexpireat", -6, WRITE | FAST, Sees::Clock, |ctx, args| expire(ctx, args, UnixMillis)).key()
        .syntax("key unix-time-milliseconds [NX|XX|GT|LT] FIELDS numfields field [field ...]")
        .about("Remove fields at a time given in milliseconds.", "让字段在指定时刻（毫秒）过期。"),
    GROUP.command("httl", -5, READONLY | FAST, Sees::Countdown, |ctx, args| ttl(ctx, args, Seconds)).key().syntax(KEY_AND_FIELDS)
        .about("Give fields' seconds left: -1 without an expiry, -2 without a field.", "返回字段的剩余秒数；没有过期时间为 -1，字段不存在为 -2。"),
    GROUP.command("hpttl", -5, READONLY | FAST, Sees::Countdown, |ctx, args| ttl(ctx, args, Millis)).key().syntax(KEY_AND_FIELDS)
        .about("Give fields' milliseconds left.", "返回字段的剩余毫秒数。"),
    GROUP.command("hexpiretime", -5, READONLY | FAST, Sees::Clock, |ctx, args| ttl(ctx, args, UnixSeconds)).key().syntax(KEY_AND_FIELDS)
        .about("Give the times at which fields expire, in seconds.", "返回字段的过期时刻（秒）。"),
    GROUP.command("hpexpiretime", -5, READONLY | FAST, Sees::Clock, |ctx, args| ttl(ctx, args, UnixMillis)).key().syntax(KEY_AND_FIELDS)
        .about("Give the times at which fields expire, in milliseconds.", "返回字段的过期时刻（毫秒）。"),
    GROUP.command("hpersist", -5, WRITE | FAST, Sees::Keys, hpersist).key().syntax(KEY_AND_FIELDS)
        .about("Remove fields' expiries.", "移除字段的过期时间。"),
    GROUP.command("hgetdel", -5, WRITE | FAST, Sees::Keys, hgetdel).key().syntax(KEY_AND_FIELDS)
        .about("Read fields and remove them.", "读取字段，然后删除它们。"),
    GROUP.command("hgetex", -5, WRITE | FAST, Sees::Depends(reveals::expiry), hgetex).key()
        .syntax("key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] \
                 FIELDS numfields field [field ...]")
        .about("Read fields and change their expiry.", "读取字段，同时修改过期时间。"),
    GROUP.command("hsetex", -6, WRITE | DENYOOM | FAST, Sees::Depends(reveals::expiry), hsetex).key()
        .syntax("key [FNX|FXX] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL] \
                 FIELDS numfields field value [field value ...]")
        .about("Set fields and their expiry.", "设置字段及其过期时间。"),
];

const KEY_AND_FIELDS: &str = "key FIELDS numfields field [field ...]";
const FIELDS_TWICE: CommandError = CommandError::new("ERR FIELDS keyword specified multiple times");
const NO_FIELDS: CommandError = CommandError::new("ERR missing FIELDS argument");
const TOO_FEW_FIELDS: CommandError = CommandError::new("ERR wrong number of arguments");

/// What is answered for each field.
const NO_FIELD: i64 = -2;
const NO_EXPIRY: i64 = -1;
const CONDITION_FAILED: i64 = 0;
const CHANGED: i64 = 1;
const REMOVED: i64 = 2;

fn parse_time(ctx: &Context, word: &Bytes, unit: Unit) -> Result<u64> {
    if word.integer()? < 0 {
        return Err("ERR invalid expire time, must be >= 0".into());
    }
    Some(unit.parse(ctx, word, 0)? as u64).filter(|&at| at <= LATEST_EXPIRY).ok_or_else(|| Unit::invalid(ctx))
}

fn unknown_argument(mut args: Args) -> Result<CommandError> {
    Ok(CommandError::quoting("ERR unknown argument: {}", &[args.next()?]))
}

/// The key and fields of a command that has no options.
fn key_and_fields<'a>(ctx: &Context, mut args: Args<'a>) -> Result<(&'a Bytes, &'a [Bytes])> {
    let key = args.next()?;
    ctx.get::<Hash>(key)?;
    if !args.eat("fields") {
        return Err("ERR Mandatory argument FIELDS is missing or not at the right position".into());
    }
    if args.at_least(1, "ERR Number of fields must be a positive integer")? != args.len() as i64 {
        return Err("ERR The `numfields` parameter must match the number of arguments".into());
    }
    Ok((key, args.rest()))
}

/// Gives an existing field an expiry. A time that has come removes it.
fn expire_field(hash: &mut Hash, field: &Bytes, at: u64, now: u64) -> i64 {
    if at <= now {
        hash.remove(field);
        REMOVED
    } else {
        hash.set_expiry(field, Some(at));
        CHANGED
    }
}

fn report_expiry(ctx: &mut Context, key: &Bytes, at: u64, fields: usize) {
    ctx.changed_if_any(Class::Hash, if at <= ctx.now() { "hdel" } else { "hexpire" }, key, fields);
}

/// Each field's answer, and how many of them were changed.
fn change_fields(
    ctx: &mut Context,
    key: &Bytes,
    fields: &[Bytes],
    change: &dyn Fn(&mut Hash, &Bytes) -> i64,
) -> Result<(Reply, usize)> {
    let mut hash = ctx.get_mut::<Hash>(key)?;
    let answer = |field: &Bytes| match &mut hash {
        Some(hash) if hash.get(field).is_some() => change(hash, field),
        _ => NO_FIELD,
    };
    let answers: Vec<i64> = fields.iter().map(answer).collect();
    let changed = answers.iter().filter(|&&answer| answer >= CHANGED).count();
    Ok((Reply::array(answers), changed))
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    NoExpiry,
    AnyExpiry,
    Later,
    Sooner,
}

impl Condition {
    const OPTIONS: &[(&str, Self)] =
        &[("nx", Self::NoExpiry), ("xx", Self::AnyExpiry), ("gt", Self::Later), ("lt", Self::Sooner)];

    /// No expiry counts as later than any.
    fn holds(self, old: Option<u64>, new: u64) -> bool {
        match self {
            Self::NoExpiry => old.is_none(),
            Self::AnyExpiry => old.is_some(),
            Self::Later => old.is_some_and(|old| new > old),
            Self::Sooner => old.is_none_or(|old| new < old),
        }
    }
}

fn expire(ctx: &mut Context, mut args: Args, unit: Unit) -> Result<Reply> {
    let key = args.next()?;
    ctx.get::<Hash>(key)?;
    let (at, now) = (parse_time(ctx, args.next()?, unit)?, ctx.now());
    let (mut conditions, mut fields) = (Vec::new(), None);
    while !args.is_empty() {
        if let Some(condition) = args.choose(Condition::OPTIONS) {
            conditions.push(condition);
        } else if !args.eat("fields") {
            return Err(unknown_argument(args)?);
        } else if fields.is_some() {
            return Err(FIELDS_TWICE);
        } else if args.len() < 2 {
            return Err("ERR FIELDS requires at least numfields and one field argument".into());
        } else {
            let count = args
                .integer_between(1, i32::MAX.into())
                .map_err(|_| "ERR Parameter `numFields` should be greater than 0")?;
            fields = Some(args.take(to_size(count)).map_err(|_| TOO_FEW_FIELDS)?);
        }
    }
    let fields = fields.ok_or(NO_FIELDS)?;
    conditions.dedup();
    if conditions.len() > 1 {
        return Err("ERR Multiple condition flags specified".into());
    }
    prepare(ctx, key)?;
    let (reply, changed) = change_fields(ctx, key, fields, &|hash, field| {
        if conditions.iter().all(|condition| condition.holds(hash.expiry(field), at)) {
            expire_field(hash, field, at, now)
        } else {
            CONDITION_FAILED
        }
    })?;
    report_expiry(ctx, key, at, changed);
    Ok(reply)
}

/// Redis changes a hash's encoding before it knows whether any field will get an expiry.
fn prepare(ctx: &mut Context, key: &Bytes) -> Result<()> {
    if let Some(hash) = ctx.get_mut::<Hash>(key)? {
        hash.expect_expiries();
    }
    Ok(())
}

fn ttl(ctx: &mut Context, args: Args, unit: Unit) -> Result<Reply> {
    let (key, fields) = key_and_fields(ctx, args)?;
    let hash = ctx.get::<Hash>(key)?;
    let answer = |field: &Bytes| match hash.filter(|hash| hash.get(field).is_some()).map(|h| h.expiry(field))
    {
        None => NO_FIELD,
        Some(None) => NO_EXPIRY,
        // Redis still serves a field in its last millisecond, but counts its time as gone.
        Some(Some(at)) if at <= ctx.now() => NO_FIELD,
        Some(Some(at)) => (at - unit.origin(ctx) as u64).div_ceil(unit.millis() as u64) as i64,
    };
    Ok(Reply::array(fields.iter().map(answer)))
}

fn hpersist(ctx: &mut Context, args: Args) -> Result<Reply> {
    let (key, fields) = key_and_fields(ctx, args)?;
    let (reply, changed) = change_fields(ctx, key, fields, &|hash, field| {
        if hash.set_expiry(field, None).is_some() { CHANGED } else { NO_EXPIRY }
    })?;
    ctx.changed_if_any(Class::Hash, "hpersist", key, changed);
    Ok(reply)
}

/// Each field's value from just before `change`, and how many fields there were.
fn read_and_change(
    ctx: &mut Context,
    key: &Bytes,
    fields: &[Bytes],
    change: &dyn Fn(&mut Hash, &Bytes) -> bool,
) -> Result<(Reply, usize)> {
    // One field named many times would multiply its size.
    let hash = ctx.get::<Hash>(key)?;
    ctx.check_reply_size(fields.iter().filter_map(|field| Some(hash?.get(field)?.len() as u64)).sum())?;
    let (mut hash, mut changed) = (ctx.get_mut::<Hash>(key)?, 0);
    let values = Reply::array(fields.iter().map(|field| {
        let hash = hash.as_mut()?;
        let value = hash.get(field)?.clone();
        changed += usize::from(change(hash, field));
        Some(value)
    }));
    Ok((values, changed))
}

fn hgetdel(ctx: &mut Context, args: Args) -> Result<Reply> {
    let (key, fields) = key_and_fields(ctx, args)?;
    let (values, removed) = read_and_change(ctx, key, fields, &|hash, field| hash.remove(field))?;
    ctx.changed_if_any(Class::Hash, "hdel", key, removed);
    Ok(values)
}

/// What HGETEX or HSETEX does to each field's expiry.
#[derive(Clone, Copy)]
enum Lifetime {
    Until(u64),
    /// HSETEX's KEEPTTL, or HGETEX's PERSIST.
    NotTheDefault,
}

/// The arguments of HGETEX and HSETEX, which may come in any order.
struct Request<'a> {
    lifetime: Option<Lifetime>,
    must_exist: Option<bool>,
    /// With HSETEX, each is followed by its value.
    fields: &'a [Bytes],
}

impl<'a> Request<'a> {
    fn parse(ctx: &Context, mut args: Args<'a>, is_setting: bool) -> Result<Self> {
        let other_option = if is_setting { "KEEPTTL" } else { "PERSIST" };
        let (mut lifetime, mut must_exist, mut fields) = (None, None, None);
        while !args.is_empty() {
            let unit = args.choose(Unit::OPTIONS);
            if unit.is_some() || args.eat(other_option) {
                if lifetime.is_some() {
                    let options = format!("EX, PX, EXAT, PXAT or {other_option}");
                    return Err(format!("ERR Only one of {options} arguments can be specified").into());
                }
                lifetime = Some(match unit {
                    Some(unit) => Lifetime::Until(parse_time(
                        ctx,
                        args.optional().ok_or("ERR missing expire time")?,
                        unit,
                    )?),
                    None => Lifetime::NotTheDefault,
                });
            } else if is_setting && let Some(condition) = args.choose(&[("fnx", false), ("fxx", true)]) {
                if must_exist.replace(condition).is_some() {
                    return Err("ERR Only one of FXX or FNX arguments can be specified".into());
                }
            } else if !args.eat("fields") {
                return Err(unknown_argument(args)?);
            } else if fields.is_some() {
                return Err(FIELDS_TWICE);
            } else if args.is_empty() {
                return Err(CommandError::arity(ctx.command.name));
            } else {
                let count =
                    args.integer_between(1, i32::MAX.into()).map_err(|_| "ERR invalid number of fields")?;
                let words = to_size(if is_setting { count * 2 } else { count });
                fields = Some(args.take(words).map_err(|_| TOO_FEW_FIELDS)?);
            }
        }
        Ok(Self { lifetime, must_exist, fields: fields.ok_or(NO_FIELDS)? })
    }
}

fn hgetex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, now) = (args.next()?, ctx.now());
    ctx.get::<Hash>(key)?;
    let Request { lifetime, fields, .. } = Request::parse(ctx, args, false)?;
    if lifetime.is_some() {
        prepare(ctx, key)?;
    }
    let (values, changed) = read_and_change(ctx, key, fields, &|hash, field| match lifetime {
        None => false,
        Some(Lifetime::Until(at)) => expire_field(hash, field, at, now) >= CHANGED,
        Some(Lifetime::NotTheDefault) => hash.set_expiry(field, None).is_some(),
    })?;
    match lifetime {
        Some(Lifetime::Until(at)) => report_expiry(ctx, key, at, changed),
        _ => drop(ctx.changed_if_any(Class::Hash, "hpersist", key, changed)),
    }
    Ok(values)
}

fn hsetex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, now, settings) = (args.next()?, ctx.now(), ctx.settings());
    let Request { lifetime, must_exist, fields } = Request::parse(ctx, args, true)?;
    let pairs = fields.as_chunks().0;
    let hash = ctx.get::<Hash>(key)?;
    let exists = |[field, _]: &[Bytes; 2]| hash.is_some_and(|hash| hash.get(field).is_some());
    if must_exist.is_some_and(|must_exist| pairs.iter().any(|pair| exists(pair) != must_exist)) {
        return Ok(false.into());
    }
    let hash = ctx.get_or_create::<Hash>(key)?;
    hash.expect(pairs.len(), &settings);
    for [field, value] in pairs {
        hash.insert(field, value, &settings);
        match lifetime {
            None => drop(hash.set_expiry(field, None)),
            Some(Lifetime::Until(at)) => {
                hash.expect_expiries();
                expire_field(hash, field, at, now);
            }
            Some(Lifetime::NotTheDefault) => {}
        }
    }
    if let Some(Lifetime::Until(at)) = lifetime {
        ctx.notify(Class::Hash, "hset", key);
        report_expiry(ctx, key, at, pairs.len());
    } else {
        ctx.changed(Class::Hash, "hset", key, pairs.len());
    }
    Ok(true.into())
}

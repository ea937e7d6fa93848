//! Strings and counters.

use super::conditions::Comparison;
use super::expiry::{self, Unit};
use super::prelude::*;
use crate::engine::number::{LongDouble, parse_integer};
use crate::engine::values::Str;

const GROUP: Group = Group::String;
const GROWS: u32 = WRITE | DENYOOM;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("get", 2, READONLY | FAST, Sees::Keys, |ctx, mut args| get(ctx, args.next()?)).key().syntax("key")
        .about("Read a string.", "读取字符串。"),
    GROUP.command("set", -3, GROWS, Sees::Depends(reveals::condition), set).key()
        .syntax("key value [NX|XX] [GET] \
                 [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL] \
                 [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]")
        .about("Store a string, replacing the key and its expiry.", "写入字符串，并替换原有的值和过期时间。"),
    GROUP.command("setnx", 3, GROWS | FAST, Sees::Keys, |ctx, args| set_many(ctx, args, true)).key().syntax("key value")
        .about("Store a string unless the key exists.", "仅在键不存在时写入字符串。"),
    GROUP.command("setex", 4, GROWS, Sees::Keys, |ctx, args| set_expiring(ctx, args, Unit::Seconds)).key().syntax("key seconds value")
        .about("Store a string that lasts some seconds.", "写入字符串，若干秒后过期。"),
    GROUP.command("psetex", 4, GROWS, Sees::Keys, |ctx, args| set_expiring(ctx, args, Unit::Millis)).key().syntax("key milliseconds value")
        .about("Store a string that lasts some milliseconds.", "写入字符串，若干毫秒后过期。"),
    GROUP.command("getset", 3, GROWS | FAST, Sees::Keys, getset).key().syntax("key value")
        .about("Store a string and give the old one.", "写入新值，并返回旧值。"),
    GROUP.command("getdel", 2, WRITE | FAST, Sees::Keys, getdel).key().syntax("key")
        .about("Read a string and delete its key.", "读取字符串，然后删除这个键。"),
    GROUP.command("getex", -2, WRITE | FAST, Sees::Depends(reveals::expiry), getex).key()
        .syntax("key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST]")
        .about("Read a string and change its expiry.", "读取字符串，同时修改过期时间。"),
    GROUP.command("mget", -2, READONLY | FAST, Sees::Keys, mget).keys(1, -1, 1).syntax("key [key ...]")
        .about("Read several strings.", "读取多个字符串。"),
    GROUP.command("mset", -3, GROWS, Sees::Keys, |ctx, args| set_many(ctx, args, false)).keys(1, -1, 2).syntax("key value [key value ...]")
        .about("Store several strings at once.", "一次写入多个字符串。"),
    GROUP.command("msetnx", -3, GROWS, Sees::Keys, |ctx, args| set_many(ctx, args, true)).keys(1, -1, 2).syntax("key value [key value ...]")
        .about("Store several strings, unless any of the keys exists.", "仅在所有键都不存在时写入多个字符串。"),
    GROUP.command("msetex", -4, GROWS, Sees::Depends(reveals::expiry), msetex).movable_keys(Keys::CountedPairs)
        .syntax("numkeys key value [key value ...] [NX|XX] \
                 [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]")
        .about("Store several strings with one expiry.", "一次写入多个字符串，并设置相同的过期时间。"),
    GROUP.command("incr", 2, GROWS | FAST, Sees::Keys, |ctx, mut args| add(ctx, args.next()?, 1)).key().syntax("key")
        .about("Add one to a counter, and give the result.", "把计数加一，并返回结果。"),
    GROUP.command("decr", 2, GROWS | FAST, Sees::Keys, |ctx, mut args| add(ctx, args.next()?, -1)).key().syntax("key")
        .about("Take one from a counter, and give the result.", "把计数减一，并返回结果。"),
    GROUP.command("incrby", 3, GROWS | FAST, Sees::Keys, |ctx, mut args| add(ctx, args.next()?, args.integer()?)).key().syntax("key increment")
        .about("Add a whole number to a counter.", "给计数加上一个整数。"),
    GROUP.command("decrby", 3, GROWS | FAST, Sees::Keys, decrby).key().syntax("key decrement")
        .about("Take a whole number from a counter.", "从计数中减去一个整数。"),
    GROUP.command("incrbyfloat", 3, GROWS | FAST, Sees::Keys, incrbyfloat).key().syntax("key increment")
        .about("Add a number that may have decimals to a counter.", "给计数加上一个浮点数。"),
    GROUP.command("append", 3, GROWS | FAST, Sees::Keys, append).key().syntax("key value")
        .about("Add to the end of a string.", "在字符串末尾追加内容。"),
    GROUP.command("strlen", 2, READONLY | FAST, Sees::Keys, |ctx, mut args| Ok(length(ctx, args.next()?)?.into())).key().syntax("key")
        .about("Count a string's bytes.", "返回字符串的字节数。"),
    GROUP.command("getrange", 4, READONLY, Sees::Spelling, getrange).key().syntax("key start end")
        .about("Read the bytes between two positions.", "读取两个位置之间的字节。"),
    GROUP.command("substr", 4, READONLY, Sees::Spelling, getrange).key().syntax("key start end")
        .about("An older name of GETRANGE.", "GETRANGE 的旧名称。"),
    GROUP.command("setrange", 4, GROWS, Sees::Spelling, setrange).key().syntax("key offset value")
        .about("Overwrite bytes from a position on.", "从指定位置起覆盖字节。"),
];

/// What SET or GETEX does to the expiry.
#[derive(Clone, Copy, PartialEq)]
enum Lifetime<'a> {
    Until(Unit, &'a Bytes),
    /// SET's KEEPTTL, or GETEX's PERSIST.
    NotTheDefault,
}

impl<'a> Lifetime<'a> {
    /// Reads one option. It may repeat the `earlier` one, but not contradict it.
    fn parse(args: &mut Args<'a>, other_option: &str, earlier: Option<Self>) -> Result<Self> {
        match (args.choose(Unit::OPTIONS), earlier) {
            (Some(unit), None) => Ok(Self::Until(unit, args.next()?)),
            (Some(unit), Some(Self::Until(same, _))) if unit == same => Ok(Self::Until(unit, args.next()?)),
            (None, None | Some(Self::NotTheDefault)) if args.eat(other_option) => Ok(Self::NotTheDefault),
            _ => Err(SYNTAX),
        }
    }

    fn end(lifetime: Option<Self>, ctx: &Context) -> Result<Option<i64>> {
        let Some(Self::Until(unit, time)) = lifetime else { return Ok(None) };
        unit.parse(ctx, time, 1).map(Some)
    }
}

fn get(ctx: &Context, key: &[u8]) -> Result<Reply> {
    Ok(ctx.get::<Str>(key)?.map(Str::to_bytes).into())
}

fn length(ctx: &Context, key: &[u8]) -> Result<usize> {
    Ok(ctx.get::<Str>(key)?.map_or(0, |string| string.len()))
}

fn put(ctx: &mut Context, key: &Bytes, value: &Bytes, expires_at: Option<u64>) {
    ctx.insert(key, Str::from(value.clone()).into(), expires_at);
    ctx.changed(Class::String, "set", key, 1);
}

fn put_until(ctx: &mut Context, key: &Bytes, value: &Bytes, at: i64) {
    if at <= ctx.now() as i64 {
        ctx.delete(key);
    } else {
        put(ctx, key, value, Some(at as u64));
        ctx.notify(Class::Generic, "expire", key);
    }
}

/// The options of SET and MSETEX.
#[derive(Default)]
struct SetOptions<'a> {
    must_exist: Option<bool>,
    comparison: Option<(Comparison, &'a Bytes)>,
    wants_old: bool,
    lifetime: Option<Lifetime<'a>>,
}

impl<'a> SetOptions<'a> {
    fn parse(mut args: Args<'a>, is_for_one_key: bool) -> Result<Self> {
        let mut options = Self::default();
        while !args.is_empty() {
            if let Some(condition) = args.choose(&[("nx", false), ("xx", true)]) {
                if options.must_exist.replace(condition) == Some(!condition) {
                    return Err(SYNTAX);
                }
            } else if is_for_one_key && args.eat("get") {
                options.wants_old = true;
            } else if is_for_one_key && let Some(comparison) = Comparison::parse(&mut args) {
                let earlier = options.comparison.replace((comparison, args.next()?));
                if options.must_exist.is_some() || earlier.is_some_and(|(earlier, _)| earlier != comparison) {
                    return Err(SYNTAX);
                }
            } else {
                options.lifetime = Some(Lifetime::parse(&mut args, "keepttl", options.lifetime)?);
            }
        }
        Ok(options)
    }

    fn allows(&self, ctx: &mut Context, key: &Bytes) -> Result<bool> {
        if self.must_exist.is_some_and(|must_exist| must_exist != ctx.entry(key).is_some()) {
            return Ok(false);
        }
        self.comparison.map_or(Ok(true), |(comparison, expected)| comparison.holds(ctx, key, expected))
    }

    /// The expiry of a key that is given no new one.
    fn kept_expiry(&self, ctx: &Context, key: &Bytes) -> Option<u64> {
        self.lifetime.and_then(|_| ctx.entry(key)?.expires_at)
    }
}

fn set(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, value) = (args.next()?, args.next()?);
    let options = SetOptions::parse(args, true)?;
    let end = Lifetime::end(options.lifetime, ctx)?;
    let old = options.wants_old.then(|| get(ctx, key)).transpose()?;
    if !options.allows(ctx, key)? {
        return Ok(old.into());
    }
    match end {
        Some(at) => put_until(ctx, key, value, at),
        None => put(ctx, key, value, options.kept_expiry(ctx, key)),
    }
    Ok(old.unwrap_or_else(Reply::ok))
}

fn msetex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = args.integer_between(1, i32::MAX.into()).map_err(|_| "ERR invalid numkeys value")?;
    let pairs =
        args.take(to_size(count * 2)).map_err(|_| "ERR wrong number of key-value pairs")?.as_chunks().0;
    let options = SetOptions::parse(args, false)?;
    let end = Lifetime::end(options.lifetime, ctx)?.map(|at| at as u64);
    for [key, _] in pairs {
        if !options.allows(ctx, key)? {
            return Ok(false.into());
        }
    }
    for [key, value] in pairs {
        ctx.insert(key, Str::from(value.clone()).into(), end.or_else(|| options.kept_expiry(ctx, key)));
        if end.is_some() {
            ctx.notify(Class::Generic, "expire", key);
        }
        ctx.changed(Class::String, "set", key, 1);
    }
    // Unlike SET, it stores keys whose time has passed, and they then expire.
    ctx.engine.remove_expired();
    Ok(true.into())
}

fn set_expiring(ctx: &mut Context, mut args: Args, unit: Unit) -> Result<Reply> {
    let (key, at) = (args.next()?, unit.parse(ctx, args.next()?, 1)?);
    put_until(ctx, key, args.next()?, at);
    Ok(Reply::ok())
}

fn set_many(ctx: &mut Context, args: Args, only_new: bool) -> Result<Reply> {
    let (pairs, []) = args.rest().as_chunks() else { return Err(CommandError::arity(ctx.command.name)) };
    if only_new && pairs.iter().any(|[key, _]| ctx.entry(key).is_some()) {
        return Ok(false.into());
    }
    pairs.iter().for_each(|[key, value]| put(ctx, key, value, None));
    Ok(if only_new { true.into() } else { Reply::ok() })
}

fn getset(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let old = get(ctx, key)?;
    put(ctx, key, args.next()?, None);
    Ok(old)
}

fn getdel(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let old = get(ctx, key)?;
    ctx.delete(key);
    Ok(old)
}

fn getex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, mut lifetime) = (args.next()?, None);
    while !args.is_empty() {
        lifetime = Some(Lifetime::parse(&mut args, "persist", lifetime)?);
    }
    let Some(value) = ctx.get::<Str>(key)?.map(Str::to_bytes) else { return Ok(Reply::Nil) };
    if let Some(at) = Lifetime::end(lifetime, ctx)? {
        expiry::expire_at(ctx, key, at);
    } else if lifetime.is_some() {
        expiry::persist(ctx, key);
    }
    Ok(value.into())
}

fn mget(ctx: &mut Context, args: Args) -> Result<Reply> {
    // One key named many times would multiply its size.
    ctx.check_reply_size(args.rest().iter().map(|key| length(ctx, key).unwrap_or(0) as u64).sum())?;
    Ok(Reply::array(args.rest().iter().map(|key| get(ctx, key).unwrap_or(Reply::Nil))))
}

fn add(ctx: &mut Context, key: &Bytes, increment: i64) -> Result<Reply> {
    let old = ctx.get::<Str>(key)?.map_or(Some(0), |string| parse_integer(string)).ok_or(NOT_INTEGER)?;
    let new = old.checked_add(increment).ok_or("ERR increment or decrement would overflow")?;
    *ctx.get_or_create::<Str>(key)? = Bytes::from(new.to_string()).into();
    ctx.changed(Class::String, "incrby", key, 1);
    Ok(new.into())
}

fn decrby(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    add(ctx, args.next()?, args.integer()?.checked_neg().ok_or("ERR decrement would overflow")?)
}

fn incrbyfloat(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let old = ctx.get::<Str>(key)?.map_or(Some(LongDouble::ZERO), |string| LongDouble::parse(string));
    let (old, increment) = old.zip(LongDouble::parse(args.next()?)).ok_or(NOT_FLOAT)?;
    let new = old.plus(increment, &mut ctx.work)?;
    *ctx.get_or_create::<Str>(key)? = Str::Float(new.clone());
    ctx.changed(Class::String, "incrbyfloat", key, 1);
    Ok(new.into())
}

fn append(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, suffix) = (args.next()?, args.next()?);
    let len = length(ctx, key)? as u64 + suffix.len() as u64;
    ctx.check_value_size(len)?;
    match ctx.get_mut::<Str>(key)? {
        Some(string) => string.make_mut().extend_from_slice(suffix),
        None => *ctx.get_or_create::<Str>(key)? = suffix.clone().into(),
    }
    ctx.changed(Class::String, "append", key, 1);
    Ok(len.into())
}

fn getrange(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, start, end) = (args.next()?, args.integer()?, args.integer()?);
    let string =
        ctx.get::<Str>(key)?.filter(|_| !(end < start && start < 0)).map_or(&[][..], |string| string);
    // Unlike a list's, an end before the first byte still takes that byte.
    let end = if end < 0 { (end + string.len() as i64).max(0) } else { end };
    Ok(Reply::bulk(&string[index_range(start, end, string.len())]))
}

fn setrange(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset, patch) = (args.next()?, args.integer()?, args.next()?);
    let end = u64::try_from(offset).map_err(|_| "ERR offset is out of range")? + patch.len() as u64;
    let old_len = length(ctx, key)?;
    if patch.is_empty() {
        return Ok(old_len.into());
    }
    ctx.check_value_size(end)?;
    ctx.reserve(end.saturating_sub(old_len as u64))?;
    let new_len = old_len.max(end as usize);
    let buffer = ctx.get_or_create::<Str>(key)?.make_mut();
    buffer.resize(new_len, 0);
    buffer[offset as usize..end as usize].copy_from_slice(patch);
    ctx.charge((new_len - old_len) / 8);
    ctx.changed(Class::String, "setrange", key, 1);
    Ok(new_len.into())
}

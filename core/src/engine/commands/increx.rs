//! INCREX: a counter with bounds and an expiry, as a rate limiter needs.

use super::expiry::{self, Unit};
use super::prelude::*;
use crate::engine::number::{LongDouble, parse_integer};
use crate::engine::values::Str;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::String.command("increx", -2, WRITE | DENYOOM | FAST, Sees::Depends(reveals::expiry), increx).key()
        .syntax("key [BYFLOAT float|BYINT increment] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] \
                 [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] [ENX]")
        .about("Add to a counter within bounds, and set its expiry.", "在上下限之内增加计数，并设置过期时间。"),
];

const CROSSED_BOUNDS: CommandError = CommandError::new("ERR LBOUND can't be greater than UBOUND");

#[derive(Clone, Copy)]
enum Increment {
    Integer(i64),
    Float(LongDouble),
}

#[derive(Default)]
struct Options<'a> {
    increment: Option<Increment>,
    lower: Option<&'a Bytes>,
    upper: Option<&'a Bytes>,
    saturate: bool,
    expiry: Option<(Unit, &'a Bytes)>,
    persist: bool,
    only_first_expiry: bool,
}

/// What the counter comes to.
struct Outcome {
    /// Nothing if the sum is out of bounds.
    stored: Option<Str>,
    event: &'static str,
    /// The value, and how much was added.
    reply: Reply,
}

impl<'a> Options<'a> {
    /// No option may come twice.
    fn parse(mut args: Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        while !args.is_empty() {
            let may_expire = options.expiry.is_none() && !options.persist;
            if options.increment.is_none() && args.eat_with("byint", 1) {
                let error = "ERR Increment is not an integer or out of range";
                options.increment = Some(Increment::Integer(args.at_least(i64::MIN, error)?));
            } else if options.increment.is_none() && args.eat_with("byfloat", 1) {
                let float = LongDouble::parse(args.next()?).ok_or("ERR Increment is not a valid float")?;
                if !float.is_finite() {
                    return Err("ERR BYFLOAT increment cannot be Infinity".into());
                }
                options.increment = Some(Increment::Float(float));
            } else if options.lower.is_none() && args.eat("lbound") {
                options.lower = Some(args.next()?);
            } else if options.upper.is_none() && args.eat("ubound") {
                options.upper = Some(args.next()?);
            } else if !options.saturate && args.eat("saturate") {
                options.saturate = true;
            } else if !options.only_first_expiry && !options.persist && args.eat("enx") {
                options.only_first_expiry = true;
            } else if may_expire && !options.only_first_expiry && args.eat("persist") {
                options.persist = true;
            } else {
                let unit = args.choose(Unit::OPTIONS).filter(|_| may_expire).ok_or(SYNTAX)?;
                options.expiry = Some((unit, args.next()?));
            }
        }
        Ok(options)
    }

    /// The bounds, which are `widest` unless given.
    fn bounds<T: PartialOrd>(
        &self,
        widest: (T, T),
        parse: fn(&[u8]) -> Option<T>,
        kind: &str,
    ) -> Result<(T, T)> {
        let bound = |name, word: Option<&Bytes>, widest| {
            word.map_or(Some(widest), |word| parse(word)).ok_or_else(|| format!("ERR {name} is not {kind}"))
        };
        let (lower, upper) = (bound("LBOUND", self.lower, widest.0)?, bound("UBOUND", self.upper, widest.1)?);
        if lower > upper { Err(CROSSED_BOUNDS) } else { Ok((lower, upper)) }
    }

    fn expires_at(&self, ctx: &Context) -> Result<Option<i64>> {
        if self.only_first_expiry && self.expiry.is_none() {
            return Err("ERR ENX flag requires an expiration".into());
        }
        self.expiry.map(|(unit, time)| unit.parse(ctx, time, 1)).transpose()
    }

    fn add_integer(&self, old: Option<&Str>, increment: i64, (lower, upper): (i64, i64)) -> Result<Outcome> {
        let old = old.map_or(Some(0), |string| parse_integer(string)).ok_or(NOT_INTEGER)?;
        let within = old.checked_add(increment).filter(|sum| (lower..=upper).contains(sum));
        let new = within.or(self.saturate.then(|| old.saturating_add(increment).clamp(lower, upper)));
        let value = new.unwrap_or(old);
        let added = value.checked_sub(old).ok_or("ERR applied increment would overflow")?;
        let stored = new.map(|new| Bytes::from(new.to_string()).into());
        Ok(Outcome { stored, event: "incrby", reply: Reply::pair(value, added) })
    }

    fn add_float(
        &self,
        ctx: &mut Context,
        key: &Bytes,
        increment: LongDouble,
        (lower, upper): (LongDouble, LongDouble),
    ) -> Result<Outcome> {
        let old = ctx.get::<Str>(key)?.map_or(Some(LongDouble::ZERO), |string| LongDouble::parse(string));
        let old = old.ok_or(NOT_FLOAT)?;
        if !old.is_finite() {
            return Err("ERR value cannot be Infinity".into());
        }
        let new = match old + increment {
            sum if sum < lower => self.saturate.then_some(lower),
            sum if sum > upper => self.saturate.then_some(upper),
            sum => Some(sum),
        };
        let value = new.unwrap_or(old);
        let added = value + -old;
        if !added.is_finite() {
            return Err("ERR applied increment would be Infinity".into());
        }
        ctx.work += [old, increment, value, added].map(LongDouble::text_work).iter().sum::<u64>();
        let number = |text: Bytes| match text.double() {
            Ok(number) if ctx.resp3() => Reply::Double(number),
            _ => text.into(),
        };
        let text = value.to_bytes();
        let reply = Reply::pair(number(text.clone()), number(added.to_bytes()));
        Ok(Outcome { stored: new.map(|_| Str::Float(text)), event: "incrbyfloat", reply })
    }
}

fn increx(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let options = Options::parse(args)?;
    let (expires_at, outcome) = match options.increment.unwrap_or(Increment::Integer(1)) {
        Increment::Integer(increment) => {
            let bounds = options.bounds((i64::MIN, i64::MAX), parse_integer, "an integer or out of range")?;
            (options.expires_at(ctx)?, options.add_integer(ctx.get(key)?, increment, bounds)?)
        }
        Increment::Float(increment) => {
            let largest = LongDouble::largest();
            let bounds = options.bounds((-largest, largest), LongDouble::parse, "a valid float")?;
            (options.expires_at(ctx)?, options.add_float(ctx, key, increment, bounds)?)
        }
    };
    let Some(stored) = outcome.stored else { return Ok(outcome.reply) };
    let has_expiry = ctx.entry(key).is_some_and(|entry| entry.expires_at.is_some());
    let expires_at = expires_at.filter(|_| !(options.only_first_expiry && has_expiry));
    if expires_at.is_some_and(|at| at <= ctx.now() as i64) {
        ctx.delete(key);
        return Ok(outcome.reply);
    }
    *ctx.get_or_create::<Str>(key)? = stored;
    ctx.changed(Class::String, outcome.event, key, 1);
    if let Some(at) = expires_at {
        expiry::expire_at(ctx, key, at);
    } else if options.persist {
        expiry::persist(ctx, key);
    }
    Ok(outcome.reply)
}

//! XADD's IDMP and IDMPAUTO, and the commands that go with them.

use xxhash_rust::xxh3::xxh3_128;

use super::super::prelude::*;
use crate::engine::values::stream::producers::{MOST_RECORDS, MOST_SECONDS};
use crate::engine::values::stream::{Stream, StreamId};

/// How a producer tells its additions apart.
#[derive(Clone, Copy)]
pub(super) struct Identity<'a> {
    pub producer: &'a Bytes,
    /// With IDMPAUTO, the fields serve as the name.
    name: Option<&'a Bytes>,
}

impl<'a> Identity<'a> {
    /// Takes the next option if it is IDMP or IDMPAUTO, and says whether it was.
    pub fn parse(args: &mut Args<'a>, identity: &mut Option<Self>) -> Result<bool> {
        let is_named = args.eat_with("idmp", 2);
        if !is_named && !args.eat_with("idmpauto", 1) {
            return Ok(false);
        }
        let (producer, name) = (args.next()?, if is_named { args.optional() } else { None });
        if identity.replace(Self { producer, name }).is_some() {
            Err("ERR syntax error, IDMP/IDMPAUTO specified multiple times".into())
        } else if producer.is_empty() {
            let option = if is_named { "IDMP" } else { "IDMPAUTO" };
            Err(format!("ERR syntax error, {option} requires a non-empty producer ID").into())
        } else if name.is_some_and(|name| name.is_empty()) {
            Err("ERR syntax error, IDMP requires a non-empty idempotent ID".into())
        } else {
            Ok(true)
        }
    }

    /// The order of the fields makes no difference.
    pub fn name(self, fields: &[Bytes]) -> Bytes {
        let hash = |[field, value]: &[Bytes; 2]| {
            xxh3_128(&[&(field.len() as u64).to_le_bytes(), &**field, value].concat())
        };
        let sum = || fields.as_chunks().0.iter().map(hash).fold(0, u128::wrapping_add);
        self.name.cloned().unwrap_or_else(|| sum().to_le_bytes()[..].into())
    }
}

pub(super) fn xcfgset(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let stream = ctx.get_mut::<Stream>(key)?.ok_or(NO_SUCH_KEY)?;
    if args.is_empty() {
        return Err("ERR At least one parameter must be specified".into());
    }
    let (mut seconds, mut records) = (None, None);
    while !args.is_empty() {
        let (name, setting, most, unit) = if args.eat_with("idmp-duration", 1) {
            ("IDMP-DURATION", &mut seconds, MOST_SECONDS, "seconds")
        } else if args.eat_with("idmp-maxsize", 1) {
            ("IDMP-MAXSIZE", &mut records, MOST_RECORDS, "entries")
        } else {
            return Err(SYNTAX);
        };
        if setting.is_some() {
            return Err(format!("ERR {name} specified multiple times").into());
        }
        let number = Some(args.integer()?).filter(|number| (1..=most).contains(number));
        *setting = Some(number.ok_or_else(|| format!("ERR {name} must be between 1 and {most} {unit}"))?);
    }
    let old = stream.producers.retention();
    let mut new = old;
    (new.seconds, new.records) = (seconds.unwrap_or(old.seconds), records.unwrap_or(old.records));
    stream.producers.set_retention(new);
    ctx.changed_quietly(key, (new != old).into());
    Ok(Reply::ok())
}

pub(super) fn xidmprecord(ctx: &mut Context, args: Args) -> Result<Reply> {
    let [key, producer, name, id] = args.rest() else { return Err(SYNTAX) };
    let stream = ctx.get_mut::<Stream>(key)?.ok_or(NO_SUCH_KEY)?;
    let id = StreamId::parse(id)?;
    if producer.is_empty() {
        return Err("ERR producer ID must be non-empty".into());
    }
    if name.is_empty() {
        return Err("ERR idempotent ID must be non-empty".into());
    }
    stream.entries().get(&id).ok_or("ERR No such message in stream")?;
    match stream.producers.find(producer, name) {
        Some(recorded) if recorded == id => return Ok(Reply::ok()),
        Some(_) => return Err("ERR IID already exists for this producer with a different stream ID".into()),
        None => stream.producers.record(producer, name, id),
    }
    ctx.changed_quietly(key, 1);
    // The entry may be older than records are kept.
    ctx.engine.remove_expired();
    Ok(Reply::ok())
}

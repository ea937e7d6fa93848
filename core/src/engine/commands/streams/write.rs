//! Adding and trimming entries.

use super::super::prelude::*;
use super::idempotence::Identity;
use super::parse_references;
use crate::engine::values::stream::{References, Stream, StreamId, Threshold};

#[derive(Default)]
struct Options<'a> {
    threshold: Option<Threshold>,
    approximate: bool,
    limit: Option<i64>,
    references: Option<References>,
    must_exist: bool,
    identity: Option<Identity<'a>>,
}

/// The ID that XADD asks for.
enum Wanted {
    Any,
    InMillisecond(u64),
    Exactly(StreamId),
}

impl<'a> Options<'a> {
    /// Reads options up to the first word that is none.
    fn parse(args: &mut Args<'a>, adding: bool) -> Result<Self> {
        let mut options = Self::default();
        loop {
            let by_length = args.eat_with("maxlen", 1);
            if by_length || args.eat_with("minid", 1) {
                if options.threshold.is_some() {
                    return Err(
                        "ERR syntax error, MAXLEN and MINID options at the same time are not compatible"
                            .into(),
                    );
                }
                options.approximate = !args.eat_with("=", 1) && args.eat_with("~", 1);
                options.threshold = Some(if by_length {
                    Threshold::MaxLen(
                        args.integer()?.try_into().map_err(|_| "ERR The MAXLEN argument must be >= 0.")?,
                    )
                } else {
                    Threshold::MinId(StreamId::parse(args.next()?)?)
                });
            } else if args.eat_with("limit", 1) {
                options.limit = Some(
                    Some(args.integer()?)
                        .filter(|&n| n >= 0)
                        .ok_or("ERR The LIMIT argument must be >= 0.")?,
                );
            } else if adding && args.eat("nomkstream") {
                options.must_exist = true;
            } else if !(parse_references(args, &mut options.references)
                || (adding && Identity::parse(args, &mut options.identity)?))
            {
                return Ok(options);
            }
        }
    }

    fn check(&self, adding: bool) -> Result<()> {
        Err(CommandError::new(match self {
            Self { threshold: None, limit: Some(1..), .. } => {
                "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy"
            }
            Self { threshold: None, .. } if !adding => {
                "ERR syntax error, XTRIM must be called with a trimming strategy"
            }
            Self { approximate: false, limit: Some(_), .. } => {
                "ERR syntax error, LIMIT cannot be used without the special ~ option"
            }
            _ => return Ok(()),
        }))
    }

    fn trim(&self, ctx: &mut Context, key: &Bytes) -> Result<usize> {
        let default_limit = match ctx.settings().stream_node_max_entries {
            0 => 10_000,
            per_block => per_block.min(10_000) * 100,
        };
        let limit = match self.limit.unwrap_or(default_limit) {
            0 => u64::MAX,
            limit => limit as u64,
        };
        let (Some(stream), Some(threshold)) = (ctx.get_mut::<Stream>(key)?, self.threshold) else {
            return Ok(0);
        };
        let references = self.references.unwrap_or_default();
        let (len, groups) = (stream.len() as u64, stream.groups().len() as u64);
        let removed = stream.trim(threshold, self.approximate.then_some(limit), references);
        ctx.work += match references {
            References::Keep => removed as u64 * 16,
            References::Delete => removed as u64 * 16 * (1 + groups),
            // It may look at every entry and remove none.
            References::Respect => len * 4 * (1 + groups),
        };
        Ok(removed)
    }
}

impl Wanted {
    fn parse(word: &[u8]) -> Result<Self> {
        Ok(match word {
            b"*" => Self::Any,
            [ms @ .., b'-', b'*'] if !ms.contains(&b'-') => Self::InMillisecond(StreamId::parse(ms)?.ms),
            _ => Self::Exactly(StreamId::parse(word)?),
        })
    }

    fn after(&self, last: StreamId, now: u64) -> Result<StreamId> {
        let next = last
            .next()
            .ok_or("ERR The stream has exhausted the last possible ID, unable to add more items")?;
        let id = match *self {
            Self::Any => next.max(StreamId { ms: now, sequence: 0 }),
            Self::InMillisecond(ms) if ms == next.ms => next,
            Self::InMillisecond(ms) => StreamId { ms, sequence: 0 },
            Self::Exactly(id) => id,
        };
        if id <= last {
            return Err(
                "ERR The ID specified in XADD is equal or smaller than the target stream top item".into()
            );
        }
        Ok(id)
    }
}

pub(super) fn xadd(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let options = Options::parse(&mut args, true)?;
    let wanted = args.optional().map_or(Ok(Wanted::Any), |word| Wanted::parse(word))?;
    if options.identity.is_some() && !matches!(wanted, Wanted::Any) {
        return Err("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs".into());
    }
    options.check(true)?;
    if args.is_empty() || args.len() % 2 == 1 {
        return Err(CommandError::arity("xadd"));
    }
    if matches!(wanted, Wanted::Exactly(StreamId::MIN)) {
        return Err("ERR The ID specified in XADD must be greater than 0-0".into());
    }
    let settings = ctx.settings();
    if ctx.get::<Stream>(key)?.is_none() {
        if options.must_exist {
            return Ok(Reply::Nil);
        }
        ctx.insert(key, Stream::new(&settings).into(), None);
    }
    let (now, stream) = (ctx.now(), ctx.get_mut::<Stream>(key)?.ok_or(NO_SUCH_KEY)?);
    let request = options.identity.map(|identity| (identity.producer, identity.name(args.rest())));
    if let Some(id) = request.as_ref().and_then(|(producer, name)| stream.producers.find(producer, name)) {
        stream.producers.duplicates = stream.producers.duplicates.wrapping_add(1);
        ctx.changed_quietly(key, 1);
        return Ok(id.into());
    }
    let id = wanted.after(stream.last_id, now)?;
    stream.append(id, args.rest(), &settings);
    if let Some((producer, name)) = request {
        stream.producers.record(producer, &name, id);
    }
    let trimmed = options.trim(ctx, key)?;
    ctx.changed(Class::Stream, "xadd", key, 1);
    if trimmed > 0 {
        ctx.notify(Class::Stream, "xtrim", key);
    }
    Ok(id.into())
}

pub(super) fn xtrim(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let options = Options::parse(&mut args, false)?;
    args.finish()?;
    options.check(false)?;
    let removed = options.trim(ctx, key)?;
    Ok(ctx.changed_if_any(Class::Stream, "xtrim", key, removed))
}

pub(super) fn xsetid(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, id) = (args.next()?, StreamId::parse(args.next()?)?);
    let smaller_than =
        |what: &str| Err(format!("ERR The ID specified in XSETID is smaller than {what}").into());
    let (mut entries_added, mut max_deleted_id) = (None, StreamId::MIN);
    while !args.is_empty() {
        if args.eat_with("entriesadded", 1) {
            entries_added =
                Some(Some(args.integer()?).filter(|&n| n >= 0).ok_or("ERR entries_added must be positive")?);
        } else if args.eat_with("maxdeletedid", 1) {
            max_deleted_id = StreamId::parse(args.next()?)?;
            if id < max_deleted_id {
                return smaller_than("the provided max_deleted_entry_id");
            }
        } else {
            return Err(SYNTAX);
        }
    }
    let stream = ctx.get_mut::<Stream>(key)?.ok_or(NO_SUCH_KEY)?;
    if id < stream.max_deleted_id {
        return smaller_than("current max_deleted_entry_id");
    }
    if Some(id) < stream.top_id() {
        return smaller_than("the target stream top item");
    }
    if entries_added.is_some_and(|added| added < stream.len() as i64) {
        return Err(
            "ERR The entries_added specified in XSETID is smaller than the target stream length".into()
        );
    }
    (stream.last_id, stream.entries_added) = (id, entries_added.unwrap_or(stream.entries_added));
    if max_deleted_id != StreamId::MIN {
        stream.max_deleted_id = max_deleted_id;
    }
    ctx.changed_quietly(key, 1);
    ctx.notify(Class::Stream, "xsetid", key);
    Ok(Reply::ok())
}

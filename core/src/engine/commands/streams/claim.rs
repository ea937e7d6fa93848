//! Pending entries: acknowledging, listing and taking them over.

use super::super::prelude::*;
use super::groups::as_consumer;
use super::{entry_reply, parse_ids};
use crate::engine::values::stream::{ConsumerGroup, Pending, Stream, StreamId};

pub(super) fn find_group<'a>(ctx: &'a Context, key: &Bytes, name: &Bytes) -> Result<&'a ConsumerGroup> {
    let group = ctx.get::<Stream>(key)?.and_then(|stream| stream.groups().get(name));
    group
        .ok_or_else(|| CommandError::quoting("NOGROUP No such key '{}' or consumer group '{}'", &[key, name]))
}

pub(super) fn xack(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    let stream = ctx.get_mut::<Stream>(key)?.filter(|stream| stream.groups().get(name).is_some());
    let Some(stream) = stream else { return Ok(Reply::Integer(0)) };
    let mut ids = parse_ids(args.rest())?;
    stream.with_group(name, |_, group| ids.retain(|&id| group.acknowledge(id)));
    ctx.changed_quietly(key, ids.len());
    Ok(ids.len().into())
}

pub(super) fn xpending(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    match args.len() {
        0 => return Ok(summary(find_group(ctx, key, name)?)),
        3..=6 => {}
        _ => return Err(SYNTAX),
    }
    let min_idle = if args.eat("idle") { args.integer()? } else { 0 };
    let (start, end, count) = (args.next()?, args.next()?, to_size(args.integer()?));
    let (start, end) = (StreamId::parse_start(start)?, StreamId::parse_end(end)?);
    let group = find_group(ctx, key, name)?;
    let ids: &mut dyn Iterator<Item = StreamId> =
        match args.optional().map(|name| group.consumers().get(name)) {
            None => &mut group.pending().between(&start, &end).map(|&(id, _)| id),
            Some(Some(consumer)) => &mut consumer.pending.between(&start, &end).map(|&(id, ())| id),
            Some(None) => &mut std::iter::empty(),
        };
    let mut visited = 0;
    let rows = ids.inspect(|_| visited += 1).filter_map(|id| {
        let pending = group.pending().get(&id)?;
        let idle = pending.idle(ctx.now());
        idle.is_none_or(|idle| idle >= min_idle).then(|| {
            let idle = idle.unwrap_or(-1);
            Reply::Array(vec![id.into(), (&pending.consumer).into(), idle.into(), pending.deliveries.into()])
        })
    });
    let reply = Reply::array(rows.take(count));
    ctx.charge(visited * 16);
    Ok(reply)
}

fn summary(group: &ConsumerGroup) -> Reply {
    let pending = group.pending();
    let holders = group.consumers().iter().filter(|(_, consumer)| !consumer.pending.is_empty());
    let holders =
        holders.map(|(name, consumer)| Reply::pair(name, Reply::bulk(consumer.pending.len().to_string())));
    Reply::Array(vec![
        pending.len().into(),
        pending.first().map(|&(id, _)| id).into(),
        pending.last().map(|&(id, _)| id).into(),
        if pending.is_empty() { Reply::NilArray } else { Reply::array(holders) },
    ])
}

/// How entries change hands.
struct Claim<'a> {
    consumer: &'a Bytes,
    min_idle: i64,
    now: u64,
    delivered_at: u64,
    deliveries: Option<i64>,
    force: bool,
    just_id: bool,
}

enum Outcome {
    Claimed(Reply),
    /// It was pending but is no longer in the stream, so it has been forgotten.
    Deleted,
    Skipped,
}

impl<'a> Claim<'a> {
    fn parse(ctx: &Context, args: &mut Args<'a>) -> Result<Self> {
        let consumer = args.next()?;
        let min_idle = args
            .at_least(i64::MIN, format!("ERR Invalid min-idle-time argument for {}", ctx.command.title()))?;
        Ok(Self {
            consumer,
            min_idle,
            now: ctx.now(),
            delivered_at: ctx.now(),
            deliveries: None,
            force: false,
            just_id: false,
        })
    }

    fn attempt(&self, stream: &Stream, group: &mut ConsumerGroup, id: StreamId) -> Outcome {
        let Some(fields) = stream.entries().get(&id) else {
            return if group.acknowledge(id) { Outcome::Deleted } else { Outcome::Skipped };
        };
        let so_far = match group.pending().get(&id) {
            Some(pending) if pending.idle(self.now).is_none_or(|idle| idle >= self.min_idle) => {
                pending.deliveries
            }
            None if self.force => 1,
            _ => return Outcome::Skipped,
        };
        let deliveries = self.deliveries.unwrap_or(so_far.saturating_add((!self.just_id).into()));
        group.assign(id, Pending::new(self.consumer, self.delivered_at, deliveries), self.now);
        Outcome::Claimed(if self.just_id { id.into() } else { entry_reply(id, Some(fields)) })
    }
}

pub(super) fn xclaim(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    find_group(ctx, key, name)?;
    let mut claim = Claim::parse(ctx, &mut args)?;
    let ids: Vec<StreamId> = args.rest().iter().map_while(|word| StreamId::parse(word).ok()).collect();
    args.take(ids.len())?;
    let (now, mut delivered_at, mut last_id) = (ctx.now() as i64, -1, StreamId::MIN);
    let number = |args: &mut Args, option| {
        args.at_least(i64::MIN, format!("ERR Invalid {option} option argument for XCLAIM"))
    };
    while !args.is_empty() {
        if args.eat("force") {
            claim.force = true;
        } else if args.eat("justid") {
            claim.just_id = true;
        } else if args.eat_with("idle", 1) {
            delivered_at = now.saturating_sub(number(&mut args, "IDLE")?);
        } else if args.eat_with("time", 1) {
            delivered_at = number(&mut args, "TIME")?;
        } else if args.eat_with("retrycount", 1) {
            claim.deliveries = Some(number(&mut args, "RETRYCOUNT")?).filter(|&count| count >= 0);
        } else if args.eat_with("lastid", 1) {
            last_id = StreamId::parse(args.next()?)?;
        } else {
            return Err(CommandError::quoting("ERR Unrecognized XCLAIM option '{}'", &[args.next()?]));
        }
    }
    if (0..now).contains(&delivered_at) {
        claim.delivered_at = delivered_at as u64;
    }
    let claimed = as_consumer(ctx, key, name, claim.consumer, &mut |stream, group| {
        group.last_id = group.last_id.max(last_id);
        let outcomes = ids.iter().map(|&id| claim.attempt(stream, group, id));
        outcomes
            .filter_map(|outcome| if let Outcome::Claimed(reply) = outcome { Some(reply) } else { None })
            .collect()
    })?;
    ctx.changed_quietly(key, claimed.len());
    Ok(Reply::Array(claimed))
}

pub(super) fn xautoclaim(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    const ATTEMPTS_PER_ENTRY: usize = 10;
    const BAD_COUNT: CommandError = CommandError::new("ERR COUNT must be > 0");
    let (key, name) = (args.next()?, args.next()?);
    let mut claim = Claim::parse(ctx, &mut args)?;
    let (start, mut count) = (StreamId::parse_start(args.next()?)?, 100);
    while !args.is_empty() {
        if args.eat_with("count", 1) {
            count = to_size(
                Some(args.at_least(1, BAD_COUNT)?)
                    .filter(|&count| count <= i64::MAX / 16)
                    .ok_or(BAD_COUNT)?,
            );
        } else if args.eat("justid") {
            claim.just_id = true;
        } else {
            return Err(SYNTAX);
        }
    }
    let pending = find_group(ctx, key, name)?.pending().clone();
    let mut ids = pending.between(&start, &StreamId::MAX).map(|&(id, _)| id);
    let (mut deleted, candidates) = (Vec::new(), ids.len());
    let claimed = as_consumer(ctx, key, name, claim.consumer, &mut |stream, group| {
        let mut claimed = Vec::new();
        for id in ids.by_ref().take(count.saturating_mul(ATTEMPTS_PER_ENTRY)) {
            match claim.attempt(stream, group, id) {
                Outcome::Claimed(reply) => claimed.push(reply),
                Outcome::Deleted => deleted.push(id),
                Outcome::Skipped => {}
            }
            if claimed.len() + deleted.len() == count {
                break;
            }
        }
        claimed
    })?;
    ctx.charge((candidates - ids.len()) * 32);
    ctx.changed_quietly(key, claimed.len() + deleted.len());
    Ok(Reply::Array(vec![
        ids.next().unwrap_or_default().into(),
        Reply::Array(claimed),
        Reply::array(deleted),
    ]))
}

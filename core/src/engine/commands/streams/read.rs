//! Reading entries, alone or as a member of a group.

use super::super::prelude::*;
use super::groups::as_consumer;
use super::{count_or_all, entries_reply, entry_reply};
use crate::engine::claimers::ClaimWait;
use crate::engine::values::stream::{ConsumerGroup, Fields, Pending, Stream, StreamId};

pub(super) fn xlen(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(ctx.get::<Stream>(args.next()?)?.map_or(0, Stream::len).into())
}

pub(super) fn range(ctx: &mut Context, mut args: Args, reverse: bool) -> Result<Reply> {
    let (key, first, second) = (args.next()?, args.next()?, args.next()?);
    let (start, end) = if reverse { (second, first) } else { (first, second) };
    let (start, end) = (StreamId::parse_start(start)?, StreamId::parse_end(end)?);
    let mut count = usize::MAX;
    while args.eat_with("count", 1) {
        count = to_size(args.integer()?);
    }
    args.finish()?;
    let Some(stream) = ctx.get::<Stream>(key)? else { return Ok(Reply::Array(Vec::new())) };
    let entries = stream.entries().between(&start, &end);
    Ok(match count {
        0 => Reply::NilArray,
        _ if reverse => entries_reply(&mut entries.rev().take(count)),
        _ => entries_reply(&mut entries.take(count)),
    })
}

/// The options of XREAD and XREADGROUP.
struct Request<'a> {
    count: usize,
    /// With BLOCK, its deadline.
    wait: Option<Option<u64>>,
    member: Option<Member<'a>>,
    keys: &'a [Bytes],
    ids: &'a [Bytes],
}

#[derive(Clone, Copy)]
struct Member<'a> {
    group: &'a Bytes,
    consumer: &'a Bytes,
    acknowledges: bool,
    /// With CLAIM, how long others' entries must have lain idle.
    min_idle: Option<u64>,
}

impl<'a> Request<'a> {
    fn parse(ctx: &Context, mut args: Args<'a>) -> Result<Self> {
        let grouped = ctx.command.writes();
        let only_grouped = |option: &str| {
            let error =
                format!("ERR The {option} option is only supported by XREADGROUP. You called XREAD instead.");
            if grouped { Ok(()) } else { Err(CommandError::from(error)) }
        };
        let (mut count, mut wait, mut names, mut acknowledges) = (usize::MAX, None, None, true);
        let mut min_idle = None;
        while !args.eat_with("streams", 1) {
            if args.eat_with("block", 1) {
                wait = Some(ctx.deadline_in_millis(args.next()?)?);
            } else if args.eat_with("count", 1) {
                count = count_or_all(args.integer()?);
            } else if args.eat_with("group", 2) {
                only_grouped("GROUP")?;
                names = Some((args.next()?, args.next()?));
            } else if args.eat_with("claim", 1) {
                only_grouped("CLAIM")?;
                let time = args.at_least(i64::MIN, "ERR min-idle-time is not an integer or out of range")?;
                min_idle = Some(time.try_into().map_err(|_| "ERR min-idle-time must be a positive integer")?);
            } else if args.eat("noack") {
                only_grouped("NOACK")?;
                acknowledges = false;
            } else {
                return Err(SYNTAX);
            }
        }
        if args.len() % 2 == 1 {
            let (name, ids) = (ctx.command.name, if grouped { " or '>'" } else { ", '+', or '$'" });
            return Err(format!(
                "ERR Unbalanced '{name}' list of streams: for each stream key an ID{ids} must be specified."
            )
            .into());
        }
        if grouped && names.is_none() {
            return Err("ERR Missing GROUP option for XREADGROUP".into());
        }
        let (keys, ids) = args.rest().split_at(args.len() / 2);
        let member = names.map(|(group, consumer)| Member { group, consumer, acknowledges, min_idle });
        Ok(Self { count, wait, member, keys, ids })
    }

    /// The ID to read after. For a group, `MAX` stands for `>`, as it does in Redis.
    fn position(&self, ctx: &Context, key: &Bytes, id: &Bytes) -> Result<StreamId> {
        let stream = ctx.get::<Stream>(key)?;
        if let Some(Member { group, .. }) = self.member
            && stream.is_none_or(|stream| stream.groups().get(group).is_none())
        {
            let error = "NOGROUP No such key '{}' or consumer group '{}' in XREADGROUP with GROUP option";
            return Err(CommandError::quoting(error, &[key, group]));
        }
        match (&**id, self.member) {
            (b"$" | b"+", Some(_)) => Err(CommandError::quoting(
                "ERR The {} ID is meaningless in the context of XREADGROUP: you want to read the history of this \
                 consumer by specifying a proper ID, or use the > ID to get new messages. The {} ID would just \
                 return an empty result set.",
                &[id, id],
            )),
            (b">", None) => {
                Err("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> \
                                 <consumer> option."
                    .into())
            }
            (b">", Some(_)) => Ok(StreamId::MAX),
            (b"$", None) => Ok(stream.map(|stream| stream.last_id).unwrap_or_default()),
            (b"+", None) => Ok(stream.and_then(|stream| stream.top_id()?.previous()).unwrap_or_default()),
            _ => StreamId::parse(id),
        }
    }

    /// One stream's part of the reply, if it has one.
    fn read(&self, ctx: &mut Context, key: &Bytes, after: StreamId) -> Result<Option<Reply>> {
        let Some(member) = self.member else {
            let entries = ctx.get::<Stream>(key)?.zip(after.next());
            let entries = entries.map(|(stream, start)| stream.entries().between(&start, &StreamId::MAX));
            return Ok(entries
                .filter(|entries| entries.len() > 0)
                .map(|entries| entries_reply(&mut entries.take(self.count))));
        };
        let now = ctx.now();
        let entries =
            as_consumer(ctx, key, member.group, member.consumer, &mut |stream, group| match after {
                StreamId::MAX => self.take_new(stream, group, member, now),
                _ => self.reread(stream, group, member, after, now),
            })?;
        let is_new = after == StreamId::MAX;
        ctx.changed_quietly(key, usize::from(is_new && !entries.is_empty()));
        Ok((!is_new || !entries.is_empty()).then_some(Reply::Array(entries)))
    }

    /// Takes idle entries first, if it claims, and then new ones.
    fn take_new(&self, stream: &Stream, group: &mut ConsumerGroup, member: Member, now: u64) -> Vec<Reply> {
        let mut replies = self.claim(stream, group, member, now);
        let Some(start) = group.last_id.next() else { return replies };
        for (id, fields) in stream.entries().between(&start, &StreamId::MAX).take(self.count - replies.len())
        {
            group.advance_to(*id, stream);
            if member.acknowledges {
                group.assign(*id, Pending::new(member.consumer, now, 1), now);
            }
            replies.push(match member.min_idle {
                Some(_) => claimed_reply(*id, fields, 0, 0),
                None => entry_reply(*id, Some(fields)),
            });
        }
        replies
    }

    fn claim(&self, stream: &Stream, group: &mut ConsumerGroup, member: Member, now: u64) -> Vec<Reply> {
        let Some(min_idle) = member.min_idle else { return Vec::new() };
        let idle = group.claimable(stream).take_while(|(_, since)| since.saturating_add(min_idle) <= now);
        let idle: Vec<(StreamId, u64)> = idle.take(self.count).collect();
        let take = |(id, since)| {
            let deliveries = group.pending().get(&id)?.deliveries;
            group.assign(id, Pending::new(member.consumer, now, deliveries.saturating_add(1)), now);
            Some(claimed_reply(id, stream.entries().get(&id)?, now.saturating_sub(since), deliveries))
        };
        idle.into_iter().filter_map(take).collect()
    }

    fn reread(
        &self,
        stream: &Stream,
        group: &mut ConsumerGroup,
        member: Member,
        after: StreamId,
        now: u64,
    ) -> Vec<Reply> {
        let own = group
            .consumers()
            .get(member.consumer)
            .map(|consumer| consumer.pending.clone())
            .unwrap_or_default();
        let redeliver = |&(id, ()): &(StreamId, ())| {
            let fields = stream.entries().get(&id);
            if fields.is_some() {
                group.redeliver(id, now);
            }
            entry_reply(id, fields)
        };
        own.between(&after.next().unwrap_or(after), &StreamId::MAX).take(self.count).map(redeliver).collect()
    }
}

/// With CLAIM, an entry comes with its idle time and its earlier deliveries.
fn claimed_reply(id: StreamId, fields: &Fields, idle: u64, deliveries: i64) -> Reply {
    Reply::Array(vec![id.into(), Reply::array(fields.iter()), idle.into(), deliveries.into()])
}

pub(super) fn xread(ctx: &mut Context, args: Args) -> Result<Reply> {
    let mut request = Request::parse(ctx, args)?;
    let streams = request.keys.iter().zip(request.ids);
    let positions: Vec<StreamId> =
        streams.map(|(key, id)| request.position(ctx, key, id)).collect::<Result<_>>()?;
    let (mut found, mut reply_bytes) = (Vec::new(), 0);
    for (key, &after) in request.keys.iter().zip(&positions) {
        let Some(entries) = request.read(ctx, key, after)? else { continue };
        // After one stream's history, Redis ignores CLAIM for the streams that follow.
        if let Some(member) = request.member.as_mut().filter(|_| after != StreamId::MAX) {
            member.min_idle = None;
        }
        // One stream named many times would multiply its size.
        ctx.check_reply_size(reply_bytes)?;
        reply_bytes += entries.weight();
        found.push((Reply::from(key), entries));
    }
    match request.wait {
        _ if !found.is_empty() && ctx.resp3() => Ok(Reply::Map(found)),
        _ if !found.is_empty() => {
            Ok(Reply::array(found.into_iter().map(|(key, entries)| Reply::pair(key, entries))))
        }
        None => Ok(Reply::NilArray),
        Some(deadline) => {
            let mut argv = ctx.argv.to_vec();
            for (id, position) in
                argv.iter_mut().rev().zip(positions.iter().rev()).filter(|(id, _)| id.is("$"))
            {
                *id = position.to_string().into();
            }
            let awaited = if request.member.is_some() { Awaited::Group } else { Awaited::Stream };
            let claim = request.member.and_then(|member| {
                Some(ClaimWait { group: member.group.clone(), min_idle: member.min_idle? })
            });
            ctx.block_as(argv, request.keys, awaited, deadline, claim)
        }
    }
}

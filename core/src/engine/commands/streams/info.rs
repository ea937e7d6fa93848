//! XINFO.

use super::super::prelude::*;
use super::groups::no_such_group;
use super::{count_or_all, entries_reply, entry_reply};
use crate::engine::values::stream::{Consumer, ConsumerGroup, Fields, Stream, StreamId};

fn existing<'a>(ctx: &'a Context, key: &Bytes) -> Result<&'a Stream> {
    ctx.get::<Stream>(key)?.ok_or(NO_SUCH_KEY)
}

pub(super) fn stream(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    const DEFAULT_COUNT: usize = 10;
    let stream = existing(ctx, args.next()?)?;
    let full = args.eat("full");
    let count = if full && args.len() == 2 && args.eat("count") { Some(args.integer()?) } else { None };
    let count = count.filter(|&count| count >= 0).map_or(DEFAULT_COUNT, count_or_all);
    args.finish().map_err(|_| ctx.bad_subcommand())?;
    let mut fields = vec![
        ("length", stream.len().into()),
        ("radix-tree-keys", stream.blocks().len().into()),
        ("radix-tree-nodes", stream.radix_node_count().into()),
        ("last-generated-id", stream.last_id.into()),
        ("max-deleted-entry-id", stream.max_deleted_id.into()),
        ("entries-added", stream.entries_added.into()),
        ("recorded-first-entry-id", stream.first_id().into()),
    ];
    let producers = &stream.producers;
    fields.extend([
        ("idmp-duration", producers.retention().seconds.into()),
        ("idmp-maxsize", producers.retention().records.into()),
        ("pids-tracked", producers.all().len().into()),
        (
            "iids-tracked",
            producers.all().iter().map(|(_, producer)| producer.records.len()).sum::<usize>().into(),
        ),
        ("iids-added", producers.added.into()),
        ("iids-duplicates", producers.duplicates.into()),
    ]);
    if full {
        let groups = stream.groups().iter().map(|(name, group)| full_group(stream, name, group, count));
        fields.extend([
            ("entries", entries_reply(&mut stream.entries().iter().take(count))),
            ("groups", Reply::array(groups)),
        ]);
    } else {
        let edge = |entry: Option<&(StreamId, Fields)>| {
            entry.map(|(id, fields)| entry_reply(*id, Some(fields))).into()
        };
        fields.extend([
            ("groups", stream.groups().len().into()),
            ("first-entry", edge(stream.entries().first())),
            ("last-entry", edge(stream.entries().last())),
        ]);
    }
    Ok(Reply::fields(fields))
}

fn full_group(stream: &Stream, name: &Bytes, group: &ConsumerGroup, count: usize) -> Reply {
    let pending = group.pending().iter().take(count).map(|(id, pending)| {
        Reply::Array(vec![
            (*id).into(),
            (&pending.consumer).into(),
            pending.delivered_at.unwrap_or(0).into(),
            pending.deliveries.into(),
        ])
    });
    let consumers =
        group.consumers().iter().map(|(name, consumer)| full_consumer(group, name, consumer, count));
    Reply::fields(vec![
        ("name", name.into()),
        ("last-delivered-id", group.last_id.into()),
        ("entries-read", group.entries_read.into()),
        ("lag", group.lag(stream).into()),
        ("pel-count", group.pending().len().into()),
        ("nacked-count", group.released().count().into()),
        ("pending", Reply::array(pending)),
        ("consumers", Reply::array(consumers)),
    ])
}

fn full_consumer(group: &ConsumerGroup, name: &Bytes, consumer: &Consumer, count: usize) -> Reply {
    let pending = consumer.pending.iter().take(count).filter_map(|&(id, ())| {
        let pending = group.pending().get(&id)?;
        Some(Reply::Array(vec![id.into(), pending.delivered_at.into(), pending.deliveries.into()]))
    });
    Reply::fields(vec![
        ("name", name.into()),
        ("seen-time", consumer.seen_at.into()),
        ("active-time", consumer.active_at.map_or(Reply::Integer(-1), Reply::from)),
        ("pel-count", consumer.pending.len().into()),
        ("pending", Reply::array(pending)),
    ])
}

pub(super) fn groups(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let stream = existing(ctx, args.next()?)?;
    Ok(Reply::array(stream.groups().iter().map(|(name, group)| {
        Reply::fields(vec![
            ("name", name.into()),
            ("consumers", group.consumers().len().into()),
            ("pending", group.pending().len().into()),
            ("last-delivered-id", group.last_id.into()),
            ("entries-read", group.entries_read.into()),
            ("lag", group.lag(stream).into()),
        ])
    })))
}

pub(super) fn consumers(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    let group = existing(ctx, key)?.groups().get(name).ok_or_else(|| no_such_group(key, name))?;
    let since = |time: u64| Reply::from(ctx.now().saturating_sub(time));
    Ok(Reply::array(group.consumers().iter().map(|(name, consumer)| {
        Reply::fields(vec![
            ("name", name.into()),
            ("pending", consumer.pending.len().into()),
            ("idle", since(consumer.seen_at)),
            ("inactive", consumer.active_at.map_or(Reply::Integer(-1), since)),
        ])
    })))
}

//! XGROUP.

use super::super::prelude::*;
use crate::engine::values::stream::{ConsumerGroup, Stream, StreamId};

const KEY_REQUIRED: CommandError = CommandError::new(
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM \
     option to create an empty stream automatically.",
);

pub(super) fn no_such_group(key: &Bytes, group: &Bytes) -> CommandError {
    CommandError::quoting("NOGROUP No such consumer group '{}' for key name '{}'", &[group, key])
}

fn existing<'a>(ctx: &'a mut Context, key: &Bytes) -> Result<&'a mut Stream> {
    ctx.get_mut::<Stream>(key)?.ok_or(KEY_REQUIRED)
}

fn report(ctx: &mut Context, event: &str, key: &Bytes) {
    ctx.changed_quietly(key, 1);
    ctx.notify(Class::Stream, event, key);
}

/// Acts on a group as one of its consumers, which comes into being on first use.
pub(super) fn as_consumer(
    ctx: &mut Context,
    key: &Bytes,
    group: &Bytes,
    consumer: &Bytes,
    act: &mut dyn FnMut(&Stream, &mut ConsumerGroup) -> Vec<Reply>,
) -> Result<Vec<Reply>> {
    // Redis lets these commands through when memory is full, but each can add to the data.
    ctx.reserve(consumer.len() as u64)?;
    let now = ctx.now();
    let acted =
        existing(ctx, key)?.with_group(group, |stream, group| (group.see(consumer, now), act(stream, group)));
    let (is_new, replies) = acted.ok_or_else(|| no_such_group(key, group))?;
    if is_new {
        report(ctx, "xgroup-createconsumer", key);
    }
    Ok(replies)
}

/// What follows the ID of CREATE and SETID: whether to make the stream, and ENTRIESREAD.
fn parse_options(ctx: &Context, mut args: Args, creating: bool) -> Result<(bool, Option<i64>)> {
    let (mut make_stream, mut entries_read) = (false, None);
    while !args.is_empty() {
        if creating && args.eat("mkstream") {
            make_stream = true;
        } else if args.eat_with("entriesread", 1) {
            entries_read = match args.integer()? {
                ..-1 => return Err("ERR value for ENTRIESREAD must be positive or -1".into()),
                read => Some(read).filter(|&read| read >= 0),
            };
        } else {
            return Err(ctx.bad_subcommand());
        }
    }
    Ok((make_stream, entries_read))
}

fn move_group(group: &mut ConsumerGroup, stream: &Stream, id: Option<StreamId>, entries_read: Option<i64>) {
    group.last_id = id.unwrap_or(stream.last_id);
    group.entries_read = entries_read.map(|read| read.min(stream.entries_added));
}

pub(super) fn create(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, id) = (args.next()?, args.next()?, args.next()?);
    let (make_stream, entries_read) = parse_options(ctx, args, true)?;
    if ctx.get::<Stream>(key)?.is_none() && !make_stream {
        return Err(KEY_REQUIRED);
    }
    if args.len() > 3 {
        return Err(ctx.bad_subcommand());
    }
    let id = (!id.is("$")).then(|| StreamId::parse(id)).transpose()?;
    if ctx.entry(key).is_none() {
        ctx.insert(key, Stream::new(&ctx.settings()).into(), None);
        ctx.engine.key_changed(ctx.db, key);
    }
    let stream = existing(ctx, key)?;
    if stream.groups().get(name).is_some() {
        return Err("BUSYGROUP Consumer Group name already exists".into());
    }
    let mut group = ConsumerGroup::default();
    move_group(&mut group, stream, id, entries_read);
    stream.put_group(name, group);
    report(ctx, "xgroup-create", key);
    Ok(Reply::ok())
}

pub(super) fn setid(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, id) = (args.next()?, args.next()?, args.next()?);
    let (_, entries_read) = parse_options(ctx, args, false)?;
    existing(ctx, key)?.groups().get(name).ok_or_else(|| no_such_group(key, name))?;
    if args.len() > 2 {
        return Err(ctx.bad_subcommand());
    }
    let id = (!id.is("$")).then(|| StreamId::parse_bound(id, 0)).transpose()?;
    existing(ctx, key)?.with_group(name, |stream, group| move_group(group, stream, id, entries_read));
    report(ctx, "xgroup-setid", key);
    Ok(Reply::ok())
}

pub(super) fn destroy(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    let existed = existing(ctx, key)?.take_group(name).is_some();
    if existed {
        report(ctx, "xgroup-destroy", key);
        // Its blocked readers must learn that it is gone.
        ctx.engine.waiters.mark_ready(ctx.db, key);
    }
    Ok(existed.into())
}

pub(super) fn createconsumer(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, consumer) = (args.next()?, args.next()?, args.next()?);
    let group = existing(ctx, key)?.groups().get(name).ok_or_else(|| no_such_group(key, name))?;
    let is_new = group.consumers().get(consumer).is_none();
    if is_new {
        as_consumer(ctx, key, name, consumer, &mut |_, _| Vec::new())?;
    }
    Ok(is_new.into())
}

pub(super) fn delconsumer(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, consumer) = (args.next()?, args.next()?, args.next()?);
    let removed = existing(ctx, key)?.with_group(name, |_, group| group.remove_consumer(consumer));
    let pending = removed.ok_or_else(|| no_such_group(key, name))?;
    if pending.is_some() {
        report(ctx, "xgroup-delconsumer", key);
    }
    Ok(pending.unwrap_or(0).into())
}

//! Taking members from either end.

use super::super::prelude::*;
use super::members_reply;
use crate::engine::values::SortedSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Min,
    Max,
}

/// Takes up to `count` members, and gives them with their scores, flat or in pairs.
fn take(ctx: &mut Context, key: &Bytes, end: End, count: usize, in_pairs: bool) -> Result<Reply> {
    let mut taken = Vec::new();
    if let Some(set) = ctx.get_mut::<SortedSet>(key)? {
        let ranks = (0..set.len()).rev().map(|last| if end == End::Min { 0 } else { last });
        taken.extend(ranks.take(count).filter_map(|rank| set.remove_at(rank)));
    }
    ctx.changed_if_any(
        Class::SortedSet,
        if end == End::Min { "zpopmin" } else { "zpopmax" },
        key,
        taken.len(),
    );
    Ok(members_reply(&mut taken.iter().map(|(member, score)| (member, *score)), true, in_pairs))
}

pub(super) fn now(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let key = args.next()?;
    match args.len() {
        0 => take(ctx, key, end, 1, false),
        1 => take(ctx, key, end, to_size(args.at_least(0, NOT_POSITIVE)?), ctx.resp3()),
        _ => Err(SYNTAX),
    }
}

fn first_with_members<'a>(ctx: &Context, keys: &'a [Bytes]) -> Result<Option<&'a Bytes>> {
    keys.iter().find_map(|key| ctx.get::<SortedSet>(key).map(|set| set.map(|_| key)).transpose()).transpose()
}

pub(super) fn or_wait(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let deadline = ctx.deadline_in_seconds(args.take_last()?)?;
    let Some(key) = first_with_members(ctx, args.rest())? else {
        return ctx.block(args.rest(), Awaited::SortedSet, deadline);
    };
    let mut reply = take(ctx, key, end, 1, false)?;
    if let Reply::Array(items) = &mut reply {
        items.insert(0, key.into());
    }
    Ok(reply)
}

pub(super) fn from_first(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let timeout = ctx.command.blocks().then(|| args.next()).transpose()?;
    let count = to_size(args.at_least(1, "ERR numkeys should be greater than 0")?);
    let (keys, end) =
        (args.take(count)?, args.choose(&[("min", End::Min), ("max", End::Max)]).ok_or(SYNTAX)?);
    let count =
        if args.eat_with("count", 1) { args.at_least(1, "ERR count should be greater than 0")? } else { 1 };
    args.finish()?;
    let deadline = timeout.map(|timeout| ctx.deadline_in_seconds(timeout)).transpose()?;
    match (first_with_members(ctx, keys)?, deadline) {
        (Some(key), _) => Ok(Reply::pair(key, take(ctx, key, end, to_size(count), true)?)),
        (None, Some(deadline)) => ctx.block(keys, Awaited::SortedSet, deadline),
        (None, None) => Ok(Reply::NilArray),
    }
}

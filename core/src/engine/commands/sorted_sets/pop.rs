//! Taking members from either end.

use super::super::multi_pop::{first_holding, multi_pop};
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

pub(super) fn or_wait(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let deadline = ctx.deadline_in_seconds(args.take_last()?)?;
    let Some(key) = first_holding::<SortedSet>(ctx, args.rest())? else {
        return ctx.block(args.rest(), Awaited::SortedSet, deadline);
    };
    let mut reply = take(ctx, key, end, 1, false)?;
    if let Reply::Array(items) = &mut reply {
        items.insert(0, key.into());
    }
    Ok(reply)
}

pub(super) fn from_first(ctx: &mut Context, args: Args) -> Result<Reply> {
    let ends = [("min", End::Min), ("max", End::Max)];
    multi_pop::<SortedSet, _>(ctx, args, Awaited::SortedSet, &ends, |ctx, key, end, count| {
        take(ctx, key, end, count, true)
    })
}

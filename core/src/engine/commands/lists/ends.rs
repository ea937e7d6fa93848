//! Pushing, popping and moving at the ends of a list.

use super::super::multi_pop::{first_holding, multi_pop};
use super::super::prelude::*;
use super::edit;
use crate::engine::values::List;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Left,
    Right,
}

const ENDS: &[(&str, End)] = &[("left", End::Left), ("right", End::Right)];

impl End {
    fn pick<T>(self, left: T, right: T) -> T {
        if self == Self::Left { left } else { right }
    }

    fn remove(self, list: &mut List) -> Option<Bytes> {
        list.remove(self.pick(0, list.len().checked_sub(1)?))
    }

    fn report_pop(self, ctx: &mut Context, key: &Bytes, count: usize) {
        ctx.changed_if_any(Class::List, self.pick("lpop", "rpop"), key, count);
    }
}

/// Gives the new length.
fn add(ctx: &mut Context, key: &Bytes, end: End, elements: &[Bytes]) -> Result<usize> {
    let settings = ctx.settings();
    let list = ctx.get_or_create::<List>(key)?;
    elements.iter().for_each(|element| list.insert(end.pick(0, list.len()), element.clone()));
    list.choose_encoding(&settings);
    let len = list.len();
    ctx.changed(Class::List, end.pick("lpush", "rpush"), key, elements.len());
    Ok(len)
}

pub(super) fn push(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    add(ctx, args.next()?, end, args.rest()).map(Reply::from)
}

pub(super) fn push_if_exists(ctx: &mut Context, args: Args, end: End) -> Result<Reply> {
    if ctx.entry(&args.rest()[0]).is_some() { push(ctx, args, end) } else { Ok(Reply::Integer(0)) }
}

fn take_one(ctx: &mut Context, key: &Bytes, end: End) -> Result<Option<Bytes>> {
    let element = edit(ctx, key, |list| end.remove(list))?.flatten();
    end.report_pop(ctx, key, element.iter().len());
    Ok(element)
}

fn take_many(ctx: &mut Context, key: &Bytes, end: End, count: usize) -> Result<Reply> {
    let taken =
        edit(ctx, key, |list| std::iter::from_fn(|| end.remove(list)).take(count).collect::<Vec<_>>())?;
    end.report_pop(ctx, key, taken.as_ref().map_or(0, Vec::len));
    Ok(taken.map_or(Reply::NilArray, Reply::array))
}

pub(super) fn pop(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let key = args.next()?;
    match args.len() {
        0 => take_one(ctx, key, end).map(Reply::from),
        1 => take_many(ctx, key, end, to_size(args.at_least(0, NOT_POSITIVE)?)),
        _ => Err(CommandError::arity(ctx.command.name)),
    }
}

pub(super) fn pop_or_wait(ctx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let deadline = ctx.deadline_in_seconds(args.take_last()?)?;
    match first_holding::<List>(ctx, args.rest())? {
        Some(key) => Ok(Reply::pair(key, take_one(ctx, key, end)?)),
        None => ctx.block(args.rest(), Awaited::List, deadline),
    }
}

pub(super) fn pop_from_first(ctx: &mut Context, args: Args) -> Result<Reply> {
    multi_pop::<List, _>(ctx, args, Awaited::List, ENDS, take_many)
}

/// `fixed` has the ends to take from and to add to, where the command's name gives them.
pub(super) fn transfer(ctx: &mut Context, mut args: Args, fixed: Option<(End, End)>) -> Result<Reply> {
    let (source, destination) = (args.next()?, args.next()?);
    let (from, to) = fixed.or_else(|| args.choose(ENDS).zip(args.choose(ENDS))).ok_or(SYNTAX)?;
    let wait = args.optional().map(|timeout| ctx.deadline_in_seconds(timeout)).transpose()?;
    if ctx.get::<List>(source)?.is_none() {
        return match wait {
            Some(deadline) if ctx.may_block() => {
                ctx.block(std::slice::from_ref(source), Awaited::List, deadline)
            }
            _ => Ok(Reply::Nil),
        };
    }
    ctx.get::<List>(destination)?;
    // The pop is reported after the push, so a list that moves onto itself is never deleted.
    let element = edit(ctx, source, |list| from.remove(list))?.flatten();
    add(ctx, destination, to, element.as_slice())?;
    ctx.changed(Class::List, from.pick("lpop", "rpop"), source, 0);
    Ok(element.into())
}

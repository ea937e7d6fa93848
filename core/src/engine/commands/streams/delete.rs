//! Deleting entries by ID.

use super::super::prelude::*;
use super::{parse_ids, parse_references};
use crate::engine::values::stream::{References, Stream, StreamId};

/// What XDELEX and XACKDEL answer for each ID.
const NOT_FOUND: i64 = -1;
const DELETED: i64 = 1;
const STILL_NEEDED: i64 = 2;

pub(super) fn xdel(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let Some(stream) = ctx.get_mut::<Stream>(key)? else { return Ok(Reply::Integer(0)) };
    let deleted = parse_ids(args.rest())?.into_iter().filter(|&id| stream.delete(id)).count();
    Ok(ctx.changed_if_any(Class::Stream, "xdel", key, deleted))
}

fn parse_options<'a>(mut args: Args<'a>) -> Result<(References, &'a [Bytes])> {
    let (mut references, mut ids) = (None, None);
    while !args.is_empty() {
        if args.eat_with("ids", 1) {
            let count = to_size(args.at_least(1, "ERR Number of IDs must be a positive integer")?);
            ids = Some(
                args.take(count)
                    .map_err(|_| "ERR The `numids` parameter must match the number of arguments")?,
            );
        } else if !parse_references(&mut args, &mut references) {
            return Err(SYNTAX);
        }
    }
    Ok((references.unwrap_or_default(), ids.ok_or("ERR IDS option is required")?))
}

/// XACKDEL, which names a group, and XDELEX.
pub(super) fn delete(ctx: &mut Context, mut args: Args, acknowledges: bool) -> Result<Reply> {
    let (key, group) = (args.next()?, if acknowledges { args.optional() } else { None });
    let stream = ctx.get_mut::<Stream>(key)?;
    let (references, ids) = parse_options(args)?;
    let Some(stream) = stream.filter(|stream| group.is_none_or(|name| stream.groups().get(name).is_some()))
    else {
        return Ok(Reply::array(ids.iter().map(|_| NOT_FOUND)));
    };
    let (len_before, work) = (stream.len(), ids.len().saturating_mul(stream.groups().len()));
    let answer = |id: StreamId| {
        if group.is_some_and(|name| stream.with_group(name, |_, group| group.acknowledge(id)) != Some(true)) {
            NOT_FOUND
        } else if !stream.release(id, references) {
            STILL_NEEDED
        } else if stream.delete(id) || acknowledges {
            DELETED
        } else {
            NOT_FOUND
        }
    };
    let answers: Vec<i64> = parse_ids(ids)?.into_iter().map(answer).collect();
    let deleted = len_before - stream.len();
    ctx.charge(work.saturating_mul(8));
    let acknowledged = answers.iter().filter(|&&answer| acknowledges && answer != NOT_FOUND).count();
    // DELREF can change a group even where it finds no entry.
    ctx.changed_quietly(key, acknowledged.max((references == References::Delete).into()));
    ctx.changed_if_any(Class::Stream, "xdel", key, deleted);
    Ok(Reply::array(answers))
}

//! What lists and sorted sets share when they pop from the first of several keys.

use super::prelude::*;
use crate::engine::values::Typed;

/// The first key that holds a `T`. A key of another type before it is an error.
pub(super) fn first_holding<'a, T: Typed>(ctx: &Context, keys: &'a [Bytes]) -> Result<Option<&'a Bytes>> {
    keys.iter().find_map(|key| ctx.get::<T>(key).map(|value| value.map(|_| key)).transpose()).transpose()
}

/// LMPOP, ZMPOP and their blocking forms. `ends` names the two ends, and `take` pops from one of them.
pub(super) fn multi_pop<T: Typed, End: Copy>(
    ctx: &mut Context,
    mut args: Args,
    awaited: Awaited,
    ends: &[(&str, End)],
    take: fn(&mut Context, &Bytes, End, usize) -> Result<Reply>,
) -> Result<Reply> {
    let timeout = ctx.command.blocks().then(|| args.next()).transpose()?;
    let key_count = to_size(args.at_least(1, "ERR numkeys should be greater than 0")?);
    let (keys, end) = (args.take(key_count)?, args.choose(ends).ok_or(SYNTAX)?);
    let count =
        if args.eat_with("count", 1) { args.at_least(1, "ERR count should be greater than 0")? } else { 1 };
    args.finish()?;
    let deadline = timeout.map(|timeout| ctx.deadline_in_seconds(timeout)).transpose()?;
    match (first_holding::<T>(ctx, keys)?, deadline) {
        (Some(key), _) => Ok(Reply::pair(key, take(ctx, key, end, to_size(count))?)),
        (None, Some(deadline)) => ctx.block(keys, awaited, deadline),
        (None, None) => Ok(Reply::NilArray),
    }
}

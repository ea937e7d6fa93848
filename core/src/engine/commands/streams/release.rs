//! XNACK: giving pending entries back.

use super::super::prelude::*;
use super::claim::find_group;
use super::parse_ids;
use crate::engine::values::stream::{Pending, Stream};

/// From an entry's count of deliveries to its new one.
type Recount = fn(i64) -> i64;

const MODES: [(&str, Recount); 3] = [
    ("silent", |deliveries| deliveries.max(1) - 1),
    ("fail", |deliveries| deliveries),
    ("fatal", |_| i64::MAX),
];

pub(super) fn xnack(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.next()?, args.next()?);
    find_group(ctx, key, name)?;
    let recount = args.choose(&MODES).ok_or("ERR mode must be SILENT, FAIL, or FATAL")?;
    let (mut ids, mut given_count, mut force) = (None, None, false);
    while !args.is_empty() {
        if args.eat_with("ids", 1) {
            let count = args.integer().ok().filter(|count| (1..=i32::MAX.into()).contains(count));
            let count = to_size(count.ok_or("ERR numids must be a positive integer")?);
            ids = Some(args.take(count).map_err(|_| "ERR number of IDs doesn't match numids")?);
        } else if args.eat_with("retrycount", 1) {
            let count = Some(args.integer()?).filter(|&count| count >= 0);
            given_count = Some(count.ok_or("ERR Invalid RETRYCOUNT value, must be >= 0")?);
        } else if args.eat("force") {
            force = true;
        } else {
            return Err(CommandError::quoting("ERR Unrecognized XNACK option '{}'", &[args.next()?]));
        }
    }
    let mut ids = parse_ids(ids.ok_or("ERR syntax error, expected IDS keyword")?)?;
    ctx.get_mut::<Stream>(key)?.ok_or(NO_SUCH_KEY)?.with_group(name, |stream, group| {
        ids.retain(|id| group.pending().get(id).is_some() || (force && stream.entries().get(id).is_some()));
        for &id in &ids {
            let so_far = group.pending().get(&id).map_or(0, |pending| pending.deliveries);
            group.put(id, Pending::released(given_count.unwrap_or(recount(so_far))));
        }
    });
    ctx.changed_quietly(key, ids.len());
    Ok(ids.len().into())
}

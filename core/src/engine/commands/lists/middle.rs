//! Reading and changing a list anywhere along it.

use super::super::prelude::*;
use super::edit;
use crate::engine::values::List;

const WORK_PER_VISIT: usize = 4;
const WORK_PER_REMOVAL: usize = 32;

/// Where an index points, if inside the list. Negative ones count from the end.
fn position(list: &List, index: i64) -> Option<usize> {
    let index = if index < 0 { index + list.len() as i64 } else { index };
    (0..list.len() as i64).contains(&index).then_some(index as usize)
}

/// A search for copies of an element.
struct Search<'a> {
    element: &'a Bytes,
    from_end: bool,
    /// How many elements to look at, and how many matches to stop at.
    most_visits: usize,
    most_matches: usize,
}

impl Search<'_> {
    /// The positions in the order found, or `None` if there is no list.
    fn run(&self, ctx: &mut Context, key: &Bytes) -> Result<Option<Vec<usize>>> {
        let Some(list) = ctx.get::<List>(key)? else { return Ok(None) };
        let (found, visits) = {
            let mut forward = list.iter().enumerate();
            let order: &mut dyn Iterator<Item = _> =
                if self.from_end { &mut forward.by_ref().rev() } else { &mut forward };
            let matches = order.take(self.most_visits).filter(|(_, element)| *element == self.element);
            (matches.map(|(at, _)| at).take(self.most_matches).collect(), list.len() - forward.len())
        };
        ctx.charge(visits * WORK_PER_VISIT);
        Ok(Some(found))
    }
}

fn size_or_all(count: i64) -> usize {
    if count == 0 { usize::MAX } else { to_size(count) }
}

pub(super) fn lrange(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, start, stop) = (args.next()?, args.integer()?, args.integer()?);
    let list = ctx.get::<List>(key)?;
    Ok(list
        .map_or(Reply::Array(Vec::new()), |list| Reply::array(list.at(index_range(start, stop, list.len())))))
}

pub(super) fn lindex(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(list) = ctx.get::<List>(args.next()?)? else { return Ok(Reply::Nil) };
    Ok(position(list, args.integer()?).and_then(|at| list.get(at)).into())
}

/// Before it looks for the place, Redis chooses the encoding as if the list had one more element.
fn expect(ctx: &mut Context, key: &Bytes, element: &Bytes) -> Result<()> {
    let settings = ctx.settings();
    if let Some(list) = ctx.get_mut::<List>(key)? {
        list.insert(0, element.clone());
        list.choose_encoding(&settings);
        list.remove(0);
    }
    Ok(())
}

pub(super) fn lset(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let list = ctx.get(key)?.ok_or(NO_SUCH_KEY)?;
    // Redis keeps only the low 32 bits of this index.
    let (at, element) = (position(list, (args.integer()? as i32).into()), args.next()?);
    expect(ctx, key, element)?;
    let at = at.ok_or("ERR index out of range")?;
    edit(ctx, key, |list| {
        list.insert(at, element.clone());
        list.remove(at + 1)
    })?;
    ctx.changed(Class::List, "lset", key, 1);
    Ok(Reply::ok())
}

pub(super) fn linsert(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset) = (args.next()?, args.choose(&[("before", 0), ("after", 1)]).ok_or(SYNTAX)?);
    let (pivot, element) = (args.next()?, args.next()?);
    expect(ctx, key, element)?;
    let search = Search { element: pivot, from_end: false, most_visits: usize::MAX, most_matches: 1 };
    let Some(found) = search.run(ctx, key)? else { return Ok(Reply::Integer(0)) };
    let Some(at) = found.first() else { return Ok(Reply::Integer(-1)) };
    let len = edit(ctx, key, |list| {
        list.insert(at + offset, element.clone());
        list.len()
    })?;
    ctx.changed(Class::List, "linsert", key, 1);
    Ok(len.into())
}

pub(super) fn lpos(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, element) = (args.next()?, args.next()?);
    let (mut rank, mut count, mut most_visits) = (1, None, usize::MAX);
    while !args.is_empty() {
        if args.eat_with("rank", 1) {
            rank = args.integer_between(-i64::MAX, i64::MAX)?;
            if rank == 0 {
                return Err(
                    "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or \
                            use negative to start from the end of the list"
                        .into(),
                );
            }
        } else if args.eat_with("count", 1) {
            count = Some(size_or_all(args.at_least(0, "ERR COUNT can't be negative")?));
        } else if args.eat_with("maxlen", 1) {
            most_visits = size_or_all(args.at_least(0, "ERR MAXLEN can't be negative")?);
        } else {
            return Err(SYNTAX);
        }
    }
    let skipped = to_size(rank.abs() - 1);
    let most_matches = skipped.saturating_add(count.unwrap_or(1));
    let found = Search { element, from_end: rank < 0, most_visits, most_matches }.run(ctx, key)?;
    let mut found = found.into_iter().flatten().skip(skipped);
    Ok(if count.is_some() { Reply::array(found) } else { found.next().into() })
}

pub(super) fn lrem(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, count, element) = (args.next()?, args.integer_between(-i64::MAX, i64::MAX)?, args.next()?);
    let search = Search {
        element,
        from_end: count < 0,
        most_visits: usize::MAX,
        most_matches: size_or_all(count.abs()),
    };
    let mut found = search.run(ctx, key)?.unwrap_or_default();
    if !search.from_end {
        // Removing from the back leaves the other positions true.
        found.reverse();
    }
    edit(ctx, key, |list| found.iter().for_each(|&at| _ = list.remove(at)))?;
    ctx.charge(found.len() * WORK_PER_REMOVAL);
    Ok(ctx.changed_if_any(Class::List, "lrem", key, found.len()))
}

pub(super) fn ltrim(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, start, stop) = (args.next()?, args.integer()?, args.integer()?);
    let removed = edit(ctx, key, |list| {
        let (len, kept) = (list.len(), index_range(start, stop, list.len()));
        (0..kept.start).chain(kept.end..len).rev().filter_map(|at| list.remove(at)).count()
    })?;
    if let Some(removed) = removed {
        ctx.charge(removed * WORK_PER_REMOVAL);
        ctx.changed(Class::List, "ltrim", key, removed);
    }
    Ok(Reply::ok())
}

//! Sets.

use super::prelude::*;
use super::sample::{Sample, distinct_positions};
use crate::engine::number::parse_integer;
use crate::engine::values::Set;

const GROUP: Group = Group::Set;
const STORE: u32 = WRITE | DENYOOM;
/// Looking a member up in one set, or adding it to the result.
const WORK_PER_VISIT: u64 = 16;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("sadd", -3, STORE | FAST, Sees::Keys, |ctx, mut args| add(ctx, args.next()?, args.rest())).key().syntax("key member [member ...]")
        .about("Add members, and count those that are new.", "添加成员，返回新增的数量。"),
    GROUP.command("srem", -3, WRITE | FAST, Sees::Keys, |ctx, mut args| remove(ctx, "srem", args.next()?, args.rest())).key()
        .syntax("key member [member ...]")
        .about("Remove members, and count those that were there.", "移除成员，返回实际移除的数量。"),
    GROUP.command("smove", 4, WRITE | FAST, Sees::Keys, smove).keys(1, 2, 1).syntax("source destination member")
        .about("Move a member to another set.", "把成员移到另一个集合。"),
    GROUP.command("spop", -2, WRITE | FAST, Sees::Spelling, spop).key().syntax("key [count]")
        .about("Take members at random.", "随机取出成员。"),
    GROUP.command("srandmember", -2, READONLY, Sees::Spelling, srandmember).key().syntax("key [count]")
        .about("Pick members at random, and leave them in.", "随机选取成员，但不移除。"),
    GROUP.command("scard", 2, READONLY | FAST, Sees::Keys, |ctx, mut args| Ok(set_at(ctx, args.next()?)?.len().into())).key().syntax("key")
        .about("Count the members.", "统计成员的数量。"),
    GROUP.command("smembers", 2, READONLY, Sees::Spelling, |ctx, mut args| Ok(set_reply(&set_at(ctx, args.next()?)?))).key().syntax("key")
        .about("Give every member.", "返回所有成员。"),
    GROUP.command("sismember", 3, READONLY | FAST, Sees::Keys, |ctx, mut args| Ok(set_at(ctx, args.next()?)?.contains(args.next()?).into())).key()
        .syntax("key member")
        .about("Say whether something is a member.", "判断某个值是否是集合的成员。"),
    GROUP.command("smismember", -3, READONLY | FAST, Sees::Keys, smismember).key().syntax("key member [member ...]")
        .about("Say of several things whether each is a member.", "逐个判断多个值是否是集合的成员。"),

    GROUP.command("sunion", -2, READONLY, Sees::Spelling, |ctx, args| read(ctx, args, union)).keys(1, -1, 1).syntax("key [key ...]")
        .about("Give the members that are in any of the sets.", "返回并集。"),
    GROUP.command("sinter", -2, READONLY, Sees::Spelling, |ctx, args| read(ctx, args, intersection)).keys(1, -1, 1).syntax("key [key ...]")
        .about("Give the members that are in all the sets.", "返回交集。"),
    GROUP.command("sdiff", -2, READONLY, Sees::Spelling, |ctx, args| read(ctx, args, difference)).keys(1, -1, 1).syntax("key [key ...]")
        .about("Give the members that are only in the first set.", "返回差集：只在第一个集合里的成员。"),
    GROUP.command("sunionstore", -3, STORE, Sees::Keys, |ctx, args| store(ctx, args, union)).keys(1, -1, 1).syntax("destination key [key ...]")
        .about("Store the members that are in any of the sets.", "保存并集。"),
    GROUP.command("sinterstore", -3, STORE, Sees::Keys, |ctx, args| store(ctx, args, intersection)).keys(1, -1, 1).syntax("destination key [key ...]")
        .about("Store the members that are in all the sets.", "保存交集。"),
    GROUP.command("sdiffstore", -3, STORE, Sees::Keys, |ctx, args| store(ctx, args, difference)).keys(1, -1, 1).syntax("destination key [key ...]")
        .about("Store the members that are only in the first set.", "保存差集。"),
    GROUP.command("sintercard", -3, READONLY, Sees::Keys, sintercard).movable_keys(Keys::Counted(1)).syntax("numkeys key [key ...] [LIMIT limit]")
        .about("Count the members that are in all the sets.", "统计交集的大小。"),
];

/// A missing key counts as an empty set.
fn set_at(ctx: &Context, key: &Bytes) -> Result<Set> {
    Ok(ctx.get(key)?.cloned().unwrap_or_default())
}

fn set_reply(set: &Set) -> Reply {
    Reply::Set(set.iter().map(Reply::from).collect())
}

fn add(ctx: &mut Context, key: &Bytes, members: &[Bytes]) -> Result<Reply> {
    let settings = ctx.settings();
    let set = ctx.get_or_create::<Set>(key)?;
    match set.len() {
        0 => *set = Set::suited_to(&members[0], members.len(), &settings),
        _ => set.expect(members.len(), &settings),
    }
    let added = members.iter().filter(|member| set.insert(member, &settings)).count();
    Ok(ctx.changed_if_any(Class::Set, "sadd", key, added))
}

fn remove(ctx: &mut Context, event: &str, key: &Bytes, members: &[Bytes]) -> Result<Reply> {
    let removed =
        ctx.get_mut::<Set>(key)?.map_or(0, |set| members.iter().filter(|member| set.remove(member)).count());
    Ok(ctx.changed_if_any(Class::Set, event, key, removed))
}

fn smove(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (source, destination, member) = (args.next()?, args.next()?, args.rest());
    let Some(set) = ctx.get::<Set>(source)? else { return Ok(false.into()) };
    let is_member = set.contains(&member[0]);
    ctx.get::<Set>(destination)?;
    if is_member && source != destination {
        remove(ctx, "srem", source, member)?;
        add(ctx, destination, member)?;
    }
    Ok(is_member.into())
}

fn spop(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let count = match args.len() {
        0 => None,
        1 => Some(to_size(args.at_least(0, NOT_POSITIVE)?)),
        _ => return Err(SYNTAX),
    };
    let set = set_at(ctx, key)?;
    let positions = distinct_positions(&mut ctx.engine.random, count.unwrap_or(1), set.len());
    let taken: Vec<Bytes> =
        positions.into_iter().filter_map(|at| Some(set.members().nth(at)?.0.clone())).collect();
    // While this copy lives, each removal would copy a path.
    drop(set);
    ctx.charge(taken.len() * WORK_PER_VISIT as usize);
    remove(ctx, "spop", key, &taken)?;
    Ok(if count.is_some() {
        Reply::Set(taken.iter().map(Reply::from).collect())
    } else {
        taken.first().into()
    })
}

fn srandmember(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let sample = Sample::parse(args, None)?;
    let set = set_at(ctx, key)?;
    sample.reply(ctx, set.len(), &|at| set.members().nth(at).map(|(member, ())| (member.clone(), Reply::Nil)))
}

fn smismember(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = set_at(ctx, args.next()?)?;
    Ok(Reply::array(args.rest().iter().map(|member| set.contains(member))))
}

/// Takes at least one set.
type Operation = fn(&mut Context, &[Set]) -> Result<Set>;

fn sets_at(ctx: &Context, keys: &[Bytes]) -> Result<Vec<Set>> {
    keys.iter().map(|key| set_at(ctx, key)).collect()
}

fn read(ctx: &mut Context, args: Args, operation: Operation) -> Result<Reply> {
    let sets = sets_at(ctx, args.rest())?;
    Ok(set_reply(&operation(ctx, &sets)?))
}

fn store(ctx: &mut Context, mut args: Args, operation: Operation) -> Result<Reply> {
    let destination = args.next()?;
    let sets = sets_at(ctx, args.rest())?;
    let result = operation(ctx, &sets)?;
    let len = result.len();
    ctx.store(Class::Set, ctx.command.name, destination, result.into())?;
    Ok(len.into())
}

fn filled(ctx: &Context, mut set: Set, members: &mut dyn Iterator<Item = &Bytes>) -> Set {
    let settings = ctx.settings();
    members.for_each(|member| _ = set.insert(member, &settings));
    set
}

fn total_len(sets: &[Set]) -> u64 {
    sets.iter().map(|set| set.len() as u64).sum()
}

fn union(ctx: &mut Context, sets: &[Set]) -> Result<Set> {
    ctx.charge_ahead(total_len(sets) * WORK_PER_VISIT)?;
    Ok(filled(ctx, Set::default(), &mut sets.iter().flat_map(Set::iter)))
}

/// In the order of the smallest set.
fn common_members<'a>(ctx: &mut Context, sets: &'a [Set], limit: usize) -> Result<Vec<&'a Bytes>> {
    let smallest = sets.iter().min_by_key(|set| set.len()).ok_or(SYNTAX)?;
    ctx.charge_ahead(smallest.len() as u64 * sets.len() as u64 * WORK_PER_VISIT)?;
    Ok(smallest.iter().filter(|member| sets.iter().all(|set| set.contains(member))).take(limit).collect())
}

fn intersection(ctx: &mut Context, sets: &[Set]) -> Result<Set> {
    let members = common_members(ctx, sets, usize::MAX)?;
    // A stored result of integers is sorted into an intset. Any other keeps the order it was found in.
    let is_intset = ctx.command.writes() && members.iter().all(|member| parse_integer(member).is_some());
    let empty = if is_intset { Set::default() } else { Set::listpack() };
    Ok(filled(ctx, empty, &mut members.into_iter()))
}

/// Redis either filters the first set or copies it and removes the rest, whichever looks cheaper. The
/// choice shows in the result's encoding and order.
fn difference(ctx: &mut Context, sets: &[Set]) -> Result<Set> {
    let (first, others) = (&sets[0], &sets[1..]);
    let others: Vec<&Set> = others.iter().filter(|set| set.len() > 0).collect();
    let lookups = first.len() as u64 * (others.len() as u64 + 1);
    if lookups / 2 <= total_len(sets) {
        ctx.charge_ahead(lookups * WORK_PER_VISIT)?;
        let mut members = first.iter().filter(|member| !others.iter().any(|set| set.contains(member)));
        return Ok(filled(ctx, Set::default(), &mut members));
    }
    ctx.charge_ahead(total_len(sets) * WORK_PER_VISIT)?;
    let mut result = filled(ctx, Set::default(), &mut first.iter());
    others.into_iter().flat_map(Set::iter).for_each(|member| _ = result.remove(member));
    Ok(result)
}

fn sintercard(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = to_size(args.at_least(1, "ERR numkeys should be greater than 0")?);
    let keys = args.take(count).map_err(|_| "ERR Number of keys can't be greater than number of args")?;
    let mut limit = 0;
    while args.eat_with("limit", 1) {
        limit = to_size(args.at_least(0, "ERR LIMIT can't be negative")?);
    }
    args.finish()?;
    let sets = sets_at(ctx, keys)?;
    Ok(common_members(ctx, &sets, if limit == 0 { usize::MAX } else { limit })?.len().into())
}

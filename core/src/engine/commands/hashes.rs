//! Hashes.

use super::prelude::*;
use super::sample::Sample;
use crate::engine::number::{LongDouble, parse_integer};
use crate::engine::values::Hash;

const GROUP: Group = Group::Hash;
const READ: u32 = READONLY | FAST;
const GROW: u32 = WRITE | DENYOOM | FAST;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("hset", -4, GROW, Sees::Keys, |ctx, args| Ok(set(ctx, args)?.into())).key().syntax("key field value [field value ...]")
        .about("Set fields, and count those that are new.", "设置字段，返回新增字段的数量。"),
    GROUP.command("hmset", -4, GROW, Sees::Keys, |ctx, args| set(ctx, args).map(|_| Reply::ok())).key().syntax("key field value [field value ...]")
        .about("Set fields. An older form of HSET.", "设置多个字段，是 HSET 的旧写法。"),
    GROUP.command("hsetnx", 4, GROW, Sees::Keys, hsetnx).key().syntax("key field value")
        .about("Set a field unless it exists.", "仅当字段不存在时设置它。"),
    GROUP.command("hincrby", 4, GROW, Sees::Keys, hincrby).key().syntax("key field increment")
        .about("Add an integer to a field.", "给字段的值加上一个整数。"),
    GROUP.command("hincrbyfloat", 4, GROW, Sees::Keys, hincrbyfloat).key().syntax("key field increment")
        .about("Add a number that may have decimals to a field.", "给字段的值加上一个浮点数。"),
    GROUP.command("hdel", -3, WRITE | FAST, Sees::Keys, hdel).key().syntax("key field [field ...]")
        .about("Remove fields, and count those that were there.", "删除字段，返回实际删除的数量。"),
    GROUP.command("hget", 3, READ, Sees::Keys, |ctx, args| Ok(value(ctx, args)?.into())).key().syntax("key field")
        .about("Give a field's value.", "返回字段的值。"),
    GROUP.command("hmget", -3, READ, Sees::Keys, hmget).key().syntax("key field [field ...]")
        .about("Give several fields' values.", "返回多个字段的值。"),
    GROUP.command("hexists", 3, READ, Sees::Keys, |ctx, args| Ok(value(ctx, args)?.is_some().into())).key().syntax("key field")
        .about("Say whether a field exists.", "判断字段是否存在。"),
    GROUP.command("hstrlen", 3, READ, Sees::Keys, |ctx, args| Ok(value(ctx, args)?.map_or(0, |value| value.len()).into())).key().syntax("key field")
        .about("Give the length of a field's value in bytes.", "返回字段值的字节数。"),
    GROUP.command("hlen", 2, READ, Sees::Keys, |ctx, mut args| Ok(ctx.get(args.next()?)?.map_or(0, Hash::len).into())).key().syntax("key")
        .about("Count the fields.", "统计字段的数量。"),
    GROUP.command("hgetall", 2, READONLY, Sees::Spelling, |ctx, args| Ok(Reply::Map(entries(ctx, args)?))).key().syntax("key")
        .about("Give every field with its value.", "返回所有字段和值。"),
    GROUP.command("hkeys", 2, READONLY, Sees::Spelling, |ctx, args| column(ctx, args, |entry| entry.0)).key().syntax("key")
        .about("Give every field's name.", "返回所有字段名。"),
    GROUP.command("hvals", 2, READONLY, Sees::Spelling, |ctx, args| column(ctx, args, |entry| entry.1)).key().syntax("key")
        .about("Give every field's value.", "返回所有字段的值。"),
    GROUP.command("hrandfield", -2, READONLY, Sees::Spelling, hrandfield).key().syntax("key [count [WITHVALUES]]")
        .about("Pick fields at random.", "随机选取字段。"),
];

/// Gives the number of new fields.
fn set(ctx: &mut Context, mut args: Args) -> Result<usize> {
    let key = args.next()?;
    let (pairs, []) = args.rest().as_chunks() else { return Err(CommandError::arity(ctx.command.name)) };
    let settings = ctx.settings();
    let hash = ctx.get_or_create::<Hash>(key)?;
    hash.expect(pairs.len(), &settings);
    let added = pairs.iter().filter(|[field, value]| hash.replace(field, value, &settings)).count();
    ctx.changed(Class::Hash, "hset", key, pairs.len());
    Ok(added)
}

/// The field keeps its expiry.
fn put(ctx: &mut Context, event: &str, key: &Bytes, field: &Bytes, value: &Bytes) -> Result<()> {
    let settings = ctx.settings();
    ctx.get_or_create::<Hash>(key)?.insert(field, value, &settings);
    ctx.changed(Class::Hash, event, key, 1);
    Ok(())
}

/// The value that `key field` names.
fn value<'a>(ctx: &'a Context, mut args: Args) -> Result<Option<&'a Bytes>> {
    let (key, field) = (args.next()?, args.next()?);
    Ok(ctx.get::<Hash>(key)?.and_then(|hash| hash.get(field)))
}

fn hsetnx(ctx: &mut Context, args: Args) -> Result<Reply> {
    let added = if value(ctx, args)?.is_some() { 0 } else { set(ctx, args)? };
    Ok(added.into())
}

fn hincrby(ctx: &mut Context, args: Args) -> Result<Reply> {
    let [key, field, increment] = args.rest() else { return Err(SYNTAX) };
    let increment = increment.integer()?;
    let current = value(ctx, args)?.map_or(Some(0), |current| parse_integer(current));
    let current = current.ok_or("ERR hash value is not an integer")?;
    let sum = current.checked_add(increment).ok_or("ERR increment or decrement would overflow")?;
    put(ctx, "hincrby", key, field, &sum.to_string().into())?;
    Ok(sum.into())
}

fn hincrbyfloat(ctx: &mut Context, args: Args) -> Result<Reply> {
    let [key, field, increment] = args.rest() else { return Err(SYNTAX) };
    let increment = LongDouble::parse(increment).ok_or(NOT_FLOAT)?;
    if !increment.is_finite() {
        return Err("ERR value is NaN or Infinity".into());
    }
    let current = value(ctx, args)?.map_or(Some(LongDouble::ZERO), |current| LongDouble::parse(current));
    let sum = current.ok_or("ERR hash value is not a float")?.plus(increment, &mut ctx.work)?;
    put(ctx, "hincrbyfloat", key, field, &sum)?;
    Ok(sum.into())
}

fn hdel(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let removed = ctx
        .get_mut::<Hash>(key)?
        .map_or(0, |hash| args.rest().iter().filter(|field| hash.remove(field)).count());
    Ok(ctx.changed_if_any(Class::Hash, "hdel", key, removed))
}

fn hmget(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let hash = ctx.get::<Hash>(args.next()?)?;
    Ok(Reply::array(args.rest().iter().map(|field| hash?.get(field))))
}

fn entries(ctx: &Context, mut args: Args) -> Result<Vec<(Reply, Reply)>> {
    let fields = ctx.get(args.next()?)?.into_iter().flat_map(Hash::iter);
    Ok(fields.map(|(field, value)| (field.into(), value.into())).collect())
}

fn column(ctx: &Context, args: Args, pick: fn((Reply, Reply)) -> Reply) -> Result<Reply> {
    Ok(Reply::array(entries(ctx, args)?.into_iter().map(pick)))
}

fn hrandfield(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let sample = Sample::parse(args, Some("withvalues"))?;
    let hash = ctx.get::<Hash>(key)?.cloned().unwrap_or_default();
    sample.reply(ctx, hash.len(), &|at| {
        hash.fields().nth(at).map(|(field, value)| (field.clone(), value.into()))
    })
}

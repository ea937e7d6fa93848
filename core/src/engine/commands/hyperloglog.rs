//! Counting distinct elements approximately.

use super::prelude::*;
use crate::engine::values::Str;
use crate::engine::values::hyperloglog::{self, DENSE_BYTES, HyperLogLog, REGISTERS, Registers, Run};

const GROUP: Group = Group::HyperLogLog;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("pfadd", -2, WRITE | DENYOOM | FAST, Sees::Spelling, pfadd).key().syntax("key [element [element ...]]")
        .about("Count elements, and say whether the estimate may have changed.", "计入元素，并返回估计值是否可能变化。"),
    GROUP.command("pfcount", -2, READONLY | MAY_REPLICATE, Sees::Keys, pfcount).keys(1, -1, 1).syntax("key [key ...]")
        .about("Estimate how many distinct elements were added.", "估计不重复元素的数量。"),
    GROUP.command("pfmerge", -2, WRITE | DENYOOM, Sees::Keys, pfmerge).keys(1, -1, 1).syntax("destkey [source [source ...]]")
        .about("Add what other HyperLogLogs have counted to one.", "把其他 HyperLogLog 合并进目标键。"),
    GROUP.command("pfdebug", 3, WRITE | DENYOOM | ADMIN, Sees::Keys, pfdebug).keys(2, 2, 1).syntax("GETREG|DECODE|ENCODING|TODENSE key")
        .about("Show a HyperLogLog's registers or layout.", "查看 HyperLogLog 的寄存器或存储方式。"),
];

fn open<'a>(ctx: &'a Context, key: &Bytes) -> Result<Option<HyperLogLog<&'a [u8]>>> {
    ctx.get::<Str>(key)?.map(|string| HyperLogLog::open(&**string)).transpose()
}

/// Creates it if it is missing.
fn open_mut<'a>(ctx: &'a mut Context, key: &Bytes) -> Result<HyperLogLog<&'a mut Vec<u8>>> {
    if open(ctx, key)?.is_none() {
        ctx.insert(key, Str::from(Bytes::from(hyperloglog::empty())).into(), None);
    }
    HyperLogLog::open(ctx.get_or_create::<Str>(key)?.make_mut())
}

/// Readies a change of `registers` registers, each of which a sparse layout must search for.
/// Gives the size at which that layout ends.
fn prepare_growth(ctx: &mut Context, key: &Bytes, registers: usize) -> Result<usize> {
    let sparse_bytes = to_size(ctx.settings().hll_sparse_max_bytes);
    ctx.reserve(DENSE_BYTES as u64)?;
    if open(ctx, key)?.is_none_or(|log| !log.is_dense()) {
        let now = ctx.get::<Str>(key)?.map_or(0, |string| string.len());
        let searched = now.saturating_add(registers).min(sparse_bytes.max(now)).min(REGISTERS);
        // Long before this many are added, the layout is dense or nearly full.
        ctx.charge_ahead(registers.min(4 * REGISTERS) as u64 * searched as u64 / 16)?;
    }
    Ok(sparse_bytes)
}

fn pfadd(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let sparse_bytes = prepare_growth(ctx, key, args.len())?;
    let mut changes = usize::from(ctx.entry(key).is_none());
    let mut log = open_mut(ctx, key)?;
    let added: Result<()> = args.rest().iter().try_for_each(|element| {
        changes += usize::from(log.add(element, sparse_bytes)?);
        Ok(())
    });
    if changes > 0 {
        log.mark_stale();
        ctx.changed(Class::String, "pfadd", key, changes);
    }
    added.map(|()| (changes > 0).into())
}

/// The registers of the union, and whether any of the keys is dense.
fn union(ctx: &mut Context, keys: &[Bytes]) -> Result<(Registers, bool)> {
    let (mut registers, mut any_dense) = (Registers::default(), false);
    ctx.charge_ahead(keys.len() as u64 * REGISTERS as u64 / 4)?;
    for key in keys {
        if let Some(log) = open(ctx, key)? {
            any_dense |= log.is_dense();
            log.merge_into(&mut registers)?;
        }
    }
    Ok((registers, any_dense))
}

fn pfcount(ctx: &mut Context, args: Args) -> Result<Reply> {
    let keys = args.rest();
    let [key] = keys else { return Ok(union(ctx, keys)?.0.estimate().into()) };
    if open(ctx, key)?.is_none() {
        return Ok(Reply::Integer(0));
    }
    // Redis takes the string for writing even when it has a count to give, which OBJECT ENCODING shows.
    if let Some(estimate) = open_mut(ctx, key)?.cached() {
        return Ok(estimate.into());
    }
    let estimate = union(ctx, keys)?.0.estimate();
    open_mut(ctx, key)?.cache(estimate);
    // This write sends no event, but it does break a WATCH.
    ctx.engine.note_key(key, true);
    ctx.engine.key_changed(ctx.db, key);
    ctx.engine.stats.changes += 1;
    Ok(estimate.into())
}

fn pfmerge(ctx: &mut Context, args: Args) -> Result<Reply> {
    let (keys, destination) = (args.rest(), { args }.next()?);
    let (registers, any_dense) = union(ctx, keys)?;
    let sparse_bytes =
        prepare_growth(ctx, destination, if any_dense { 0 } else { registers.used().count() })?;
    let mut log = open_mut(ctx, destination)?;
    if any_dense {
        log.make_dense()?;
    }
    for (index, value) in registers.used() {
        log.raise(index, value, sparse_bytes)?;
    }
    log.mark_stale();
    ctx.changed(Class::String, "pfadd", destination, 1);
    Ok(Reply::ok())
}

fn pfdebug(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (action, key) = (args.next()?, args.next()?);
    let was_dense = open(ctx, key)?.ok_or("ERR The specified key does not exist")?.is_dense();
    ctx.charge(REGISTERS / 4);
    ctx.reserve(DENSE_BYTES as u64)?;
    let mut log = open_mut(ctx, key)?;
    if action.is("encoding") {
        Ok(Reply::status(if was_dense { "dense" } else { "sparse" }))
    } else if action.is("decode") && was_dense {
        Err("ERR HLL encoding is not sparse".into())
    } else if action.is("decode") {
        let describe = |(Run { value, len }, size)| match (value, size) {
            (0, 1) => format!("z:{len}"),
            (0, _) => format!("Z:{len}"),
            _ => format!("v:{value},{len}"),
        };
        Ok(Reply::bulk(log.runs().take(REGISTERS).map(describe).collect::<Vec<_>>().join(" ")))
    } else if action.is("getreg") || action.is("todense") {
        log.make_dense()?;
        let registers = log.registers()?;
        ctx.changed_quietly(key, usize::from(!was_dense));
        let values = registers.values().iter().map(|&value| i64::from(value));
        Ok(if action.is("getreg") { Reply::array(values) } else { (!was_dense).into() })
    } else {
        Err(CommandError::quoting("ERR Unknown PFDEBUG subcommand '{}'", &[action]))
    }
}

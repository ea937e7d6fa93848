//! Strings as rows of bits. Bit 0 is the highest bit of the first byte.

mod fields;

use std::ops::RangeInclusive;

use super::prelude::*;
use crate::engine::number::parse_integer;
use crate::engine::values::Str;

const GROUP: Group = Group::Bitmap;
const GROWS: u32 = WRITE | DENYOOM;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("setbit", 4, GROWS, Sees::Spelling, setbit).key().syntax("key offset value")
        .about("Set one bit, and give its old value.", "设置一个二进制位，并返回它原来的值。"),
    GROUP.command("getbit", 3, READONLY | FAST, Sees::Spelling, getbit).key().syntax("key offset")
        .about("Read one bit.", "读取一个二进制位。"),
    GROUP.command("bitcount", -2, READONLY, Sees::Spelling, bitcount).key().syntax("key [start end [BYTE|BIT]]")
        .about("Count the bits that are 1.", "统计值为 1 的位数。"),
    GROUP.command("bitpos", -3, READONLY, Sees::Spelling, bitpos).key().syntax("key bit [start [end [BYTE|BIT]]]")
        .about("Find the first 1 or the first 0.", "查找第一个 1 或第一个 0 的位置。"),
    GROUP.command("bitop", -4, GROWS, Sees::Spelling, bitop).keys(2, -1, 1).syntax("AND|OR|XOR|NOT|DIFF|ANDOR|ONE|DIFF1 destkey key [key ...]")
        .about("Combine strings bit by bit, and store the result.", "对多个字符串做位运算，并保存结果。"),
    GROUP.command("bitfield", -2, GROWS, Sees::Spelling, fields::bitfield).key()
        .syntax("key [GET encoding offset|[OVERFLOW WRAP|SAT|FAIL] SET encoding offset value|INCRBY encoding offset increment ...]")
        .about("Read and change integers of any width within a string.", "读写字符串中任意位宽的整数。"),
    GROUP.command("bitfield_ro", -2, READONLY | FAST, Sees::Spelling, fields::bitfield).key().syntax("key [GET encoding offset [GET encoding offset ...]]")
        .about("Read integers of any width within a string.", "读取字符串中任意位宽的整数。"),
];

/// The position of a bit, given in units of `width` bits.
fn parse_offset(ctx: &Context, text: &[u8], width: u32) -> Result<u64> {
    let offset = parse_integer(text).map(|offset| offset.wrapping_mul(width.into()));
    let fits = |offset: &i64| *offset >= 0 && offset / 8 < ctx.settings().proto_max_bulk_len;
    Ok(offset.filter(fits).ok_or("ERR bit offset is not an integer or out of range")? as u64)
}

fn read<'a>(ctx: &'a Context, key: &[u8]) -> Result<&'a [u8]> {
    Ok(ctx.get::<Str>(key)?.map_or(&[], |string| string))
}

/// Bits past the end are 0.
fn bit_at(bytes: &[u8], offset: u64) -> bool {
    usize::try_from(offset / 8).ok().and_then(|at| bytes.get(at)).is_some_and(|byte| byte & mask(offset) != 0)
}

fn put_bit(bytes: &mut [u8], offset: u64, bit: bool) {
    let byte = &mut bytes[(offset / 8) as usize];
    *byte = if bit { *byte | mask(offset) } else { *byte & !mask(offset) };
}

fn mask(offset: u64) -> u8 {
    0x80 >> (offset % 8)
}

/// The string, padded with zeros to hold `last_bit`, and whether it had to grow.
fn grow<'a>(ctx: &'a mut Context, key: &Bytes, last_bit: u64) -> Result<(&'a mut [u8], bool)> {
    let (length, needed) = (read(ctx, key)?.len() as u64, last_bit / 8 + 1);
    if needed > length {
        ctx.engine.check_value_size(needed)?;
        ctx.reserve(needed - length)?;
        ctx.charge((needed - length) as usize / 8);
    }
    let bytes = ctx.get_or_create::<Str>(key)?.make_mut();
    bytes.resize(needed.max(length) as usize, 0);
    Ok((bytes, needed > length))
}

/// Reports a write to a string that `grow` gave.
fn report(ctx: &mut Context, key: &Bytes, changes: usize) {
    if changes > 0 { ctx.changed(Class::String, "setbit", key, changes) } else { ctx.changed_quietly(key, 0) }
}

fn setbit(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset) = (args.next()?, parse_offset(ctx, args.next()?, 1)?);
    let bit = args.choose(&[("0", false), ("1", true)]).ok_or("ERR bit is not an integer or out of range")?;
    let (bytes, grew) = grow(ctx, key, offset)?;
    let old = bit_at(bytes, offset);
    put_bit(bytes, offset, bit);
    report(ctx, key, (grew || old != bit).into());
    Ok(old.into())
}

fn getbit(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset) = (args.next()?, parse_offset(ctx, args.next()?, 1)?);
    Ok(bit_at(read(ctx, key)?, offset).into())
}

/// How many bits a position stands for.
fn parse_unit(mut args: Args) -> Result<i64> {
    let unit = args.choose(&[("bit", 1), ("byte", 8)]).unwrap_or(8);
    args.finish().map(|()| unit)
}

/// The bits from `start` to `end`, where negative positions count from the end.
fn bit_range(bytes: &[u8], start: i64, end: i64, unit: i64) -> Option<RangeInclusive<u64>> {
    let length = bytes.len() as i64 * 8 / unit;
    let from_front = |position: i64| if position < 0 { (position + length).max(0) } else { position };
    let (start, end) = (from_front(start), from_front(end).min(length - 1));
    (start <= end).then(|| (start * unit) as u64..=((end + 1) * unit - 1) as u64)
}

/// The bytes that hold `range`, flipped if `bit` is 0, without the bits outside it.
fn matching_bits(bytes: &[u8], range: RangeInclusive<u64>, bit: bool) -> impl ExactSizeIterator<Item = u8> {
    let (first, last) = ((range.start() / 8) as usize, (range.end() / 8) as usize);
    (first..last + 1).map(move |at| {
        let head = if at == first { 0xff >> (range.start() % 8) } else { 0xff };
        let tail = if at == last { 0xff << (7 - range.end() % 8) } else { 0xff };
        (if bit { bytes[at] } else { !bytes[at] }) & head & tail
    })
}

fn bitcount(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let (start, end) = match args.len() {
        0 => (0, -1),
        2 | 3 => (args.integer()?, args.integer()?),
        _ => return Err(SYNTAX),
    };
    let (unit, bytes) = (parse_unit(args)?, read(ctx, key)?);
    let Some(range) = bit_range(bytes, start, end, unit).filter(|_| start >= 0 || end >= start) else {
        return Ok(Reply::Integer(0));
    };
    let ones = matching_bits(bytes, range, true);
    let (work, count) = (ones.len(), ones.map(|byte| u64::from(byte.count_ones())).sum::<u64>());
    ctx.charge(work);
    Ok(count.into())
}

fn bitpos(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let bit = match args.integer()? {
        bit @ (0 | 1) => bit == 1,
        _ => return Err("ERR The bit argument must be 1 or 0.".into()),
    };
    if args.len() > 3 {
        return Err(SYNTAX);
    }
    let (start, end) = (args.optional().map_or(Ok(0), Bytes::integer)?, args.optional());
    let (unit, end) = (parse_unit(args)?, end.map(Bytes::integer).transpose()?);
    let Some(bytes) = ctx.get::<Str>(key)? else { return Ok(Reply::Integer(if bit { -1 } else { 0 })) };
    let Some(range) = bit_range(bytes, start, end.unwrap_or(-1), unit) else { return Ok(Reply::Integer(-1)) };
    let (first, after) = (range.start() / 8, range.end() + 1);
    let found = (first..).zip(matching_bits(bytes, range, bit)).find(|&(_, byte)| byte != 0);
    let found = found.map(|(at, byte)| at * 8 + u64::from(byte.leading_zeros()));
    ctx.charge((found.unwrap_or(after) / 8 - first) as usize);
    // Without an end, the string counts as followed by zeros.
    Ok(found.or((!bit && end.is_none()).then_some(after)).map_or(Reply::Integer(-1), Reply::from))
}

/// What the sources have at one byte.
#[derive(Clone, Copy)]
struct Column {
    first: u8,
    /// The bits set in any later source, in all of them, in an odd number, and in more than one.
    any: u8,
    all: u8,
    odd: u8,
    several: u8,
}

type Operation = fn(Column) -> u8;

fn bitop(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let operations: [(&str, Operation); 8] = [
        ("and", |column| column.first & column.all),
        ("or", |column| column.first | column.any),
        ("xor", |column| column.first ^ column.odd),
        ("not", |column| !column.first),
        ("diff", |column| column.first & !column.any),
        ("diff1", |column| !column.first & column.any),
        ("andor", |column| column.first & column.any),
        ("one", |column| (column.first ^ column.any) & !column.several),
    ];
    let (combine, destination) = (args.choose(&operations).ok_or(SYNTAX)?, args.next()?);
    let name = ctx.argv[1].to_ascii_uppercase();
    match (&*name, args.len()) {
        (b"NOT", 2..) => return Err("ERR BITOP NOT must be called with a single source key.".into()),
        (b"DIFF" | b"DIFF1" | b"ANDOR", 1) => {
            return Err(CommandError::quoting(
                "ERR BITOP {} must be called with at least two source keys.",
                &[&name],
            ));
        }
        _ => {}
    }
    let length = args
        .rest()
        .iter()
        .try_fold(0, |longest, key| read(ctx, key).map(|bytes| bytes.len().max(longest)))?;
    ctx.charge_ahead(2 * length as u64 * args.len() as u64)?;
    let sources = args.rest().iter().map(|key| read(ctx, key)).collect::<Result<Vec<_>>>()?;
    let combined = (0..length).map(|at| {
        let byte = |source: &[u8]| source.get(at).copied().unwrap_or(0);
        let start = Column { first: byte(sources[0]), any: 0, all: 0xff, odd: 0, several: 0 };
        combine(sources[1..].iter().map(|source| byte(source)).fold(start, |column, byte| Column {
            first: column.first,
            any: column.any | byte,
            all: column.all & byte,
            odd: column.odd ^ byte,
            several: column.several | column.any & byte,
        }))
    });
    let mut result = Str::default();
    *result.make_mut() = combined.collect();
    if length == 0 {
        ctx.delete(destination);
    } else {
        ctx.store(Class::String, "set", destination, result.into())?;
    }
    Ok(length.into())
}

//! BITFIELD: integers of any width at any bit.

use super::{bit_at, grow, parse_offset, put_bit, read, report};
use crate::engine::commands::prelude::*;
use crate::engine::number::parse_integer;

#[derive(Clone, Copy)]
enum Action {
    Get,
    Set(i64),
    Add(i64),
}

#[derive(Clone, Copy)]
enum Overflow {
    Wrap,
    Saturate,
    Fail,
}

struct Operation {
    action: Action,
    is_signed: bool,
    width: u32,
    offset: u64,
    overflow: Overflow,
}

pub(super) fn bitfield(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let operations = parse(ctx, args)?;
    let writes = operations.iter().filter(|operation| !matches!(operation.action, Action::Get));
    let Some(last_bit) = writes.map(|operation| operation.bits().end - 1).max() else {
        let bytes = read(ctx, key)?;
        return Ok(Reply::array(operations.iter().map(|operation| operation.read(bytes))));
    };
    if ctx.command.is(READONLY) {
        return Err("ERR BITFIELD_RO only supports the GET subcommand".into());
    }
    let (bytes, grew) = grow(ctx, key, last_bit)?;
    let mut changes = 0;
    let reply = Reply::array(operations.iter().map(|operation| {
        let old = operation.read(bytes);
        let new = match operation.action {
            Action::Get => return Some(old),
            Action::Set(value) => operation.fit(operation.widen(value))?,
            Action::Add(increment) => operation.fit(i128::from(old) + i128::from(increment))?,
        };
        operation
            .bits()
            .rev()
            .zip(0..)
            .for_each(|(offset, place)| put_bit(bytes, offset, new >> place & 1 == 1));
        changes += usize::from(grew || new != old);
        Some(if matches!(operation.action, Action::Set(_)) { old } else { new })
    }));
    report(ctx, key, changes);
    Ok(reply)
}

fn parse(ctx: &mut Context, mut args: Args) -> Result<Vec<Operation>> {
    let (mut operations, mut overflow) = (Vec::new(), Overflow::Wrap);
    while !args.is_empty() {
        let action: Option<fn(i64) -> Action> = if args.eat_with("get", 2) {
            None
        } else if args.eat_with("set", 3) {
            Some(Action::Set)
        } else if args.eat_with("incrby", 3) {
            Some(Action::Add)
        } else if args.eat_with("overflow", 1) {
            let policies = [("wrap", Overflow::Wrap), ("sat", Overflow::Saturate), ("fail", Overflow::Fail)];
            overflow = args.choose(&policies).ok_or("ERR Invalid OVERFLOW type specified")?;
            continue;
        } else {
            return Err(SYNTAX);
        };
        let (is_signed, width) = parse_type(args.next()?).ok_or(
            "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.",
        )?;
        let offset = match &**args.next()? {
            [b'#', index @ ..] => parse_offset(ctx, index, width)?,
            offset => parse_offset(ctx, offset, 1)?,
        };
        let action = action.map_or(Ok(Action::Get), |action| args.integer().map(action))?;
        ctx.charge(2 * width as usize);
        operations.push(Operation { action, is_signed, width, offset, overflow });
    }
    Ok(operations)
}

fn parse_type(text: &[u8]) -> Option<(bool, u32)> {
    match (text.first()?, parse_integer(&text[1..])?) {
        (b'i', width @ 1..=64) => Some((true, width as u32)),
        (b'u', width @ 1..=63) => Some((false, width as u32)),
        _ => None,
    }
}

impl Operation {
    fn bits(&self) -> std::ops::Range<u64> {
        self.offset..self.offset + u64::from(self.width)
    }

    fn read(&self, bytes: &[u8]) -> i64 {
        self.wrap(self.bits().fold(0, |value, offset| value << 1 | u64::from(bit_at(bytes, offset))))
    }

    /// The value of the low bits.
    fn wrap(&self, bits: u64) -> i64 {
        let unused = 64 - self.width;
        if self.is_signed { (bits << unused) as i64 >> unused } else { (bits << unused >> unused) as i64 }
    }

    fn most(&self) -> i64 {
        i64::MAX >> (63 + u32::from(self.is_signed) - self.width)
    }

    /// Redis takes a value for too large if it is negative for an unsigned field, or so far below
    /// a signed one that the distance overflows.
    fn widen(&self, value: i64) -> i128 {
        let stays = self.is_signed && (self.width == 64 || self.most().checked_sub(value).is_some());
        if stays { value.into() } else { (value as u64).into() }
    }

    fn fit(&self, value: i128) -> Option<i64> {
        let least = if self.is_signed { -self.most() - 1 } else { 0 };
        let nearest = value.clamp(least.into(), self.most().into());
        match self.overflow {
            Overflow::Wrap => Some(self.wrap(value as u64)),
            Overflow::Saturate => Some(nearest as i64),
            Overflow::Fail => (nearest == value).then_some(value as i64),
        }
    }
}

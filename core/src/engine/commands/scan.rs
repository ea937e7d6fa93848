//! SCAN, and its kin for the three collections. A small collection comes whole, as in Redis.

use super::prelude::*;
use crate::engine::glob;
use crate::engine::number::{format_double, parse_unsigned};
use crate::engine::values::members::Members;
use crate::engine::values::{Hash, Set, SortedSet, Typed};

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::Generic.command("scan", -2, READONLY, Sees::Keyspace, scan).syntax("cursor [MATCH pattern] [COUNT count] [TYPE type]")
        .about("Walk the keys, a batch at a time.", "分批遍历键。"),
    Group::Hash.command("hscan", -3, READONLY, Sees::Spelling, hscan).key().syntax("key cursor [MATCH pattern] [COUNT count] [NOVALUES]")
        .about("Walk the fields and values, a batch at a time.", "分批遍历字段和值。"),
    Group::Set.command("sscan", -3, READONLY, Sees::Spelling, sscan).key().syntax("key cursor [MATCH pattern] [COUNT count]")
        .about("Walk the members, a batch at a time.", "分批遍历成员。"),
    Group::SortedSet.command("zscan", -3, READONLY, Sees::Spelling, zscan).key().syntax("key cursor [MATCH pattern] [COUNT count]")
        .about("Walk the members and scores, a batch at a time.", "分批遍历成员和分数。"),
];

struct Scan<'a> {
    cursor: u64,
    count: usize,
    pattern: Option<&'a Bytes>,
    type_name: Option<&'a Bytes>,
    with_values: bool,
}

/// The next cursor, and names with their values.
type Batch = (u64, Vec<(Bytes, Option<Bytes>)>);

impl<'a> Scan<'a> {
    fn parse(ctx: &Context, cursor: u64, mut args: Args<'a>) -> Result<Self> {
        let mut scan = Self { cursor, count: 10, pattern: None, type_name: None, with_values: true };
        while !args.is_empty() {
            if args.eat_with("count", 1) {
                scan.count = Some(to_size(args.integer()?)).filter(|&count| count > 0).ok_or(SYNTAX)?;
            } else if args.eat_with("match", 1) {
                scan.pattern = args.optional().filter(|pattern| !pattern.is("*"));
            } else if ctx.command.name == "scan" && args.eat_with("type", 1) {
                scan.type_name = args.optional();
            } else if !args.eat("novalues") {
                return Err(SYNTAX);
            } else if ctx.command.name == "hscan" {
                scan.with_values = false;
            } else {
                return Err("ERR NOVALUES option can only be used in HSCAN".into());
            }
        }
        Ok(scan)
    }

    fn batch<V: Clone>(&self, members: &Members<V>, value: fn(&V) -> Option<Bytes>) -> Batch {
        let entry = |(name, stored): (&Bytes, &V)| (name.clone(), value(stored));
        if members.order().is_some() {
            return (0, members.at(0..members.dict().len()).map(entry).collect());
        }
        let (cursor, entries) = members.dict().scan(self.cursor, self.count);
        (cursor, entries.map(entry).collect())
    }

    fn reply(&self, ctx: &mut Context, (cursor, mut entries): Batch) -> Result<Reply> {
        if let Some(pattern) = self.pattern {
            let bytes: u64 = entries.iter().map(|(name, _)| name.len() as u64 + 16).sum();
            ctx.charge_ahead(bytes + entries.len() as u64 * pattern.len() as u64)?;
            entries.retain(|(name, _)| glob::matches(pattern, name));
        }
        let words =
            entries.into_iter().flat_map(|(name, value)| [Some(name), value.filter(|_| self.with_values)]);
        Ok(batch_reply(cursor, Reply::array(words.flatten())))
    }
}

fn batch_reply(cursor: u64, items: Reply) -> Reply {
    Reply::pair(Reply::bulk(cursor.to_string()), items)
}

fn cursor(args: &mut Args) -> Result<u64> {
    Ok(parse_unsigned(args.next()?).ok_or("ERR invalid cursor")?)
}

fn scan(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let scan = Scan::parse(ctx, cursor(&mut args)?, args)?;
    let (cursor, entries) = ctx.database().entries().scan(scan.cursor, scan.count);
    let visited = entries.len();
    let entries =
        entries.filter(|(_, entry)| scan.type_name.is_none_or(|name| name.is(entry.value.type_name())));
    let keys = entries.map(|(key, _)| (key.clone(), None)).collect();
    ctx.charge(visited * 4);
    scan.reply(ctx, (cursor, keys))
}

/// Redis reads the options only if the key exists.
fn scan_key<T: Typed>(ctx: &mut Context, mut args: Args, batch: fn(&Scan, &T) -> Batch) -> Result<Reply> {
    let (key, cursor) = (args.next()?, cursor(&mut args)?);
    let Some(collection) = ctx.get(key)? else { return Ok(batch_reply(0, Reply::Array(Vec::new()))) };
    let scan = Scan::parse(ctx, cursor, args)?;
    let batch = batch(&scan, collection);
    scan.reply(ctx, batch)
}

fn hscan(ctx: &mut Context, args: Args) -> Result<Reply> {
    scan_key(ctx, args, |scan, hash: &Hash| scan.batch(hash.fields(), |value| Some(value.clone())))
}

fn sscan(ctx: &mut Context, args: Args) -> Result<Reply> {
    scan_key(ctx, args, |scan, set: &Set| scan.batch(set.members(), |()| None))
}

fn zscan(ctx: &mut Context, args: Args) -> Result<Reply> {
    scan_key(ctx, args, |scan, set: &SortedSet| {
        if !set.is_skiplist() {
            return (
                0,
                set.iter()
                    .map(|(member, score)| (member.clone(), Some(format_double(score).into())))
                    .collect(),
            );
        }
        // From a skip list, Redis gives all 17 digits.
        let (cursor, entries) = set.scores().scan(scan.cursor, scan.count);
        (
            cursor,
            entries.map(|(member, &score)| (member.clone(), Some(seventeen_digits(score).into()))).collect(),
        )
    })
}

/// C's `%.17g`.
fn seventeen_digits(number: f64) -> String {
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let scientific = format!("{number:.16e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific };
    match exponent.parse().unwrap_or(0_i32) {
        exponent @ -4..17 => trim(&format!("{number:.*}", (16 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

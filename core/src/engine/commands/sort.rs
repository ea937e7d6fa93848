//! SORT.

use std::cmp::Ordering;
use std::ops::Range;

use redstep_base::Order;

use super::prelude::*;
use crate::engine::config::Settings;
use crate::engine::context::Origin;
use crate::engine::number::parse_double;
use crate::engine::values::{List, SortedSet, Value};

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    Group::Generic.command("sort", -2, WRITE | DENYOOM | DANGEROUS, Sees::Keyspace, sort).movable_keys(Keys::Sort)
        .syntax("key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC|DESC] [ALPHA] [STORE destination]")
        .about("Sort a list, set or sorted set, by its elements or by other keys.", "对列表、集合或有序集合排序，可按元素本身或其他键的值。"),
    Group::Generic.command("sort_ro", -2, READONLY | DANGEROUS, Sees::Keyspace, sort).key()
        .syntax("key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC|DESC] [ALPHA]")
        .about("SORT without STORE.", "不带 STORE 的只读 SORT。"),
];

const WORK_PER_LOOKUP: u64 = 32;

#[derive(Default)]
struct Options<'a> {
    by: Option<&'a Bytes>,
    gets: Vec<&'a Bytes>,
    offset: usize,
    count: Option<usize>,
    descending: bool,
    as_text: bool,
    /// A BY pattern had no `*`.
    unsorted: bool,
    destination: Option<&'a Bytes>,
}

impl<'a> Options<'a> {
    fn parse(ctx: &Context, mut args: Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        let may_look_up = ctx.may_read_every_key();
        while !args.is_empty() {
            if let Some(descending) = args.choose(&[("asc", false), ("desc", true)]) {
                options.descending = descending;
            } else if args.eat("alpha") {
                options.as_text = true;
            } else if args.eat_with("limit", 2) {
                options.offset = to_size(args.integer()?);
                options.count = Some(args.integer()?).filter(|&count| count >= 0).map(to_size);
            } else if ctx.command.writes() && args.eat_with("store", 1) {
                options.destination = args.optional();
            } else if args.eat_with("by", 1) {
                options.by = args.optional();
                options.unsorted |= options.by.is_some_and(|pattern| !pattern.contains(&b'*'));
                if !may_look_up && options.by.is_some_and(|pattern| pattern.contains(&b'*')) {
                    return Err("ERR BY option of SORT denied due to insufficient ACL permissions.".into());
                }
            } else if args.eat_with("get", 1) {
                if !may_look_up {
                    return Err("ERR GET option of SORT denied due to insufficient ACL permissions.".into());
                }
                options.gets.push(args.next()?);
            } else {
                return Err(SYNTAX);
            }
        }
        Ok(options)
    }

    fn window(&self, len: usize) -> Range<usize> {
        self.offset.min(len)..self.count.map_or(len, |count| self.offset.saturating_add(count).min(len))
    }
}

fn sort(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.next()?;
    let mut options = Options::parse(ctx, args)?;
    let (mut elements, is_set) = elements(ctx, key)?;
    // What is stored, or seen by a script, must not depend on a hash table's order.
    if options.unsorted && is_set && (options.destination.is_some() || ctx.origin == Origin::Script) {
        (options.unsorted, options.as_text, options.by) = (false, true, None);
    }
    ctx.charge_ahead(lookup_work(&elements, options.by.as_slice()))?;
    if !options.unsorted {
        elements = sorted(ctx, elements, &options)?;
    } else if options.descending && !is_set {
        elements.reverse();
    }

    let elements = &elements[options.window(elements.len())];
    ctx.charge_ahead(lookup_work(elements, &options.gets))?;
    let mut results: Vec<Option<Bytes>> = Vec::new();
    let mut bytes = 0;
    for element in elements {
        if options.gets.is_empty() {
            results.push(Some(element.clone()));
        }
        for pattern in &options.gets {
            let found = look_up(ctx, pattern, element);
            bytes += found.as_ref().map_or(0, |found| found.len() as u64) + 16;
            ctx.check_reply_size(bytes)?;
            results.push(found);
        }
    }

    let Some(destination) = options.destination else { return Ok(Reply::array(results)) };
    let len = results.len();
    let list = List::collect(results.into_iter().map(Option::unwrap_or_default), &ctx.settings());
    ctx.store(Class::List, "sortstore", destination, list.into())?;
    ctx.engine.stats.changes += len.saturating_sub(1) as u64;
    Ok(len.into())
}

/// The key's elements, and whether it is a plain set.
fn elements(ctx: &mut Context, key: &Bytes) -> Result<(Vec<Bytes>, bool)> {
    if let Ok(Some(set)) = ctx.get_mut::<SortedSet>(key) {
        // Redis turns it into a skip list first, and leaves it so.
        set.expect(1, &Settings::default());
    }
    Ok(match ctx.entry(key).map(|entry| &entry.value) {
        None => (Vec::new(), false),
        Some(Value::List(list)) => (list.iter().cloned().collect(), false),
        Some(Value::Set(set)) => (set.iter().cloned().collect(), true),
        Some(Value::SortedSet(set)) => (set.iter().map(|(member, _)| member.clone()).collect(), false),
        Some(_) => return Err(WRONG_TYPE),
    })
}

/// The work of handling each element, and of filling it into each pattern.
fn lookup_work(elements: &[Bytes], patterns: &[&Bytes]) -> u64 {
    let element_work: u64 = elements.iter().map(|element| WORK_PER_LOOKUP + element.len() as u64 / 8).sum();
    let pattern_work: u64 = patterns.iter().map(|pattern| pattern.len() as u64 / 8).sum();
    element_work * (patterns.len() as u64 + 1) + pattern_work * elements.len() as u64
}

fn sorted(ctx: &Context, elements: Vec<Bytes>, options: &Options) -> Result<Vec<Bytes>> {
    let mut keyed = Vec::new();
    for element in elements {
        let weight =
            options.by.map_or_else(|| Some(element.clone()), |pattern| look_up(ctx, pattern, &element));
        // Equal numbers are ordered by their elements, and a missing weight comes before any text.
        let order = match weight {
            text if options.as_text => (0.0, text),
            number => (score(number)?, Some(element.clone())),
        };
        keyed.push((order, element));
    }
    keyed.order_by(|(one, _), (other, _)| {
        let order = one.partial_cmp(other).unwrap_or(Ordering::Equal);
        if options.descending { order.reverse() } else { order }
    });
    Ok(keyed.into_iter().map(|(_, element)| element).collect())
}

fn score(weight: Option<Bytes>) -> Result<f64> {
    let number = weight.map_or(Some(0.0), |text| parse_double(&text));
    Ok(number.ok_or("ERR One or more scores can't be converted into double")?)
}

/// `#` is the element. Otherwise the element replaces the first `*`, naming a string or, with `->`, a field.
fn look_up(ctx: &Context, pattern: &Bytes, element: &Bytes) -> Option<Bytes> {
    if pattern.is("#") {
        return Some(element.clone());
    }
    let star = pattern.iter().position(|&byte| byte == b'*')?;
    let (prefix, rest) = (&pattern[..star], &pattern[star + 1..]);
    let arrow = rest.windows(2).position(|pair| pair == b"->").filter(|arrow| arrow + 2 < rest.len());
    let key = [prefix, element, &rest[..arrow.unwrap_or(rest.len())]].concat();
    match (&ctx.entry(&key)?.value, arrow) {
        (Value::String(string), None) => Some(string.to_bytes()),
        (Value::Hash(hash), Some(arrow)) => hash.get(&rest[arrow + 2..]).cloned(),
        _ => None,
    }
}

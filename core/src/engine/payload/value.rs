//! A value of any type. It is written in the layout that its encoding would have in Redis.

use super::packed::{Elements, Listpack, Packing, intset};
use super::reader::{Read, Reader, Unreadable, require};
use super::stream::{self, read_stream, write_stream};
use super::writer::Writer;
use crate::Bytes;
use crate::engine::config::Settings;
use crate::engine::number::{format_double, parse_double, parse_integer};
use crate::engine::values::hash::LATEST_EXPIRY;
use crate::engine::values::{Hash, List, Set, SortedSet, Stored, Str, Value};

/// A payload's first byte.
mod kind {
    pub const STRING: u8 = 0;
    pub const SET: u8 = 2;
    pub const HASH: u8 = 4;
    pub const SORTED_SET: u8 = 5;
    pub const INTSET: u8 = 11;
    pub const SORTED_SET_ZIPLIST: u8 = 12;
    pub const HASH_ZIPLIST: u8 = 13;
    pub const LIST_OF_ZIPLISTS: u8 = 14;
    pub const HASH_LISTPACK: u8 = 16;
    pub const SORTED_SET_LISTPACK: u8 = 17;
    pub const LIST: u8 = 18;
    pub const SET_LISTPACK: u8 = 20;
    pub const EXPIRING_HASH: u8 = 24;
    pub const EXPIRING_HASH_LISTPACK: u8 = 25;
}

/// What a node of a list holds.
const ONE_ELEMENT: u64 = 1;
const PACKED_ELEMENTS: u64 = 2;

pub(crate) fn write_value(value: &Value, settings: &Settings) -> Vec<u8> {
    let mut out = Writer::default();
    match value {
        Value::String(string) => {
            out.raw(&[kind::STRING]);
            out.string(string);
        }
        Value::List(list) => write_list(&mut out, list, settings),
        Value::Set(set) => write_set(&mut out, set),
        Value::SortedSet(set) => write_sorted_set(&mut out, set),
        Value::Hash(hash) => write_hash(&mut out, hash),
        Value::Stream(stream) => write_stream(&mut out, stream),
    }
    out.finish()
}

fn write_list(out: &mut Writer, list: &List, settings: &Settings) {
    let (most_elements, most_bytes) = List::node_limits(settings);
    let (mut nodes, mut bytes) = (Vec::<Vec<&Bytes>>::new(), 0);
    for element in list.iter() {
        bytes += element.len() as u64 + 2;
        match nodes.last_mut() {
            Some(node) if (node.len() as u64) < most_elements && bytes + 7 <= most_bytes => {
                node.push(element)
            }
            _ => {
                nodes.push(vec![element]);
                bytes = element.len() as u64 + 2;
            }
        }
    }
    out.raw(&[kind::LIST]);
    out.count(nodes.len());
    for node in nodes {
        out.number(PACKED_ELEMENTS);
        out.string(&Listpack::of(node));
    }
}

fn write_set(out: &mut Writer, set: &Set) {
    match set.encoding() {
        "intset" => {
            out.raw(&[kind::INTSET]);
            out.string(&intset(&set.iter().filter_map(|member| parse_integer(member)).collect::<Vec<_>>()));
        }
        "listpack" => {
            out.raw(&[kind::SET_LISTPACK]);
            out.string(&Listpack::of(set.iter()));
        }
        _ => {
            out.raw(&[kind::SET]);
            out.count(set.len());
            set.iter().for_each(|member| out.string(member));
        }
    }
}

fn write_sorted_set(out: &mut Writer, set: &SortedSet) {
    if set.is_skiplist() {
        out.raw(&[kind::SORTED_SET]);
        out.count(set.len());
        for (member, score) in set.iter().rev() {
            out.string(member);
            out.raw(&score.to_le_bytes());
        }
    } else {
        let mut listpack = Listpack::default();
        for (member, score) in set.iter() {
            listpack.push(member);
            listpack.push(format_double(score).as_bytes());
        }
        out.raw(&[kind::SORTED_SET_LISTPACK]);
        out.string(&listpack.finish());
    }
}

/// Zero stands for no expiry. In a hash table, times count from just before the soonest.
fn write_hash(out: &mut Writer, hash: &Hash) {
    let soonest = hash.part_expires_at();
    let layout = match hash.encoding() {
        "listpack" => kind::HASH_LISTPACK,
        "listpackex" => kind::EXPIRING_HASH_LISTPACK,
        _ if soonest.is_some() => kind::EXPIRING_HASH,
        _ => kind::HASH,
    };
    out.raw(&[layout]);
    if layout >= kind::EXPIRING_HASH {
        out.time(soonest.unwrap_or(0));
    }
    if hash.fields().order().is_some() {
        let mut listpack = Listpack::default();
        for (field, value) in hash.iter() {
            listpack.push(field);
            listpack.push(value);
            if layout == kind::EXPIRING_HASH_LISTPACK {
                listpack.push_integer(hash.expiry(field).unwrap_or(0) as i64);
            }
        }
        return out.string(&listpack.finish());
    }
    out.count(hash.len());
    for (field, value) in hash.iter() {
        if let Some(soonest) = soonest {
            out.number(hash.expiry(field).map_or(0, |at| at - soonest + 1));
        }
        out.string(field);
        out.string(value);
    }
}

pub(crate) fn read_value(input: &mut Reader, settings: &Settings) -> Read<Value> {
    let value: Value = match input.byte()? {
        kind::STRING => Str::from(input.string()?).into(),
        kind::LIST => read_list(input, Packing::Listpack, settings)?.into(),
        kind::LIST_OF_ZIPLISTS => read_list(input, Packing::Ziplist, settings)?.into(),
        kind::SET => read_set(input, None, settings)?.into(),
        kind::INTSET => read_set(input, Some(Packing::Intset), settings)?.into(),
        kind::SET_LISTPACK => read_set(input, Some(Packing::Listpack), settings)?.into(),
        kind::SORTED_SET => read_sorted_set(input, None, settings)?.into(),
        kind::SORTED_SET_LISTPACK => read_sorted_set(input, Some(Packing::Listpack), settings)?.into(),
        kind::SORTED_SET_ZIPLIST => read_sorted_set(input, Some(Packing::Ziplist), settings)?.into(),
        kind::HASH => read_hash(input, None, false, settings)?.into(),
        kind::HASH_LISTPACK => read_hash(input, Some(Packing::Listpack), false, settings)?.into(),
        kind::HASH_ZIPLIST => read_hash(input, Some(Packing::Ziplist), false, settings)?.into(),
        kind::EXPIRING_HASH => read_hash(input, None, true, settings)?.into(),
        kind::EXPIRING_HASH_LISTPACK => read_hash(input, Some(Packing::Listpack), true, settings)?.into(),
        other => read_stream(input, stream::version(other).ok_or(Unreadable::Malformed)?, settings)?.into(),
    };
    require(!value.stored().is_spent())?;
    Ok(value)
}

/// Where an item's parts come from: a packed string, or else the payload itself.
struct Item<'a, 'b, 'c> {
    input: &'a mut Reader<'b>,
    packed: Option<Elements<'c>>,
}

impl Item<'_, '_, '_> {
    fn string(&mut self) -> Read<Bytes> {
        self.packed.as_mut().map_or_else(|| self.input.string(), Elements::next)
    }
}

/// Reads a collection. `add` takes one item, and gives the size that the value has reached.
fn read_items(
    input: &mut Reader,
    packing: Option<Packing>,
    add: &mut dyn FnMut(&mut Item) -> Read<u64>,
) -> Read<()> {
    let (bytes, mut count) =
        if packing.is_some() { (input.string()?, 0) } else { (Bytes::default(), input.number()?) };
    let mut item =
        Item { packed: packing.map(|packing| Elements::open(&bytes, packing)).transpose()?, input };
    while item.packed.as_ref().map_or(count > 0, |packed| !packed.is_empty()) {
        let size = add(&mut item)?;
        item.input.check_room(size)?;
        count = count.saturating_sub(1);
    }
    Ok(())
}

fn read_list(input: &mut Reader, packing: Packing, settings: &Settings) -> Read<List> {
    let mut list = List::default();
    let mut add = |item: &mut Item| {
        list.insert(list.len(), item.string()?);
        Ok(list.bytes())
    };
    read_items(input, None, &mut |node| match if packing == Packing::Ziplist {
        PACKED_ELEMENTS
    } else {
        node.input.number()?
    } {
        ONE_ELEMENT => add(node),
        PACKED_ELEMENTS => read_items(node.input, Some(packing), &mut add).map(|()| 0),
        _ => Err(Unreadable::Malformed),
    })?;
    list.choose_encoding(settings);
    Ok(list)
}

fn read_set(input: &mut Reader, packing: Option<Packing>, settings: &Settings) -> Read<Set> {
    let mut set = if packing == Some(Packing::Listpack) { Set::listpack() } else { Set::default() };
    read_items(input, packing, &mut |item| {
        require(set.insert(&item.string()?, settings))?;
        Ok(set.bytes())
    })?;
    Ok(set)
}

fn read_sorted_set(input: &mut Reader, packing: Option<Packing>, settings: &Settings) -> Read<SortedSet> {
    let mut set = SortedSet::default();
    read_items(input, packing, &mut |item| {
        let member = item.string()?;
        let score = match packing {
            Some(_) => parse_double(&item.string()?).ok_or(Unreadable::Malformed)?,
            None => f64::from_bits(item.input.little_endian(8)?),
        };
        require(!score.is_nan() && set.score(&member).is_none())?;
        set.insert(&member, score, settings);
        Ok(set.bytes())
    })?;
    Ok(set)
}

fn read_hash(input: &mut Reader, packing: Option<Packing>, expires: bool, settings: &Settings) -> Read<Hash> {
    let (mut hash, mut expiries) = (Hash::default(), Vec::new());
    let soonest = if expires { input.time()? } else { 0 };
    read_items(input, packing, &mut |item| {
        let offset = if expires && packing.is_none() { item.input.number()?.checked_sub(1) } else { None };
        let (field, value) = (item.string()?, item.string()?);
        let at = match &mut item.packed {
            Some(packed) if expires => Some(packed.integer()? as u64).filter(|&at| at > 0),
            _ => offset.map(|offset| soonest.saturating_add(offset)),
        };
        require(hash.insert(&field, &value, settings) && at <= Some(LATEST_EXPIRY))?;
        expiries.extend(at.map(|at| (field, at)));
        Ok(hash.bytes())
    })?;
    if expires {
        hash.expect_expiries();
    }
    // Each goes before those with the same time, so this keeps their order.
    expiries.iter().rev().for_each(|(field, at)| _ = hash.set_expiry(field, Some(*at)));
    Ok(hash)
}

//! The contents of a value, as a card shows them.

use std::ops::Range;

use redstep::inspect::Value;
use redstep_base::number::format_double;
use redstep_protocol::{Excerpt, Group, Item, KEY_ITEMS, KeyKind, Pending};

use super::excerpts::Scrolled;
use crate::brief::{self, LABEL_BYTES};

/// Bytes of a string value on its card.
const STRING_BYTES: usize = 1024;

/// A value's kind and length.
pub(super) fn describe(value: &Value) -> (KeyKind, u32) {
    let (kind, length) = match value {
        Value::String(string) => (KeyKind::String, string.len()),
        Value::List(list) => (KeyKind::List, list.len()),
        Value::Hash(hash) => (KeyKind::Hash, hash.len()),
        Value::Set(set) => (KeyKind::Set, set.len()),
        Value::SortedSet(set) => (KeyKind::SortedSet, set.len()),
        Value::Stream(stream) => (KeyKind::Stream, stream.len()),
    };
    (kind, length as u32)
}

/// The items at `positions`, each cut to its start.
pub(super) fn items(value: &Value, positions: Range<usize>) -> Vec<Item> {
    scrolled_items("", value, positions, &Scrolled::default())
}

/// The items at `positions` of the card with this ID, each as far as the reader has scrolled it.
pub(super) fn scrolled_items(
    id: &str,
    value: &Value,
    positions: Range<usize>,
    scrolled: &Scrolled,
) -> Vec<Item> {
    let length = describe(value).1 as usize;
    let positions = positions.start.min(length)..positions.end.min(length);
    let mut index = positions.start;
    let room = if matches!(value, Value::String(_)) { STRING_BYTES } else { LABEL_BYTES };
    let mut item = |name: &[u8], value: &[&[u8]]| {
        let (name, name_excerpt) = scrolled.text(format!("{id}/name{index}"), &[name], room);
        let (value, value_excerpt) = scrolled.text(format!("{id}/value{index}"), value, room);
        index += 1;
        Item { name, value, name_excerpt, value_excerpt, ..Item::default() }
    };
    match value {
        Value::String(string) => vec![item(b"", &[string])],
        Value::List(list) => list.at(positions).map(|element| item(b"", &[element])).collect(),
        Value::Set(set) => set.at(positions).map(|member| item(b"", &[member])).collect(),
        Value::Hash(hash) => {
            let fields = hash.at(positions).map(|(field, value)| Item {
                expires_at: hash.expiry(field).map(|at| at as f64),
                ..item(field, &[value])
            });
            fields.collect()
        }
        Value::SortedSet(set) => set
            .at(positions)
            .map(|(member, score)| item(member, &[format_double(score).as_bytes()]))
            .collect(),
        Value::Stream(stream) => {
            let entries = stream.entries().at(positions).map(|(id, fields)| {
                let pairs = fields
                    .as_chunks()
                    .0
                    .iter()
                    .flat_map(|[field, value]| [b", ", &field[..], b" ", &value[..]]);
                item(id.to_string().as_bytes(), &pairs.skip(1).collect::<Vec<_>>())
            });
            entries.collect()
        }
    }
}

/// Marks each of `items` whose start, in `starts`, has no counterpart in `before`.
pub(super) fn mark_changes(items: &mut [Item], starts: &[Item], mut before: Vec<Item>) {
    for (item, start) in items.iter_mut().zip(starts) {
        let is_same = |old: &Item| {
            (&old.name, &old.value, old.expires_at) == (&start.name, &start.value, start.expires_at)
        };
        match before.iter().position(is_same) {
            Some(at) => _ = before.swap_remove(at),
            None => item.changed = true,
        }
    }
}

pub(super) fn groups(id: &str, value: &Value, scrolled: &Scrolled) -> (Vec<Group>, Option<Excerpt>) {
    let Value::Stream(stream) = value else { return Default::default() };
    let page = KEY_ITEMS as usize;
    let (shown, excerpt) = scrolled.excerpt(format!("{id}/groups"), page, stream.groups().len());
    let groups = stream.groups().at(shown.clone()).zip(shown).map(|((name, group), index)| {
        let (shown, pending_excerpt) =
            scrolled.excerpt(format!("{id}/pending{index}"), page, group.pending().len());
        let pending = group.pending().at(shown).map(|(id, pending)| Pending {
            id: id.to_string(),
            consumer: brief::value(&pending.consumer),
            deliveries: pending.deliveries.clamp(0, u32::MAX.into()) as u32,
        });
        Group {
            name: brief::value(name),
            last_delivered: group.last_id.to_string(),
            pending_count: group.pending().len() as u32,
            pending: pending.collect(),
            pending_excerpt,
        }
    });
    (groups.collect(), excerpt)
}

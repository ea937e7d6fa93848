//! The contents of a value, as a card shows them.

use std::ops::Range;

use redstep::inspect::Value;
use redstep_base::number::format_double;
use redstep_protocol::{Group, Item, KEY_ITEMS, KeyKind, Pending};

use crate::brief::{self, value as text};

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

pub(super) fn items(value: &Value, positions: Range<usize>) -> Vec<Item> {
    let length = describe(value).1 as usize;
    let positions = positions.start.min(length)..positions.end.min(length);
    let item = |name, value| Item { name, value, changed: false };
    let element = |element: &[u8]| item(String::new(), text(element));
    match value {
        Value::String(string) => vec![item(String::new(), brief::escaped(string, STRING_BYTES))],
        Value::List(list) => list.at(positions).map(|bytes| element(bytes)).collect(),
        Value::Set(set) => set.at(positions).map(|bytes| element(bytes)).collect(),
        Value::Hash(hash) => {
            hash.at(positions).map(|(field, value)| item(text(field), text(value))).collect()
        }
        Value::SortedSet(set) => {
            set.at(positions).map(|(member, score)| item(text(member), format_double(score))).collect()
        }
        Value::Stream(stream) => {
            let entries = stream.entries().at(positions).map(|(id, fields)| {
                let pairs = fields.as_chunks().0.iter().take(KEY_ITEMS as usize);
                let pairs: Vec<_> =
                    pairs.map(|[field, value]| format!("{} {}", text(field), text(value))).collect();
                item(id.to_string(), brief::label(&pairs.join(", ")))
            });
            entries.collect()
        }
    }
}

/// Marks the items that have no counterpart in `before`.
pub(super) fn mark_changes(items: &mut [Item], mut before: Vec<Item>) {
    for item in items {
        match before.iter().position(|old| old == item) {
            Some(at) => _ = before.swap_remove(at),
            None => item.changed = true,
        }
    }
}

pub(super) fn groups(value: &Value) -> Vec<Group> {
    let Value::Stream(stream) = value else { return Vec::new() };
    let groups = stream.groups().iter().take(KEY_ITEMS as usize).map(|(name, group)| {
        let pending = group.pending().iter().take(KEY_ITEMS as usize).map(|(id, pending)| Pending {
            id: id.to_string(),
            consumer: text(&pending.consumer),
            deliveries: pending.deliveries.clamp(0, u32::MAX.into()) as u32,
        });
        Group {
            name: text(name),
            last_delivered: group.last_id.to_string(),
            pending_count: group.pending().len() as u32,
            pending: pending.collect(),
        }
    });
    groups.collect()
}

//! An append-only log of entries, with the groups that consume it.

mod group;
mod id;
pub(crate) mod producers;
mod trim;

use std::rc::Rc;

pub(crate) use group::{Consumer, ConsumerGroup, Pending};
pub(crate) use id::StreamId;
use producers::{Producers, Retention};
pub(crate) use trim::{References, Threshold};

use super::Stored;
use crate::Bytes;
use crate::engine::collections::SortedMap;
use crate::engine::config::Settings;

/// Field names and values, alternating.
pub(crate) type Fields = Rc<[Bytes]>;

#[derive(Clone, Default, Hash)]
pub struct Stream {
    entries: SortedMap<StreamId, Fields>,
    /// By the first ID that each ever held.
    blocks: SortedMap<StreamId, Block>,
    groups: SortedMap<Bytes, ConsumerGroup>,
    pub last_id: StreamId,
    /// The greatest ID that XDEL has removed.
    pub max_deleted_id: StreamId,
    pub entries_added: i64,
    pub(crate) producers: Producers,
    bytes: u64,
}

/// Redis packs entries into blocks, and approximate trimming (`~`) removes only whole ones.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct Block {
    pub last_id: StreamId,
    added: u64,
    pub live: u64,
    packed_bytes: u64,
}

impl Stream {
    pub fn new(settings: &Settings) -> Self {
        let mut stream = Self::default();
        stream.producers.set_retention(Retention::of(settings));
        stream
    }

    pub fn entries(&self) -> &SortedMap<StreamId, Fields> {
        &self.entries
    }

    pub fn groups(&self) -> &SortedMap<Bytes, ConsumerGroup> {
        &self.groups
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn blocks(&self) -> &SortedMap<StreamId, Block> {
        &self.blocks
    }

    /// The size of the radix tree in which Redis would index the blocks.
    pub fn radix_node_count(&self) -> usize {
        fn nodes(keys: &[[u8; 16]], depth: usize) -> usize {
            let (Some(first), Some(last), 0..16) = (keys.first(), keys.last(), depth) else { return 1 };
            match (depth..16).take_while(|&at| first[at] == last[at]).count() {
                0 => keys
                    .chunk_by(|a, b| a[depth] == b[depth])
                    .fold(1, |sum, keys| sum + nodes(keys, depth + 1)),
                shared => 1 + nodes(keys, depth + shared),
            }
        }
        nodes(&self.blocks.iter().map(|&(id, _)| id.to_be_bytes()).collect::<Vec<_>>(), 0)
    }

    pub fn first_id(&self) -> StreamId {
        self.entries.first().map_or(StreamId::MIN, |&(id, _)| id)
    }

    /// The ID of the last entry that is still there.
    pub fn top_id(&self) -> Option<StreamId> {
        self.entries.last().map(|&(id, _)| id)
    }

    /// `id` must be greater than `last_id`.
    pub fn append(&mut self, id: StreamId, fields: &[Bytes], settings: &Settings) {
        let text_bytes: u64 = fields.iter().map(|field| field.len() as u64).sum();
        let is_under = |used: u64, most: i64| most == 0 || used < most as u64;
        let has_room = |(_, block): &(StreamId, Block)| {
            is_under(block.added, settings.stream_node_max_entries)
                && is_under(block.packed_bytes + text_bytes, settings.stream_node_max_bytes)
        };
        // XSETID can go back to before the start of an emptied block.
        while let Some(&(start, _)) = self.blocks.last().filter(|(start, _)| *start >= id) {
            self.blocks.remove(&start);
        }
        let start = self.blocks.last().copied().filter(has_room).map_or(id, |(start, _)| start);
        self.append_to_block(start, id, fields, true);
        (self.last_id, self.entries_added) = (id, self.entries_added.wrapping_add(1));
    }

    /// An entry that is not live only takes up room in its block, as a deleted one does.
    pub fn append_to_block(&mut self, start: StreamId, id: StreamId, fields: &[Bytes], is_live: bool) {
        const PACKED_ENTRY_OVERHEAD: u64 = 10;
        let block = self.blocks.get(&start).copied().unwrap_or_default();
        // A block stores its first entry's field names once, and entries mostly repeat them.
        let value_bytes: u64 = fields.iter().skip(1).step_by(2).map(|value| value.len() as u64 + 2).sum();
        let packed_bytes = block.packed_bytes + PACKED_ENTRY_OVERHEAD + value_bytes;
        let (added, live) = (block.added + 1, block.live + u64::from(is_live));
        // Deleted entries count only if they come after every live one.
        let last_id = if is_live { id } else { id.max(block.last_id) };
        self.blocks.insert(start, Block { last_id, added, live, packed_bytes });
        if is_live {
            self.entries.insert(id, fields.into());
            self.bytes += entry_bytes(fields);
        }
    }

    pub fn put_group(&mut self, name: &Bytes, group: ConsumerGroup) {
        self.bytes += name.len() as u64 + group.bytes();
        self.groups.insert(name.clone(), group);
    }

    pub fn take_group(&mut self, name: &Bytes) -> Option<ConsumerGroup> {
        let group = self.groups.remove(name)?;
        self.bytes -= name.len() as u64 + group.bytes();
        Some(group)
    }

    /// Changes a group, if there is one of this name, with the entries at hand.
    pub fn with_group<T>(
        &mut self,
        name: &Bytes,
        change: impl FnOnce(&Self, &mut ConsumerGroup) -> T,
    ) -> Option<T> {
        let mut group = self.take_group(name)?;
        let result = change(self, &mut group);
        self.put_group(name, group);
        Some(result)
    }

    /// Whether XDEL has left a hole at or after `id`, which spoils counting from there.
    fn has_hole_from(&self, id: StreamId) -> bool {
        self.len() > 0 && self.max_deleted_id != StreamId::MIN && id <= self.max_deleted_id
    }

    /// How many entries were ever added up to `id`, where the stream's edges tell.
    pub fn added_up_to(&self, id: StreamId) -> Option<i64> {
        if self.entries_added == 0 || (self.len() == 0 && id <= self.last_id) {
            Some(self.entries_added)
        } else if id != StreamId::MIN && id < self.max_deleted_id {
            None
        } else if id == self.last_id {
            Some(self.entries_added)
        } else if id <= self.first_id() && !self.has_hole_from(self.first_id()) {
            Some(self.entries_added.wrapping_sub(self.len() as i64) + i64::from(id == self.first_id()))
        } else {
            None
        }
    }
}

fn entry_bytes(fields: &[Bytes]) -> u64 {
    const ENTRY_OVERHEAD: u64 = 80;
    const FIELD_OVERHEAD: u64 = 32;
    ENTRY_OVERHEAD + fields.iter().map(|field| field.len() as u64 + FIELD_OVERHEAD).sum::<u64>()
}

impl Stored for Stream {
    fn bytes(&self) -> u64 {
        self.bytes + self.producers.bytes()
    }

    fn part_expires_at(&self) -> Option<u64> {
        self.producers.expires_at()
    }

    fn encoding(&self) -> &'static str {
        "stream"
    }
}

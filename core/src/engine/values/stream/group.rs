//! A consumer group: how far it has read, and who holds each unacknowledged entry.

use super::{Stream, StreamId};
use crate::Bytes;
use crate::engine::collections::SortedMap;

const RECORD_OVERHEAD: u64 = 128;

#[derive(Clone, Default, Hash)]
pub struct ConsumerGroup {
    pub last_id: StreamId,
    /// Unknown after a jump to an arbitrary ID or past a deleted entry.
    pub entries_read: Option<i64>,
    pending: SortedMap<StreamId, Pending>,
    consumers: SortedMap<Bytes, Consumer>,
    name_bytes: u64,
}

/// An entry that was delivered and not yet acknowledged.
#[derive(Clone, Hash)]
pub struct Pending {
    pub consumer: Bytes,
    pub delivered_at: u64,
    pub deliveries: i64,
}

#[derive(Clone, Default)]
pub struct Consumer {
    /// When it last tried to read or claim.
    pub seen_at: u64,
    /// When it last got an entry.
    pub active_at: Option<u64>,
    pub pending: SortedMap<StreamId, ()>,
}

/// Its times change with every idle read and only XINFO shows them, so they are left out.
impl std::hash::Hash for Consumer {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.pending.hash(state);
    }
}

impl ConsumerGroup {
    pub fn pending(&self) -> &SortedMap<StreamId, Pending> {
        &self.pending
    }

    pub fn consumers(&self) -> &SortedMap<Bytes, Consumer> {
        &self.consumers
    }

    pub(super) fn bytes(&self) -> u64 {
        self.name_bytes + (1 + self.pending.len() + self.consumers.len()) as u64 * RECORD_OVERHEAD
    }

    /// Notes that a consumer was here, and says whether it is new.
    pub fn see(&mut self, name: &Bytes, now: u64) -> bool {
        let consumer = Consumer { seen_at: now, ..self.consumers.get(name).cloned().unwrap_or_default() };
        let is_new = self.consumers.insert(name.clone(), consumer).is_none();
        self.name_bytes += if is_new { name.len() as u64 } else { 0 };
        is_new
    }

    /// Drops a consumer with its pending entries, and counts those.
    pub fn remove_consumer(&mut self, name: &Bytes) -> Option<usize> {
        let consumer = self.consumers.remove(name)?;
        self.name_bytes -= name.len() as u64;
        for (id, ()) in consumer.pending.iter() {
            self.pending.remove(id);
        }
        Some(consumer.pending.len())
    }

    /// Makes an entry pending for a consumer, taking it from whoever had it.
    pub fn assign(&mut self, id: StreamId, pending: Pending, now: u64) {
        self.acknowledge(id);
        if let Some(consumer) = self.consumers.get_mut(&pending.consumer) {
            consumer.active_at = Some(now);
            consumer.pending.insert(id, ());
        }
        self.pending.insert(id, pending);
    }

    /// Counts another delivery to the same consumer.
    pub fn redeliver(&mut self, id: StreamId, now: u64) {
        if let Some(pending) = self.pending.get_mut(&id) {
            (pending.delivered_at, pending.deliveries) = (now, pending.deliveries.saturating_add(1));
        }
    }

    /// Says whether the entry was pending.
    pub fn acknowledge(&mut self, id: StreamId) -> bool {
        let Some(pending) = self.pending.remove(&id) else { return false };
        if let Some(consumer) = self.consumers.get_mut(&pending.consumer) {
            consumer.pending.remove(&id);
        }
        true
    }

    /// Moves on to the stream's next entry.
    pub fn advance_to(&mut self, id: StreamId, stream: &Stream) {
        let can_count = self.last_id >= stream.first_id() && !stream.has_hole_from(self.last_id);
        self.entries_read = match self.entries_read {
            Some(read) if can_count => Some(read.wrapping_add(1)),
            _ => stream.added_up_to(id),
        };
        self.last_id = id;
    }

    /// How many entries the group has yet to read, where that can be known without counting.
    pub fn lag(&self, stream: &Stream) -> Option<i64> {
        if stream.len() == 0 || self.last_id.max(stream.max_deleted_id) < stream.first_id() {
            return Some(stream.len() as i64);
        }
        let counted = self.entries_read.filter(|_| !stream.has_hole_from(self.last_id));
        Some(stream.entries_added.wrapping_sub(counted.or_else(|| stream.added_up_to(self.last_id))?))
    }
}

//! A consumer group: how far it has read, and who holds each unacknowledged entry.

use std::hash::{Hash, Hasher};

use super::{Stream, StreamId};
use crate::Bytes;
use crate::engine::collections::SortedMap;

const RECORD_OVERHEAD: u64 = 128;

#[derive(Clone, Default)]
pub struct ConsumerGroup {
    pub last_id: StreamId,
    /// Unknown after a jump to an arbitrary ID or past a deleted entry.
    pub entries_read: Option<i64>,
    pending: SortedMap<StreamId, Pending>,
    consumers: SortedMap<Bytes, Consumer>,
    /// The pending entries as CLAIM takes them: those that were released, then the longest idle.
    queue: SortedMap<(Option<u64>, u64), StreamId>,
    turns: u64,
    name_bytes: u64,
}

/// An entry that was delivered and not yet acknowledged.
#[derive(Clone)]
pub struct Pending {
    /// Empty if it was released.
    pub consumer: Bytes,
    /// Nothing if XNACK has released it for anyone to claim.
    pub delivered_at: Option<u64>,
    pub deliveries: i64,
    /// Its place in the queue among those with the same time.
    turn: u64,
}

impl Pending {
    pub fn new(consumer: &Bytes, delivered_at: u64, deliveries: i64) -> Self {
        Self { consumer: consumer.clone(), delivered_at: Some(delivered_at), deliveries, turn: 0 }
    }

    pub fn released(deliveries: i64) -> Self {
        Self { consumer: Bytes::default(), delivered_at: None, deliveries, turn: 0 }
    }

    /// Nothing if it was released, which is as good as any idle time.
    pub fn idle(&self, now: u64) -> Option<i64> {
        self.delivered_at.map(|at| now.saturating_sub(at) as i64)
    }
}

/// Turns only ever grow, so the order that they give stands in for them.
impl Hash for ConsumerGroup {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.last_id, self.entries_read, &self.consumers, self.queue.len()).hash(state);
        for (id, pending) in self.queued() {
            (id, &pending.consumer, pending.delivered_at, pending.deliveries).hash(state);
        }
    }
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
impl Hash for Consumer {
    fn hash<H: Hasher>(&self, state: &mut H) {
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

    pub fn bytes(&self) -> u64 {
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
            self.acknowledge(*id);
        }
        Some(consumer.pending.len())
    }

    pub fn set_active(&mut self, name: &Bytes, at: Option<u64>) {
        if let Some(consumer) = self.consumers.get_mut(name) {
            consumer.active_at = at;
        }
    }

    /// Makes an entry pending, taking it from whoever had it.
    pub fn put(&mut self, id: StreamId, pending: Pending) {
        self.acknowledge(id);
        if let Some(consumer) = self.owner_of(&pending) {
            consumer.pending.insert(id, ());
        }
        self.turns += 1;
        self.queue.insert((pending.delivered_at, self.turns), id);
        self.pending.insert(id, Pending { turn: self.turns, ..pending });
    }

    /// Like `put`, and counts as the consumer's activity.
    pub fn assign(&mut self, id: StreamId, pending: Pending, now: u64) {
        self.set_active(&pending.consumer, Some(now));
        self.put(id, pending);
    }

    /// Counts another delivery to the same consumer.
    pub fn redeliver(&mut self, id: StreamId, now: u64) {
        if let Some(pending) = self.pending.get(&id) {
            self.put(id, Pending::new(&pending.consumer, now, pending.deliveries.saturating_add(1)));
        }
    }

    /// Says whether the entry was pending.
    pub fn acknowledge(&mut self, id: StreamId) -> bool {
        let Some(pending) = self.pending.remove(&id) else { return false };
        self.queue.remove(&(pending.delivered_at, pending.turn));
        if let Some(consumer) = self.owner_of(&pending) {
            consumer.pending.remove(&id);
        }
        true
    }

    fn owner_of(&mut self, pending: &Pending) -> Option<&mut Consumer> {
        pending.delivered_at.and_then(|_| self.consumers.get_mut(&pending.consumer))
    }

    fn queued(&self) -> impl Iterator<Item = (StreamId, &Pending)> {
        self.queue.iter().filter_map(|(_, id)| Some((*id, self.pending.get(id)?)))
    }

    /// In the order in which they were released.
    pub fn released(&self) -> impl Iterator<Item = StreamId> {
        self.queued().take_while(|(_, pending)| pending.delivered_at.is_none()).map(|(id, _)| id)
    }

    /// What XREADGROUP's CLAIM can take, in its order, each with the time from which it has lain idle.
    pub fn claimable(&self, stream: &Stream) -> impl Iterator<Item = (StreamId, u64)> {
        let existing = self.queue.iter().filter(|(_, id)| stream.entries().get(id).is_some());
        existing.map(|&((delivered_at, _), id)| (id, delivered_at.unwrap_or(0)))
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

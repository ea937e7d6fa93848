//! What lets a producer repeat an XADD without adding its entry twice.

use std::hash::{Hash, Hasher};

use super::StreamId;
use crate::Bytes;
use crate::engine::collections::{Dict, SortedMap, Tree};
use crate::engine::config::Settings;
use crate::engine::values::deadlines::Deadlines;

const RECORD_OVERHEAD: u64 = 128;
pub(crate) const MOST_SECONDS: i64 = 86_400;
pub(crate) const MOST_RECORDS: i64 = 10_000;

/// How long, and how many of, each producer's additions are remembered.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(crate) struct Retention {
    pub seconds: i64,
    pub records: i64,
}

#[derive(Clone, Default)]
pub(crate) struct Producers {
    retention: Retention,
    producers: SortedMap<Bytes, Producer>,
    /// The time in each producer's oldest entry ID.
    oldest: Deadlines,
    bytes: u64,
    pub added: u64,
    pub duplicates: u64,
}

#[derive(Clone, Default, Hash)]
pub(crate) struct Producer {
    /// By the name that the producer gave each.
    entries: Dict<StreamId>,
    /// Oldest first.
    pub records: Tree<(Bytes, StreamId)>,
}

impl Retention {
    pub fn of(settings: &Settings) -> Self {
        Self { seconds: settings.stream_idmp_duration, records: settings.stream_idmp_maxsize }
    }
}

impl Producers {
    pub fn retention(&self) -> Retention {
        self.retention
    }

    /// A change forgets every record.
    pub fn set_retention(&mut self, retention: Retention) {
        if retention != self.retention {
            *self = Self { retention, added: self.added, duplicates: self.duplicates, ..Self::default() };
        }
    }

    pub fn all(&self) -> &SortedMap<Bytes, Producer> {
        &self.producers
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn find(&self, producer: &Bytes, name: &Bytes) -> Option<StreamId> {
        self.producers.get(producer)?.entries.get(name).copied()
    }

    /// `name` must be new to the producer.
    pub fn record(&mut self, producer: &Bytes, name: &Bytes, id: StreamId) {
        let mut own = self.producers.remove(producer).unwrap_or_default();
        own.entries.insert(name, id);
        own.records.push((name.clone(), id));
        self.bytes += record_bytes(producer, name);
        self.added = self.added.wrapping_add(1);
        if own.records.len() as i64 > self.retention.records {
            self.forget_oldest(producer, &mut own);
        }
        self.put_back(producer, own);
    }

    /// The last millisecond at which it has all its records.
    pub fn expires_at(&self) -> Option<u64> {
        let (_, time) = self.oldest.first()?;
        Some(time.saturating_add(self.retention.seconds as u64 * 1000) - 1)
    }

    pub fn remove_expired(&mut self, now: u64) {
        while self.expires_at().is_some_and(|at| at < now)
            && let Some(producer) = self.oldest.first().map(|(producer, _)| producer.clone())
        {
            let mut own = self.producers.remove(&producer).unwrap_or_default();
            self.forget_oldest(&producer, &mut own);
            self.put_back(&producer, own);
        }
    }

    fn forget_oldest(&mut self, producer: &Bytes, own: &mut Producer) {
        if let Some((name, _)) = own.records.remove(0) {
            own.entries.remove(&name);
            self.bytes -= record_bytes(producer, &name);
        }
    }

    fn put_back(&mut self, producer: &Bytes, own: Producer) {
        self.oldest.set(producer, own.records.first().map(|(_, id)| id.ms));
        if !own.records.is_empty() {
            self.producers.insert(producer.clone(), own);
        }
    }
}

fn record_bytes(producer: &Bytes, name: &Bytes) -> u64 {
    RECORD_OVERHEAD + (producer.len() + name.len()) as u64
}

impl Hash for Producers {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.retention, &self.producers, self.added, self.duplicates).hash(state);
    }
}

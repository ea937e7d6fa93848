//! One numbered database: its keys, their expiries and their total size.

use super::collections::{Dict, SortedMap};
use super::eviction::Usage;
use super::values::Value;
use super::values::deadlines::Deadlines;
use crate::Bytes;

pub(crate) const DATABASES: usize = 16;
/// What a key costs beyond its name and value.
pub(crate) const KEY_OVERHEAD: u64 = 96;

#[derive(Clone, Default)]
pub struct Database {
    entries: Dict<Entry>,
    expiries: SortedMap<(u64, Bytes), ()>,
    /// For each value with parts that expire, such as a hash's fields, the soonest of their times.
    part_expiries: Deadlines,
    bytes: u64,
}

#[derive(Clone)]
pub struct Entry {
    pub value: Value,
    /// The last millisecond at which the key exists.
    pub expires_at: Option<u64>,
    /// What this key adds to the database's total.
    pub bytes: u64,
    pub usage: Usage,
}

impl Database {
    pub fn entries(&self) -> &Dict<Entry> {
        &self.entries
    }

    /// Keys with an expiry, soonest first.
    pub fn expiries(&self) -> &SortedMap<(u64, Bytes), ()> {
        &self.expiries
    }

    pub(crate) fn part_expiries(&self) -> &Deadlines {
        &self.part_expiries
    }

    /// Whether time alone will change it.
    pub fn has_expiries(&self) -> bool {
        !self.expiries.is_empty() || self.part_expiries.len() > 0
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn get(&self, key: &[u8]) -> Option<&Entry> {
        self.entries.get(key)
    }

    /// Call `measure` after changing the value.
    pub fn value_mut(&mut self, key: &[u8]) -> Option<&mut Value> {
        self.entries.get_mut(key).map(|entry| &mut entry.value)
    }

    /// Gives the entry that was there. `usage` is for a new key; an old one keeps its own.
    pub fn insert(
        &mut self,
        key: &Bytes,
        value: Value,
        expires_at: Option<u64>,
        usage: Usage,
    ) -> Option<Entry> {
        let bytes = size(key, &value);
        self.part_expiries.set(key, value.stored().part_expires_at());
        let entry = Entry { value, expires_at, bytes, usage };
        let old =
            self.entries.insert_with(key, |old| Entry { usage: old.map_or(usage, |old| old.usage), ..entry });
        self.bytes = self.bytes + bytes - old.as_ref().map_or(0, |old| old.bytes);
        self.move_expiry(key, old.as_ref().and_then(|old| old.expires_at), expires_at);
        old
    }

    pub fn remove(&mut self, key: &Bytes) -> Option<Entry> {
        let entry = self.entries.remove(key)?;
        self.bytes -= entry.bytes;
        self.part_expiries.set(key, None);
        self.move_expiry(key, entry.expires_at, None);
        Some(entry)
    }

    pub fn set_expiry(&mut self, key: &Bytes, expires_at: Option<u64>) {
        if let Some(entry) = self.entries.get_mut(key) {
            let old = std::mem::replace(&mut entry.expires_at, expires_at);
            self.move_expiry(key, old, expires_at);
        }
    }

    pub fn set_usage(&mut self, key: &[u8], usage: Usage) {
        if let Some(entry) = self.entries.get_mut(key) {
            entry.usage = usage;
        }
    }

    /// Brings the total up to date with a value that changed in place, and gives that value.
    pub fn measure(&mut self, key: &[u8]) -> Option<&Value> {
        let entry = self.entries.get_mut(key)?;
        let bytes = size(key, &entry.value);
        self.part_expiries.set(key, entry.value.stored().part_expires_at());
        self.bytes = self.bytes + bytes - std::mem::replace(&mut entry.bytes, bytes);
        Some(&entry.value)
    }

    fn move_expiry(&mut self, key: &Bytes, old: Option<u64>, new: Option<u64>) {
        if let Some(old) = old {
            self.expiries.remove(&(old, key.clone()));
        }
        if let Some(new) = new {
            self.expiries.insert((new, key.clone()), ());
        }
    }
}

fn size(key: &[u8], value: &Value) -> u64 {
    KEY_OVERHEAD + key.len() as u64 + value.stored().bytes()
}

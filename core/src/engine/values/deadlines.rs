//! Names that each have a time, to be looked up by either.

use crate::Bytes;
use crate::engine::collections::{Dict, SortedMap};

#[derive(Clone, Default)]
pub(crate) struct Deadlines {
    by_name: Dict<u64>,
    by_time: SortedMap<(u64, Bytes), ()>,
}

impl Deadlines {
    pub fn len(&self) -> usize {
        self.by_time.len()
    }

    pub fn get(&self, name: &[u8]) -> Option<u64> {
        self.by_name.get(name).copied()
    }

    /// Soonest first.
    pub fn iter(&self) -> impl Iterator<Item = (&Bytes, u64)> {
        self.by_time.iter().map(|((at, name), ())| (name, *at))
    }

    pub fn first(&self) -> Option<(&Bytes, u64)> {
        self.by_time.first().map(|((at, name), ())| (name, *at))
    }

    pub fn count_before(&self, at: u64) -> usize {
        self.by_time.position(&(at, Bytes::default())).unwrap_or_else(|position| position)
    }

    /// Gives the time that was there.
    pub fn set(&mut self, name: &[u8], at: Option<u64>) -> Option<u64> {
        let old = if self.by_name.is_empty() { None } else { self.get(name) };
        if old == at {
            return old;
        }
        let name = Bytes::from(name);
        if let Some(old) = old {
            self.by_name.remove(&name);
            self.by_time.remove(&(old, name.clone()));
        }
        if let Some(at) = at {
            self.by_name.insert(&name, at);
            self.by_time.insert((at, name), ());
        }
        old
    }
}

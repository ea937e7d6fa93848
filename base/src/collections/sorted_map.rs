//! A persistent map in key order.

use std::ops::Range;

use super::tree::{Iter, Tree};

#[derive(Clone, Hash)]
pub struct SortedMap<K: Clone, V: Clone>(Tree<(K, V)>);

impl<K: Clone, V: Clone> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self(Tree::default())
    }
}

impl<K: Clone + Ord, V: Clone> SortedMap<K, V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.find(|(other, _)| other.cmp(key)).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.find_mut(|(other, _)| other.cmp(key)).map(|(_, value)| value)
    }

    /// Gives the value that was there.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.position(&key) {
            Ok(at) => self.0.get_mut(at).map(|entry| std::mem::replace(&mut entry.1, value)),
            Err(at) => {
                self.0.insert(at, (key, value));
                None
            }
        }
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove(self.position(key).ok()?).map(|(_, value)| value)
    }

    pub fn first(&self) -> Option<&(K, V)> {
        self.0.first()
    }

    pub fn last(&self) -> Option<&(K, V)> {
        self.0.last()
    }

    /// Where `key` is, or else where it belongs.
    pub fn position(&self, key: &K) -> Result<usize, usize> {
        self.0.search(|(other, _)| other.cmp(key))
    }

    pub fn iter(&self) -> Iter<'_, (K, V)> {
        self.0.iter()
    }

    pub fn at(&self, positions: Range<usize>) -> Iter<'_, (K, V)> {
        self.0.range(positions)
    }

    /// The entries from `low` to `high`, both included.
    pub fn between(&self, low: &K, high: &K) -> Iter<'_, (K, V)> {
        let (Ok(start) | Err(start)) = self.position(low);
        self.0.range(start..self.position(high).map_or_else(|at| at, |at| at + 1))
    }
}

//! A persistent map from byte strings, in the order of a fixed hash.

use std::cmp::Ordering;
use std::ops::Range;

use super::Tree;
use crate::Bytes;

/// Hash order makes comparisons cheap and gives SCAN a cursor that survives any change.
#[derive(Clone, Hash)]
pub struct Dict<V: Clone>(Tree<Slot<V>>);

#[derive(Clone, Hash)]
struct Slot<V> {
    hash: u32,
    key: Bytes,
    value: V,
}

impl<V: Clone> Default for Dict<V> {
    fn default() -> Self {
        Self(Tree::default())
    }
}

impl<V: Clone> Dict<V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &[u8]) -> Option<&V> {
        self.0.find(against(hash(key), key)).map(|slot| &slot.value)
    }

    pub fn get_mut(&mut self, key: &[u8]) -> Option<&mut V> {
        self.0.find_mut(against(hash(key), key)).map(|slot| &mut slot.value)
    }

    /// Gives the value that was there.
    pub fn insert(&mut self, key: &Bytes, value: V) -> Option<V> {
        self.insert_with(key, |_| value)
    }

    /// Like `insert`, with a value that is made from the one that was there.
    pub fn insert_with(&mut self, key: &Bytes, value: impl FnOnce(Option<&V>) -> V) -> Option<V> {
        let hash = hash(key);
        match self.0.search(against(hash, key)) {
            Ok(at) => self.0.get_mut(at).map(|slot| {
                let value = value(Some(&slot.value));
                std::mem::replace(&mut slot.value, value)
            }),
            Err(at) => {
                self.0.insert(at, Slot { hash, key: key.clone(), value: value(None) });
                None
            }
        }
    }

    pub fn remove(&mut self, key: &[u8]) -> Option<V> {
        let at = self.0.search(against(hash(key), key)).ok()?;
        self.0.remove(at).map(|slot| slot.value)
    }

    /// Whether it has the same keys as `other`, with values that are alike.
    pub fn is_like(&self, other: &Self, alike: impl Fn(&V, &V) -> bool) -> bool {
        self.0.is_like(&other.0, &|a, b| a.key == b.key && alike(&a.value, &b.value))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Bytes, &V)> {
        self.at(0..self.len())
    }

    pub fn at(&self, positions: Range<usize>) -> impl ExactSizeIterator<Item = (&Bytes, &V)> {
        self.0.range(positions).map(|slot| (&slot.key, &slot.value))
    }

    pub fn nth(&self, position: usize) -> Option<(&Bytes, &V)> {
        self.0.get(position).map(|slot| (&slot.key, &slot.value))
    }

    /// The next cursor (0 at the end) and about `count` entries from `cursor` on.
    pub fn scan(&self, cursor: u64, count: usize) -> (u64, impl ExactSizeIterator<Item = (&Bytes, &V)>) {
        let start = self.0.partition_point(&|slot| u64::from(slot.hash) < cursor);
        // Keys with one hash share a cursor, so a batch never ends among them.
        let end = match self.0.get(start.saturating_add(count.max(1) - 1)) {
            Some(last) => self.0.partition_point(&|slot| slot.hash <= last.hash),
            None => self.len(),
        };
        (self.0.get(end).map_or(0, |slot| slot.hash.into()), self.at(start..end))
    }
}

fn against<V>(hash: u32, key: &[u8]) -> impl Fn(&Slot<V>) -> Ordering {
    move |slot| slot.hash.cmp(&hash).then_with(|| (*slot.key).cmp(key))
}

/// The same on every platform. A collision costs only a comparison of the keys.
pub fn hash(key: &[u8]) -> u32 {
    const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(ODD_MULTIPLIER);
    let (words, tail) = key.as_chunks();
    let hash = words.iter().fold(key.len() as u64, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    (mix(hash, tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_sees_every_lasting_key_once_while_others_come_and_go() {
        let mut dict = Dict::default();
        for n in 0..500 {
            dict.insert(&format!("lasting:{n}").into(), true);
        }
        let (mut cursor, mut seen) = (0, 0);
        for round in 0.. {
            let (next, batch) = dict.scan(cursor, 7);
            seen += batch.filter(|(_, lasting)| **lasting).count();
            dict.insert(&format!("passing:{round}").into(), false);
            dict.remove(format!("passing:{}", round - 9).as_bytes());
            cursor = next;
            if cursor == 0 {
                break;
            }
        }
        assert_eq!(seen, 500);
    }
}

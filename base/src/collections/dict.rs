//! A persistent map from byte strings, in the order of a fixed hash.

use std::cell::Cell;
use std::cmp::Ordering;
use std::ops::Range;

use super::Tree;
use super::tree::Sought;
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
        self.0.look_up(Key::new(key)).map(|slot| &slot.value)
    }

    pub fn get_mut(&mut self, key: &[u8]) -> Option<&mut V> {
        self.0.look_up_mut(Key::new(key)).map(|slot| &mut slot.value)
    }

    /// Gives the value that was there.
    pub fn insert(&mut self, key: &Bytes, value: V) -> Option<V> {
        self.insert_with(key, |_| value)
    }

    /// Like `insert`, with a value that is made from the one that was there.
    pub fn insert_with(&mut self, key: &Bytes, value: impl FnOnce(Option<&V>) -> V) -> Option<V> {
        let hash = hash(key);
        match self.0.search_for(Key { hash, bytes: key }) {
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
        let at = self.0.search_for(Key::new(key)).ok()?;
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

struct Key<'a> {
    hash: u32,
    bytes: &'a [u8],
}

impl<'a> Key<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { hash: hash(bytes), bytes }
    }
}

/// The note on a subtree is the hash of its first key.
impl<V> Sought<Slot<V>> for Key<'_> {
    fn reaches<'a>(&self, first: impl Fn() -> &'a Slot<V>, note: &Cell<u32>) -> bool
    where
        V: 'a,
    {
        if note.get() == 0 {
            note.set(first().hash);
        }
        if note.get() == self.hash { *first().key <= *self.bytes } else { note.get() < self.hash }
    }

    /// A scan beats halving here, because the processor can fetch the slots side by side.
    fn position_in(&self, slots: &[Slot<V>]) -> Result<usize, usize> {
        for (at, slot) in slots.iter().enumerate().skip_while(|(_, slot)| slot.hash < self.hash) {
            match slot.hash.cmp(&self.hash).then_with(|| (*slot.key).cmp(self.bytes)) {
                Ordering::Less => {}
                Ordering::Equal => return Ok(at),
                Ordering::Greater => return Err(at),
            }
        }
        Err(slots.len())
    }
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
    fn acts_like_a_map_and_leaves_its_clones_alone() {
        let mut random = crate::random::Random::new(1);
        // Among this many keys, some share a hash.
        let mut by_hash = std::collections::HashMap::new();
        let keys = (0..400_000_u64).map(|_| Bytes::from(random.next_u64().to_string()));
        let twins = keys.filter_map(|key| Some([by_hash.insert(hash(&key), key.clone())?, key]));
        let mut keys: Vec<Bytes> = twins.flatten().collect();
        assert!(keys.len() > 10);
        keys.extend((0..3000).map(|n| Bytes::from(n.to_string())));

        let (mut dict, mut model, mut snapshots) =
            (Dict::default(), std::collections::BTreeMap::new(), Vec::new());
        for step in 0..40_000 {
            let key = &keys[random.below(keys.len())];
            if random.below(10) < if step % 20_000 < 10_000 { 9 } else { 1 } {
                assert_eq!(dict.insert(key, step), model.insert(key, step));
            } else {
                assert_eq!(dict.remove(key), model.remove(key));
            }
            if step % 2000 == 0 {
                snapshots.push((dict.clone(), model.clone()));
            }
        }
        for (dict, model) in snapshots {
            assert!(keys.iter().all(|key| dict.get(key) == model.get(key)));
        }
    }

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

//! Lists.

use std::ops::Range;

use super::Stored;
use crate::Bytes;
use crate::engine::collections::Tree;
use crate::engine::config::Settings;

const ELEMENT_OVERHEAD: u64 = 48;

#[derive(Clone, Default, Hash)]
pub struct List {
    elements: Tree<Bytes>,
    element_bytes: u64,
    /// Redis would hold it in a quicklist rather than in one listpack.
    quicklist: bool,
}

impl List {
    pub fn is_like(&self, other: &Self) -> bool {
        self.quicklist == other.quicklist && self.elements.is_like(&other.elements, &|a, b| a == b)
    }

    pub fn collect(elements: impl IntoIterator<Item = Bytes>, settings: &Settings) -> Self {
        let mut list = Self::default();
        elements.into_iter().for_each(|element| list.insert(list.len(), element));
        list.choose_encoding(settings);
        list
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn get(&self, index: usize) -> Option<&Bytes> {
        self.elements.get(index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Bytes> + ExactSizeIterator {
        self.elements.iter()
    }

    pub fn at(&self, positions: Range<usize>) -> impl DoubleEndedIterator<Item = &Bytes> + ExactSizeIterator {
        self.elements.range(positions)
    }

    pub fn insert(&mut self, index: usize, element: Bytes) {
        self.element_bytes += element.len() as u64;
        self.elements.insert(index, element);
    }

    pub fn remove(&mut self, index: usize) -> Option<Bytes> {
        let element = self.elements.remove(index)?;
        self.element_bytes -= element.len() as u64;
        Some(element)
    }

    /// The most elements, and the most bytes, that Redis puts in one listpack.
    pub fn node_limits(settings: &Settings) -> (u64, u64) {
        const COUNTED_LISTPACK_BYTES: u64 = 8192;
        match settings.list_max_listpack_size {
            count @ 0.. => (count.max(1) as u64, COUNTED_LISTPACK_BYTES),
            level => (u64::MAX, 2048 << level.unsigned_abs().min(5)),
        }
    }

    /// Call this after a change. Redis goes back to a listpack only at half the size at which it left one.
    pub fn choose_encoding(&mut self, settings: &Settings) {
        let (most_elements, most_bytes) = Self::node_limits(settings);
        let halving = u32::from(self.quicklist);
        let (len, packed_bytes) = (self.len() as u64, 7 + self.element_bytes + 2 * self.len() as u64);
        self.quicklist = len > most_elements >> halving || packed_bytes > most_bytes >> halving;
    }
}

impl Stored for List {
    fn bytes(&self) -> u64 {
        self.element_bytes + self.len() as u64 * ELEMENT_OVERHEAD
    }

    fn encoding(&self) -> &'static str {
        if self.quicklist { "quicklist" } else { "listpack" }
    }

    fn is_spent(&self) -> bool {
        self.elements.is_empty()
    }
}

//! What hashes and sets share: unique names that keep an order for as long as Redis's would.

use std::ops::Range;

use crate::Bytes;
use crate::engine::collections::{Dict, Tree};

#[derive(Clone, Hash)]
pub struct Members<V: Clone> {
    dict: Dict<V>,
    /// The order of Redis's listpack or intset. Its hash table has none.
    order: Option<Tree<Bytes>>,
}

impl<V: Clone> Default for Members<V> {
    fn default() -> Self {
        Self { dict: Dict::default(), order: Some(Tree::default()) }
    }
}

impl<V: Clone> Members<V> {
    pub fn dict(&self) -> &Dict<V> {
        &self.dict
    }

    pub fn order(&self) -> Option<&Tree<Bytes>> {
        self.order.as_ref()
    }

    /// As Redis's move to a hash table, this is never undone.
    pub fn forget_order(&mut self) {
        self.order = None;
    }

    pub fn nth(&self, position: usize) -> Option<(&Bytes, &V)> {
        let Some(order) = &self.order else { return self.dict.nth(position) };
        order.get(position).and_then(|name| Some((name, self.dict.get(name)?)))
    }

    pub fn at(&self, positions: Range<usize>) -> Box<dyn Iterator<Item = (&Bytes, &V)> + '_> {
        match &self.order {
            Some(order) => {
                Box::new(order.range(positions).filter_map(|name| Some((name, self.dict.get(name)?))))
            }
            None => Box::new(self.dict.at(positions)),
        }
    }

    /// Gives the value that was there. A new name takes `position` in the order.
    pub fn insert(&mut self, name: &Bytes, value: V, position: usize) -> Option<V> {
        let old = self.dict.insert(name, value);
        if let (None, Some(order)) = (&old, &mut self.order) {
            order.insert(position, name.clone());
        }
        old
    }

    /// Gives an existing name another place in the order.
    pub fn move_to(&mut self, name: &Bytes, position: usize) {
        if let Some(order) = &mut self.order
            && let Some(old) = order.iter().position(|other| other == name)
        {
            order.remove(old);
            order.insert(position, name.clone());
        }
    }

    pub fn remove(&mut self, name: &[u8]) -> Option<V> {
        let old = self.dict.remove(name)?;
        if let Some(order) = &mut self.order {
            let position = order.iter().position(|other| **other == *name)?;
            order.remove(position);
        }
        Some(old)
    }
}

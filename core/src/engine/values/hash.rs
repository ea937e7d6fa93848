//! Fields and their values.

use std::ops::Range;

use super::Stored;
use super::members::Members;
use crate::Bytes;
use crate::engine::config::Settings;

const FIELD_OVERHEAD: u64 = 96;

#[derive(Clone, Default, std::hash::Hash)]
pub struct Hash {
    fields: Members<Bytes>,
    text_bytes: u64,
}

impl Hash {
    pub fn len(&self) -> usize {
        self.fields.dict().len()
    }

    pub fn get(&self, field: &[u8]) -> Option<&Bytes> {
        self.fields.dict().get(field)
    }

    pub fn fields(&self) -> &Members<Bytes> {
        &self.fields
    }

    /// In order of insertion, while the hash is small.
    pub fn iter(&self) -> impl Iterator<Item = (&Bytes, &Bytes)> {
        self.at(0..self.len())
    }

    pub fn at(&self, positions: Range<usize>) -> impl Iterator<Item = (&Bytes, &Bytes)> {
        self.fields.at(positions)
    }

    /// Redis converts ahead of a command that brings more fields than a listpack may hold.
    pub fn expect(&mut self, fields: usize, settings: &Settings) {
        if fields as i64 > settings.hash_max_listpack_entries {
            self.fields.forget_order();
        }
    }

    /// Says whether the field is new.
    pub fn insert(&mut self, field: &Bytes, value: &Bytes, settings: &Settings) -> bool {
        let old = self.fields.insert(field, value.clone(), self.len());
        self.text_bytes += (field.len() + value.len()) as u64;
        self.text_bytes -= old.as_ref().map_or(0, |old| field.len() + old.len()) as u64;
        self.expect(self.len(), settings);
        if field.len().max(value.len()) as i64 > settings.hash_max_listpack_value {
            self.fields.forget_order();
        }
        old.is_none()
    }

    pub fn remove(&mut self, field: &[u8]) -> bool {
        let Some(old) = self.fields.remove(field) else { return false };
        self.text_bytes -= (field.len() + old.len()) as u64;
        true
    }
}

impl Stored for Hash {
    fn bytes(&self) -> u64 {
        self.text_bytes + self.len() as u64 * FIELD_OVERHEAD
    }

    fn encoding(&self) -> &'static str {
        if self.fields.order().is_some() { "listpack" } else { "hashtable" }
    }

    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

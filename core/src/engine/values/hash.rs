//! Fields and their values.

use std::hash::Hasher;
use std::ops::Range;

use super::Stored;
use super::deadlines::Deadlines;
use super::members::Members;
use crate::Bytes;
use crate::engine::config::Settings;

const FIELD_OVERHEAD: u64 = 96;
const EXPIRY_OVERHEAD: u64 = 96;
/// Redis has 46 bits for a field's expiry time.
pub(crate) const LATEST_EXPIRY: u64 = (1 << 46) - 1;

#[derive(Clone, Default)]
pub struct Hash {
    fields: Members<Bytes>,
    text_bytes: u64,
    /// The last millisecond at which each field exists. Once a hash has these, it has another encoding.
    expiries: Option<Deadlines>,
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

    /// Says whether the field is new. An old one keeps its expiry.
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

    /// Like `insert`, but ends the field's expiry.
    pub fn replace(&mut self, field: &Bytes, value: &Bytes, settings: &Settings) -> bool {
        self.set_expiry(field, None);
        self.insert(field, value, settings)
    }

    pub fn remove(&mut self, field: &[u8]) -> bool {
        let Some(old) = self.fields.remove(field) else { return false };
        self.text_bytes -= (field.len() + old.len()) as u64;
        if let Some(expiries) = &mut self.expiries {
            expiries.set(field, None);
        }
        true
    }

    /// The last millisecond at which the field exists.
    pub fn expiry(&self, field: &[u8]) -> Option<u64> {
        self.expiries.as_ref()?.get(field)
    }

    /// Soonest first.
    pub fn expiries(&self) -> impl Iterator<Item = (&Bytes, u64)> {
        self.expiries.iter().flat_map(Deadlines::iter)
    }

    pub fn expect_expiries(&mut self) {
        self.expiries.get_or_insert_default();
    }

    /// Gives the expiry that was there. A small hash keeps its fields in the order in which they expire.
    pub fn set_expiry(&mut self, field: &Bytes, at: Option<u64>) -> Option<u64> {
        if at.is_none() {
            self.expiry(field)?;
        }
        let last = self.len().checked_sub(1)?;
        let expiries = self.expiries.get_or_insert_default();
        let old = expiries.set(field, at);
        self.fields.move_to(field, at.map_or(last, |at| expiries.count_before(at)));
        old
    }

    /// Removes the fields whose time has passed, and counts them.
    pub fn remove_expired(&mut self, now: u64) -> usize {
        let expired = self.expiries().take_while(|&(_, at)| at < now);
        let fields: Vec<Bytes> = expired.map(|(field, _)| field.clone()).collect();
        fields.iter().filter(|field| self.remove(field)).count()
    }
}

impl std::hash::Hash for Hash {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.fields, self.encoding()).hash(state);
    }
}

impl Stored for Hash {
    fn bytes(&self) -> u64 {
        let expiring = self.expiries.as_ref().map_or(0, Deadlines::len) as u64;
        self.text_bytes + self.len() as u64 * FIELD_OVERHEAD + expiring * EXPIRY_OVERHEAD
    }

    fn encoding(&self) -> &'static str {
        match (self.fields.order(), &self.expiries) {
            (None, _) => "hashtable",
            (Some(_), None) => "listpack",
            (Some(_), Some(_)) => "listpackex",
        }
    }

    fn part_expires_at(&self) -> Option<u64> {
        Some(self.expiries.as_ref()?.first()?.1)
    }

    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

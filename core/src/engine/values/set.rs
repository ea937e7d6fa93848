//! Unique members. A small set keeps Redis's order: by value if all are integers, else by insertion.

use std::ops::Range;

use super::Stored;
use super::members::Members;
use crate::Bytes;
use crate::engine::config::Settings;
use crate::engine::number::parse_integer;

const MEMBER_OVERHEAD: u64 = 64;

#[derive(Clone, Default, Hash)]
pub struct Set {
    members: Members<()>,
    member_bytes: u64,
    /// It has held something other than an integer, so it is no intset.
    has_held_text: bool,
}

impl Set {
    /// An empty set, encoded for `count` members of which `first` is one.
    pub fn suited_to(first: &[u8], count: usize, settings: &Settings) -> Self {
        let is_intset = parse_integer(first).is_some() && count as i64 <= settings.set_max_intset_entries;
        let mut set = Self { has_held_text: !is_intset, ..Self::default() };
        set.expect(count, settings);
        set
    }

    /// An empty set that keeps even integers in order of insertion.
    pub fn listpack() -> Self {
        Self { has_held_text: true, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.members.dict().len()
    }

    pub fn contains(&self, member: &[u8]) -> bool {
        self.members.dict().get(member).is_some()
    }

    pub fn members(&self) -> &Members<()> {
        &self.members
    }

    pub fn iter(&self) -> impl Iterator<Item = &Bytes> {
        self.at(0..self.len())
    }

    pub fn at(&self, positions: Range<usize>) -> impl Iterator<Item = &Bytes> {
        self.members.at(positions).map(|(member, ())| member)
    }

    /// Redis converts ahead of a command that brings more members than the encoding may hold.
    pub fn expect(&mut self, members: usize, settings: &Settings) {
        let most = if self.has_held_text {
            settings.set_max_listpack_entries
        } else {
            settings.set_max_intset_entries
        };
        if members as i64 > most {
            self.members.forget_order();
        }
    }

    /// Says whether the member is new.
    pub fn insert(&mut self, member: &Bytes, settings: &Settings) -> bool {
        let mut position = self.len();
        let mut longest = member.len();
        match (self.members.order().filter(|_| !self.has_held_text), parse_integer(member)) {
            (Some(order), number @ Some(_)) => {
                position = order.partition_point(&|other| parse_integer(other) < number)
            }
            (Some(order), None) => {
                longest = order
                    .first()
                    .into_iter()
                    .chain(order.last())
                    .fold(longest, |most, end| most.max(end.len()));
                self.has_held_text = true;
            }
            (None, _) => {}
        }
        if self.members.insert(member, (), position).is_some() {
            return false;
        }
        self.member_bytes += member.len() as u64;
        self.expect(self.len(), settings);
        if self.has_held_text && longest as i64 > settings.set_max_listpack_value {
            self.members.forget_order();
        }
        true
    }

    pub fn remove(&mut self, member: &[u8]) -> bool {
        let removed = self.members.remove(member).is_some();
        if removed {
            self.member_bytes -= member.len() as u64;
        }
        removed
    }
}

impl Stored for Set {
    fn bytes(&self) -> u64 {
        self.member_bytes + self.len() as u64 * MEMBER_OVERHEAD
    }

    fn encoding(&self) -> &'static str {
        match (self.members.order(), self.has_held_text) {
            (None, _) => "hashtable",
            (Some(_), true) => "listpack",
            (Some(_), false) => "intset",
        }
    }

    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

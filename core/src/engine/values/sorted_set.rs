//! Members in order of score, and of bytes where scores tie.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::Stored;
use crate::Bytes;
use crate::engine::collections::{Dict, Tree};
use crate::engine::config::Settings;

const MEMBER_OVERHEAD: u64 = 96;

#[derive(Clone, Default)]
pub struct SortedSet {
    scores: Dict<f64>,
    order: Tree<(Bytes, f64)>,
    member_bytes: u64,
    /// Redis would have moved it from a listpack to a skip list, which it never undoes.
    skiplist: bool,
}

impl SortedSet {
    /// A computed set, encoded as its final size asks.
    pub fn collect(members: &mut dyn Iterator<Item = (Bytes, f64)>, settings: &Settings) -> Self {
        let (mut set, members) = (Self::default(), members.collect::<Vec<_>>());
        set.expect(members.len(), settings);
        set.skiplist |=
            members.iter().any(|(member, _)| member.len() as i64 > settings.zset_max_listpack_value);
        members.iter().for_each(|(member, score)| set.insert(member, *score, settings));
        set
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn score(&self, member: &[u8]) -> Option<f64> {
        self.scores.get(member).copied()
    }

    pub fn rank(&self, member: &[u8]) -> Option<usize> {
        self.position(member, self.score(member)?).ok()
    }

    pub fn scores(&self) -> &Dict<f64> {
        &self.scores
    }

    pub fn is_skiplist(&self) -> bool {
        self.skiplist
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> + ExactSizeIterator {
        self.at(0..self.len())
    }

    pub fn at(
        &self,
        ranks: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> + ExactSizeIterator {
        self.order.range(ranks).map(|(member, score)| (member, *score))
    }

    /// How many members at the low end satisfy `is_before`.
    pub fn count_before(&self, is_before: &dyn Fn(&Bytes, f64) -> bool) -> usize {
        self.order.partition_point(&|(member, score)| is_before(member, *score))
    }

    /// Redis converts ahead of a command that brings more members than a listpack may hold.
    pub fn expect(&mut self, members: usize, settings: &Settings) {
        self.skiplist |= members as i64 > settings.zset_max_listpack_entries;
    }

    pub fn insert(&mut self, member: &Bytes, score: f64, settings: &Settings) {
        if !self.remove(member) {
            self.expect(self.len() + 1, settings);
            self.skiplist |= member.len() as i64 > settings.zset_max_listpack_value;
        }
        // A listpack stores whole scores as integers, which have no negative zero.
        let score = if self.skiplist { score } else { score + 0.0 };
        let (Ok(at) | Err(at)) = self.position(member, score);
        self.order.insert(at, (member.clone(), score));
        self.scores.insert(member, score);
        self.member_bytes += member.len() as u64;
    }

    pub fn remove(&mut self, member: &[u8]) -> bool {
        self.rank(member).and_then(|rank| self.remove_at(rank)).is_some()
    }

    pub fn remove_at(&mut self, rank: usize) -> Option<(Bytes, f64)> {
        let (member, score) = self.order.remove(rank)?;
        self.scores.remove(&member);
        self.member_bytes -= member.len() as u64;
        Some((member, score))
    }

    fn position(&self, member: &[u8], score: f64) -> Result<usize, usize> {
        // Scores are never NaN, and the two zeros tie.
        self.order.search(|(other, other_score)| {
            other_score.partial_cmp(&score).unwrap_or(Ordering::Equal).then_with(|| (**other).cmp(member))
        })
    }
}

impl Stored for SortedSet {
    fn bytes(&self) -> u64 {
        self.member_bytes + self.len() as u64 * MEMBER_OVERHEAD
    }

    fn encoding(&self) -> &'static str {
        if self.skiplist { "skiplist" } else { "listpack" }
    }

    fn is_spent(&self) -> bool {
        self.order.is_empty()
    }
}

impl Hash for SortedSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len() as u64, self.skiplist).hash(state);
        self.iter().for_each(|(member, score)| (member, score.to_bits()).hash(state));
    }
}

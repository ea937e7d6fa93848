//! Making room under `maxmemory`.

#[cfg(test)]
mod tests;
mod usage;

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

pub(crate) use usage::Usage;

use redstep_base::Order;

use super::database::Database;
use super::notify::Class;
use super::random::Random;
use super::reveals::Reveals;
use super::{Engine, Event};
use crate::Bytes;

/// The values of `maxmemory-policy`, in the order of `POLICIES`.
pub(crate) const POLICY_NAMES: &str = "volatile-lru, volatile-lfu, volatile-random, volatile-ttl, volatile-lrm, \
                                       allkeys-lru, allkeys-lfu, allkeys-random, allkeys-lrm, noeviction";
const POLICIES: [Policy; 10] = [
    Policy { volatile: true, ranking: Ranking::Recency },
    Policy { volatile: true, ranking: Ranking::Frequency },
    Policy { volatile: true, ranking: Ranking::Chance },
    Policy { volatile: true, ranking: Ranking::Expiry },
    Policy { volatile: true, ranking: Ranking::Modification },
    Policy { volatile: false, ranking: Ranking::Recency },
    Policy { volatile: false, ranking: Ranking::Frequency },
    Policy { volatile: false, ranking: Ranking::Chance },
    Policy { volatile: false, ranking: Ranking::Modification },
    Policy { volatile: false, ranking: Ranking::Never },
];

/// Redis remembers this many good candidates from earlier samples. Drawing as many afresh chooses
/// about as well, and leaves nothing to remember.
const POOL: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// Only keys with an expiry may go.
    pub volatile: bool,
    pub ranking: Ranking,
}

/// What decides which key goes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ranking {
    Never,
    Chance,
    Expiry,
    Recency,
    Modification,
    Frequency,
}

#[derive(Clone)]
pub(crate) struct Eviction {
    /// Apart from the engine's, so that a policy does not change what SPOP chooses.
    random: Random,
    /// How many uses of keys there have been.
    turns: u32,
}

impl Eviction {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(!seed), turns: 0 }
    }
}

impl Engine {
    pub(crate) fn policy(&self) -> Policy {
        POLICIES[self.config.settings().maxmemory_policy as usize]
    }

    /// Evicts one key now, whatever `maxmemory` and its policy are. A missing key is left at that.
    pub fn evict(&mut self, db: usize, key: &Bytes) -> Vec<Event> {
        if self.databases.get(db).is_some_and(|database| database.get(key).is_some()) {
            self.evict_key(db, key);
        }
        self.settle()
    }

    fn evict_key(&mut self, db: usize, key: &Bytes) {
        self.database_mut(db).remove(key);
        self.stats.evicted_keys += 1;
        self.stats.changes += 1;
        self.key_changed(db, key);
        self.notify(db, Class::Evicted, "evicted", key);
    }

    /// Evicts until the data fits or no key may go. As in Redis, this comes before a command, so a
    /// write can leave the server over its limit until the next one.
    pub(crate) fn make_room(&mut self) {
        // A replica loses only the keys that its primary evicts.
        while self.is_over_maxmemory() && self.may_evict() && !self.is_replica() {
            let Some((db, key)) = self.choose_victim() else { return };
            if self.counters_decay() {
                self.reveals |= Reveals::CLOCK;
            }
            self.evict_key(db, &key);
        }
    }

    /// A busy script and a pause both hold the data still.
    pub(super) fn may_evict(&self) -> bool {
        self.busy.is_none() && self.pause.is_none()
    }

    fn choose_victim(&mut self) -> Option<(usize, Bytes)> {
        let count = self.databases.iter().map(|database| self.candidates_in(database)).sum();
        let draws = match self.policy().ranking {
            Ranking::Never => return None,
            Ranking::Expiry => {
                let firsts = self.databases.iter().map(|database| database.expiries().first());
                let soonest =
                    firsts.enumerate().filter_map(|(db, first)| first.map(|((at, key), ())| (at, db, key)));
                return soonest.min().map(|(_, db, key)| (db, key.clone()));
            }
            Ranking::Chance => {
                let position = self.eviction.random.draw(count);
                return self.candidate(position).map(|(db, key, _)| (db, key.clone()));
            }
            _ => POOL + self.config.settings().maxmemory_samples as usize,
        };
        let positions: Vec<usize> = if count <= draws {
            (0..count).collect()
        } else {
            self.reveals |= Reveals::SEED;
            (0..draws).map(|_| self.eviction.random.below(count)).collect()
        };
        let sample = positions.into_iter().filter_map(|position| self.candidate(position));
        sample.min_by_key(|&(_, _, usage)| self.worth(usage)).map(|(db, key, _)| (db, key.clone()))
    }

    /// Least for the key that goes first.
    fn worth(&self, usage: Usage) -> (u8, Reverse<(u64, u32)>) {
        let frequency = if self.policy().ranking == Ranking::Frequency { self.frequency(usage) } else { 0 };
        (frequency, Reverse(self.staleness(usage)))
    }

    fn candidates_in(&self, database: &Database) -> usize {
        if self.policy().volatile { database.expiries().len() } else { database.entries().len() }
    }

    /// One of the keys that may go, counting through all databases.
    fn candidate(&self, mut position: usize) -> Option<(usize, &Bytes, Usage)> {
        for (db, database) in self.databases.iter().enumerate() {
            if let Some(rest) = position.checked_sub(self.candidates_in(database)) {
                position = rest;
            } else if self.policy().volatile {
                let ((_, key), ()) = database.expiries().at(position..position + 1).next()?;
                return Some((db, key, database.get(key)?.usage));
            } else {
                return database.entries().nth(position).map(|(key, entry)| (db, key, entry.usage));
            }
        }
        None
    }

    /// All that decides which keys go and when. Without a `maxmemory`, that is nothing.
    pub(super) fn hash_eviction(&self, state: &mut impl Hasher) {
        if self.config.settings().maxmemory == 0 {
            return;
        }
        let ranking = self.policy().ranking;
        let mut keys = Vec::new();
        for (db, database) in self.databases.iter().enumerate() {
            keys.extend(database.entries().iter().map(|(key, entry)| (db, key, entry)));
        }
        if matches!(ranking, Ranking::Recency | Ranking::Modification | Ranking::Frequency) {
            // Only the order of the last uses matters, and not their times.
            keys.order_by_key(|(_, _, entry)| self.staleness(entry.usage));
        }
        let period = self.config.settings().lfu_decay_time as u64;
        for (db, key, entry) in keys {
            (db, key, entry.bytes).hash(state);
            if ranking == Ranking::Frequency {
                (self.frequency(entry.usage), self.idle_minutes(entry.usage).checked_rem(period)).hash(state);
            }
        }
        self.counters_decay().then(|| self.now() % 60_000).hash(state);
        self.eviction.random.hash(state);
    }

    /// Whether time alone can change which key goes next.
    pub(super) fn counters_decay(&self) -> bool {
        let settings = self.config.settings();
        settings.maxmemory > 0 && settings.lfu_decay_time > 0 && self.policy().ranking == Ranking::Frequency
    }
}

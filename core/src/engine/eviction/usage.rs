//! How lately and how often each key was used.

use super::Ranking;
use crate::Bytes;
use crate::engine::reveals::Reveals;
use crate::engine::table::{Group, flag};
use crate::engine::{Context, Engine};

/// Where Redis starts a new key's counter, so that the key is not the first to go.
const FIRST_COUNT: u8 = 5;

/// These look at a key without counting as a use of it.
const ONLY_LOOK: [&str; 6] = ["exists", "type", "ttl", "pttl", "expiretime", "pexpiretime"];

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The Unix second of the last use.
    second: u64,
    /// Orders the uses within one second, which Redis cannot tell apart. It wraps round.
    turn: u32,
    /// The logarithmic counter as it was at the last use.
    count: u8,
}

impl Engine {
    fn second(&self) -> u64 {
        self.clock.micros / 1_000_000
    }

    /// The usage of a key that is made now.
    pub(crate) fn first_use(&mut self) -> Usage {
        self.eviction.turns = self.eviction.turns.wrapping_add(1);
        Usage { second: self.second(), turn: self.eviction.turns, count: FIRST_COUNT }
    }

    /// What OBJECT IDLETIME answers.
    pub(crate) fn idle_seconds(&self, usage: Usage) -> u64 {
        self.second().saturating_sub(usage.second)
    }

    /// Greater for a key that was used longer ago.
    pub(super) fn staleness(&self, usage: Usage) -> (u64, u32) {
        (self.idle_seconds(usage), self.eviction.turns.wrapping_sub(usage.turn))
    }

    /// How often the clock's minute has changed since the last use.
    pub(super) fn idle_minutes(&self, usage: Usage) -> u64 {
        (self.second() / 60).saturating_sub(usage.second / 60)
    }

    /// What OBJECT FREQ answers: the counter, less one for each period in which the key lay unused.
    pub(crate) fn frequency(&self, usage: Usage) -> u8 {
        let period = self.config.settings().lfu_decay_time as u64;
        let decay = self.idle_minutes(usage).checked_div(period).unwrap_or(0);
        u64::from(usage.count).saturating_sub(decay) as u8
    }

    /// The higher the counter, the less likely a use is to raise it.
    fn count_use(&mut self, usage: Usage) -> u8 {
        let count = self.frequency(usage);
        let odds =
            u64::from(count.saturating_sub(FIRST_COUNT)) * self.config.settings().lfu_log_factor as u64;
        if odds > 0 && self.config.settings().maxmemory > 0 {
            self.reveals |= Reveals::SEED;
        }
        let rises =
            count < u8::MAX && (odds == 0 || self.eviction.random.next_u64().is_multiple_of(odds + 1));
        count + u8::from(rises)
    }

    fn touch(&mut self, db: usize, key: &[u8], old: Usage) {
        let count = if self.policy().ranking == Ranking::Frequency { self.count_use(old) } else { old.count };
        let usage = Usage { count, ..self.first_use() };
        self.database_mut(db).set_usage(key, usage);
    }

    /// RESTORE's IDLETIME and FREQ, of which the policy heeds one.
    pub(crate) fn restore_usage(
        &mut self,
        db: usize,
        key: &[u8],
        idle_seconds: Option<u64>,
        count: Option<u8>,
    ) {
        let Some(mut usage) = self.databases[db].get(key).map(|entry| entry.usage) else { return };
        if self.policy().ranking == Ranking::Frequency {
            usage.count = count.unwrap_or(usage.count);
        } else {
            usage.second = usage.second.saturating_sub(idle_seconds.unwrap_or(0));
        }
        self.database_mut(db).set_usage(key, usage);
    }

    /// The LRM policies go by writes alone.
    pub(in crate::engine) fn note_write(&mut self, db: usize, key: &[u8]) {
        if self.policy().ranking == Ranking::Modification
            && let Some(entry) = self.databases[db].get(key)
        {
            self.touch(db, key, entry.usage);
        }
    }
}

impl Context<'_> {
    /// Counts a use of each key that the command names.
    pub(in crate::engine) fn touch_keys(&mut self) {
        if !matches!(self.command.group, Group::Scripting | Group::Transactions | Group::PubSub) {
            self.command.keys.each(self.argv, |key| self.touch(key));
        }
    }

    /// Counts a use of a key, and a hit or a miss if the command only reads.
    pub fn touch(&mut self, key: &Bytes) {
        let usage = self.entry(key).map(|entry| entry.usage);
        if self.command.is(flag::READONLY) {
            self.engine.stats.hits += u64::from(usage.is_some());
            self.engine.stats.misses += u64::from(usage.is_none());
        }
        let Some(usage) = usage else { return };
        let is_news = match self.engine.policy().ranking {
            Ranking::Recency | Ranking::Frequency => true,
            Ranking::Modification => false,
            // Only OBJECT IDLETIME can tell, so most reads leave the keyspace shared with its clones.
            _ => self.engine.idle_seconds(usage) > 0,
        };
        if is_news && self.counts_as_use() {
            self.engine.touch(self.db, key, usage);
        }
    }

    fn counts_as_use(&self) -> bool {
        let name = self.command.name;
        let only_looks =
            ONLY_LOOK.contains(&name) || name.starts_with("object|") || name.starts_with("memory|");
        !only_looks
            && self.engine.client(self.client).is_some_and(|client| !client.no_touch || name == "touch")
    }
}

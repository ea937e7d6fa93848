//! Memory against its limit, and what eviction knows of a key.

use crate::engine::Engine;
use crate::engine::database::Entry;
use crate::engine::eviction::Ranking;
use crate::engine::memory::EMPTY_SERVER_BYTES;

pub struct MemoryUse<'a> {
    /// What an empty server counts for. `maxmemory` has to cover this too.
    pub base_bytes: u64,
    /// What the keys add to it.
    pub data_bytes: u64,
    pub maxmemory: Option<u64>,
    pub policy: &'a str,
    pub evicted_keys: u64,
}

#[doc(hidden)]
impl Engine {
    pub fn memory_use(&self) -> MemoryUse<'_> {
        MemoryUse {
            base_bytes: EMPTY_SERVER_BYTES,
            data_bytes: self.data_bytes(),
            maxmemory: Some(self.config.settings().maxmemory as u64).filter(|&bytes| bytes > 0),
            policy: self.config.named("maxmemory-policy"),
            evicted_keys: self.stats.evicted_keys,
        }
    }

    /// Whether the policy spares the keys that have no expiry.
    pub fn evicts_only_volatile_keys(&self) -> bool {
        self.policy().volatile
    }

    /// The key's OBJECT FREQ, if the policy goes by that.
    pub fn frequency_of(&self, entry: &Entry) -> Option<u8> {
        (self.policy().ranking == Ranking::Frequency).then(|| self.frequency(entry.usage))
    }

    /// The key's OBJECT IDLETIME, if the policy goes by that.
    pub fn idle_seconds_of(&self, entry: &Entry) -> Option<u64> {
        matches!(self.policy().ranking, Ranking::Recency | Ranking::Modification)
            .then(|| self.idle_seconds(entry.usage))
    }
}

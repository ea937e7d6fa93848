//! Clients blocked in `XREADGROUP … CLAIM`, which wake when a pending entry has lain idle for long enough.

use super::Engine;
use super::values::{Stream, Typed};
use crate::Bytes;

#[derive(Clone)]
pub(crate) struct ClaimWait {
    pub group: Bytes,
    pub min_idle: u64,
}

impl Engine {
    /// The first time at which a blocked client has something to claim, with the database and key.
    pub(super) fn next_claim(&self) -> Option<(u64, usize, &Bytes)> {
        let waits = self.waiters.claimers.iter().filter_map(|&(id, ())| {
            let client = self.client(id)?;
            let blocked = client.blocked.as_ref()?;
            let ClaimWait { group, min_idle } = blocked.claim.as_ref()?;
            let times = blocked.keys.iter().filter_map(|key| {
                let stream = Stream::of(&self.databases[client.db].get(key)?.value)?;
                let (_, idle_since) = stream.groups().get(group)?.claimable(stream).next()?;
                Some((idle_since.saturating_add(*min_idle), client.db, key))
            });
            times.min()
        });
        waits.min()
    }

    /// The next key at which a blocked client has something to claim now.
    pub(super) fn due_claim(&self) -> Option<(usize, Bytes)> {
        self.next_claim().filter(|&(at, ..)| at <= self.now()).map(|(_, db, key)| (db, key.clone()))
    }
}

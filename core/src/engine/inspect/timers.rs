//! Deadlines, for a race finder that tries them in other orders.

use crate::{Bytes, ClientId, Engine};

#[doc(hidden)]
impl Engine {
    /// The database and name of each key with an expiry, and the first millisecond without it.
    pub fn expiring_keys(&self) -> impl Iterator<Item = (usize, &Bytes, u64)> {
        self.databases.iter().enumerate().flat_map(|(db, database)| {
            database.expiries().iter().map(move |((expires_at, key), ())| (db, key, expires_at + 1))
        })
    }

    /// Whether part of some value, such as a field of a hash, has an expiry of its own.
    pub fn has_expiring_parts(&self) -> bool {
        self.databases.iter().any(|database| database.part_expiries().len() > 0)
    }

    /// Whether a blocked client waits for a stream's pending entries to have lain idle.
    pub fn has_claimers(&self) -> bool {
        !self.waiters.claimers.is_empty()
    }

    /// Makes `gone_at` the first millisecond without the key, and tells nobody.
    pub fn move_expiry(&mut self, db: usize, key: &Bytes, gone_at: u64) {
        self.database_mut(db).set_expiry(key, Some(gone_at - 1));
    }

    /// Gives a blocked client another deadline. It keeps its place among the waiters.
    pub fn move_timeout(&mut self, id: ClientId, deadline: u64) {
        if let Some(mut blocked) = self.stop_waiting(id) {
            blocked.deadline = Some(deadline);
            self.start_waiting(id, blocked);
        }
    }

    /// How many keys are watched, counting each once for every client whose WATCH still stands.
    pub fn watch_count(&self) -> usize {
        self.watches.len()
    }
}

//! What the engine did, for a host that draws it. Unlike MONITOR, it needs no connection.

use super::Engine;
use super::monitor::Monitored;
use crate::Bytes;

#[derive(Clone, Debug)]
pub enum Observation {
    /// What MONITOR would show.
    Ran(Monitored),
    /// The key was written or removed.
    Changed { db: usize, key: Bytes },
    /// A database was flushed or swapped, so any key may differ.
    Replaced,
}

/// A busy script can run millions of commands. Past this many, the journal says only that
/// everything may have changed.
pub(crate) const MAX_OBSERVATIONS: usize = 20_000;

impl Engine {
    pub(crate) fn is_observed(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.len() < MAX_OBSERVATIONS)
    }

    pub(crate) fn observe(&mut self, observation: impl FnOnce() -> Observation) {
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.len() < MAX_OBSERVATIONS) {
            journal.push(observation());
        }
    }

    pub(super) fn observe_change(&mut self, db: usize, key: &Bytes) {
        self.replicate_change(Some((db, key)));
        self.observe(|| Observation::Changed { db, key: key.clone() });
    }
}

//! All that the race finder and the page may see of an engine, beyond its public interface.

mod connections;
mod fingerprint;
mod memory;
mod reader;
mod replication;
mod timers;

pub use connections::Connection;
pub use fingerprint::hash_reply;
pub use memory::MemoryUse;
pub use reader::Reader;
pub use replication::Write;

pub use super::database::{Database, Entry};
pub use super::footprint::{Access, Resource};
pub use super::journal::Observation;
pub use super::monitor::Monitored;
pub use super::pubsub::{Listeners, Topic};
pub use super::reveals::Reveals;
pub use super::scripting::convert::push_reply;
pub use super::scripting::recording;
pub use super::values::Value;
pub use super::values::hyperloglog::estimate_hyperloglog;
pub use super::values::position::Position;

use super::Engine;
use super::journal::MAX_OBSERVATIONS;
use crate::Limits;
use recording::Recording;

#[doc(hidden)]
impl Engine {
    pub fn databases(&self) -> &[Database] {
        &self.databases[..]
    }

    /// How many writes have been counted. A write of the value that was already there counts too.
    pub fn change_count(&self) -> u64 {
        self.stats.changes
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn set_script_budget(&mut self, budget: u64) {
        self.limits.script_budget = budget;
    }

    /// What the commands that ran since `take_reveals` have depended on.
    pub fn reveals(&self) -> Reveals {
        self.reveals
    }

    pub fn take_reveals(&mut self) -> Reveals {
        std::mem::take(&mut self.reveals)
    }

    /// Adds what code outside the engine has depended on.
    pub fn reveal(&mut self, reveals: Reveals) {
        self.reveals |= reveals;
    }

    /// Keeps a footprint from now on.
    pub fn start_footprint(&mut self) {
        self.footprint = Some(Vec::new());
    }

    /// What has been used since `start_footprint`, after which no footprint is kept.
    pub fn take_footprint(&mut self) -> Vec<Access> {
        self.footprint.take().unwrap_or_default()
    }

    /// Whether a function has changed the upvalues of its library, which no hash of the engine covers.
    pub fn has_stateful_library(&self) -> bool {
        self.scripts.has_stateful_library()
    }

    /// Starts or stops keeping the journal.
    pub fn set_observed(&mut self, observed: bool) {
        self.journal = observed.then(Vec::new);
    }

    pub fn keeps_journal(&self) -> bool {
        self.journal.is_some()
    }

    /// Empties the journal.
    pub fn take_observations(&mut self) -> Vec<Observation> {
        let mut observations = self.journal.as_mut().map(std::mem::take).unwrap_or_default();
        if observations.len() >= MAX_OBSERVATIONS {
            observations.push(Observation::Replaced);
        }
        observations
    }

    /// Readies a copy for a look that nobody is told of.
    pub fn stop_observing(&mut self) {
        self.set_observed(false);
        self.reveals = Reveals::empty();
    }

    /// Records every script and function that runs from now until `take_recordings`.
    pub fn start_recording(&mut self) {
        self.scripts.recordings = Some(Vec::new());
    }

    pub fn take_recordings(&mut self) -> Vec<Recording> {
        self.scripts.recordings.take().unwrap_or_default()
    }
}

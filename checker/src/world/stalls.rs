//! `max_pause`: how long each ready thread has been kept from its step.

use redstep_protocol::ThreadId;

use super::World;
use super::client::Readiness;

impl World {
    /// In milliseconds. Without pauses there are no stalls to bound.
    pub(crate) fn max_pause(&self) -> Option<u64> {
        let explore = self.scenario().explore;
        explore.max_pause.filter(|_| explore.pauses).map(|seconds| (seconds * 1e3).round() as u64)
    }

    /// The latest time to which the clock may run before some thread has to step. A thread that is still
    /// asleep counts too, since a jump of the clock may wake it on the way.
    pub fn stall_limit(&self) -> Option<u64> {
        let longest = self.max_pause()?;
        Some(self.live_threads().filter_map(|id| self.ready_at(id)).min()?.saturating_add(longest))
    }

    /// How long a thread has been ready, if that matters.
    pub(super) fn stalled_for(&self, id: ThreadId) -> Option<u64> {
        self.max_pause()?;
        self.now().checked_sub(self.ready_at(id)?)
    }

    fn ready_at(&self, id: ThreadId) -> Option<u64> {
        match self.readiness(id) {
            Readiness::Ready => Some(self.thread(id).ready_at.unwrap_or(u64::MAX).min(self.now())),
            Readiness::Waiting(until) => until,
            Readiness::Asking | Readiness::Gone => None,
        }
    }

    /// Call before time passes, after which nothing else would show when each thread became ready.
    pub(super) fn note_readiness(&mut self) {
        if self.max_pause().is_some() {
            for id in self.live_threads().collect::<Vec<_>>() {
                self.thread_mut(id).ready_at = self.ready_at(id);
            }
        }
    }
}

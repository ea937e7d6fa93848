//! Virtual time, and what happens as it passes.

use std::time::Duration;

use super::{Engine, Event};

const DEFAULT_START_MS: u64 = 1_700_000_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// Unix time.
    pub micros: u64,
    pub started_at: u64,
}

impl Clock {
    fn at(unix_ms: u64) -> Self {
        Self { micros: unix_ms.saturating_mul(1000), started_at: unix_ms }
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::at(DEFAULT_START_MS)
    }
}

impl Engine {
    /// Sets the clock of a new engine, which otherwise starts at 1,700,000,000,000.
    pub fn starting_at(mut self, unix_ms: u64) -> Self {
        self.clock = Clock::at(unix_ms);
        self
    }

    /// The virtual time in Unix milliseconds.
    pub fn now(&self) -> u64 {
        self.clock.micros / 1000
    }

    /// Lets time pass, firing expiries and timeouts in deadline order, each at its own time.
    pub fn advance(&mut self, elapsed: Duration) -> Vec<Event> {
        let target = self.clock.micros.saturating_add(elapsed.as_micros().try_into().unwrap_or(u64::MAX));
        // Deadlines are whole milliseconds, and a busy server comes here hundreds of times in each.
        let may_be_due = target / 1000 > self.now() || elapsed.is_zero();
        while may_be_due
            && let Some(deadline) = self.next_deadline().filter(|&deadline| deadline <= target / 1000)
        {
            self.clock.micros = self.clock.micros.max(deadline * 1000);
            self.fire_deadlines();
            self.run_pending();
        }
        self.clock.micros = target;
        self.settle()
    }

    /// The first millisecond at which time alone changes something: a key or a field is gone,
    /// a blocked command times out, or a busy script starts to refuse other clients.
    pub fn next_deadline(&self) -> Option<u64> {
        if let Some(busy) = &self.busy {
            // Nothing expires or times out under a running script.
            return Some(busy.refuses_at).filter(|&at| at > self.now());
        }
        let expiry = self.next_expiry().map(|expiry| expiry.at + 1);
        expiry
            .into_iter()
            .chain(self.next_claim().map(|(at, ..)| at).filter(|&at| at > self.now()))
            .chain(self.waiters.next_timeout())
            .chain(self.pause.as_ref().map(|pause| pause.until))
            .min()
    }

    pub(super) fn fire_deadlines(&mut self) {
        if self.busy.is_some() {
            return;
        }
        self.remove_expired();
        self.time_out_waiters();
        self.end_pause_if_due();
    }
}

//! The last resort against Lua code whose work the meter cannot see, such as keys that collide.

use std::cell::Cell;

use crate::limits::{WATCHDOG_SECONDS, WATCHDOG_UNITS_PER_SECOND};

/// Real milliseconds since any fixed moment.
pub type Stopwatch = fn() -> f64;

thread_local!(static STOPWATCH: Cell<Option<Stopwatch>> = const { Cell::new(None) });

/// Has every engine on this thread treat Lua code as endless once it has taken 20 real seconds,
/// or longer under a raised budget. Without this call, engines never read a real clock.
pub fn watch_scripts(stopwatch: Stopwatch) {
    STOPWATCH.set(Some(stopwatch));
}

#[derive(Default)]
pub(super) struct Watchdog {
    patience_ms: Cell<f64>,
    /// Set at the first look, so that short scripts never read the stopwatch.
    deadline: Cell<Option<f64>>,
}

impl Watchdog {
    pub(super) fn restart(&self, budget: u64) {
        self.patience_ms.set(1000.0 * (budget / WATCHDOG_UNITS_PER_SECOND).max(WATCHDOG_SECONDS) as f64);
        self.deadline.set(None);
    }

    pub(super) fn is_overdue(&self) -> bool {
        let Some(now) = STOPWATCH.get().map(|stopwatch| stopwatch()) else { return false };
        let deadline = self.deadline.get().unwrap_or(now + self.patience_ms.get());
        self.deadline.set(Some(deadline));
        now > deadline
    }
}

//! The budget of a script, and the stop that follows when it or another limit runs out.
//!
//! There are two accounts, in units of about one instruction. The *exact* one counts instructions
//! and the work of commands and library calls, so an endless script ends at the same point on
//! every host. The *estimated* one catches work that the exact one cannot see, such as allocating
//! or joining long strings. It depends on the host, and only scripts that do little else spend it.

use std::cell::Cell;
use std::fmt;

use mlua::ffi;

use super::sampling::hidden_cost;
use super::watchdog::Watchdog;
use super::{Stack, internals};
use crate::limits::{LUA_DATA_NESTING, LUA_PATTERN_BYTES};

/// The most instructions between two visits of the hook.
const LONGEST_INTERVAL: u32 = 2048;
/// The most bytes that instructions on long strings may go through between two visits.
const BYTES_PER_INTERVAL: usize = 1 << 29;
/// The estimated account never starts lower, or small budgets would depend on the host.
const LEAST_ALLOWANCE: i64 = 50_000_000;

#[derive(Clone, Copy)]
pub enum Observer {
    /// Is told the number of each line that is about to run.
    Lines(fn(Stack, u32)),
    /// Is called before every instruction.
    Instructions(fn(Stack)),
}

/// Why Lua was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Budget,
    Memory,
    Pattern,
    Nesting,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Budget => f.write_str("limit reached: the Lua code spent its budget of instructions"),
            Self::Memory => f.write_str("limit reached: the Lua code needs more memory than it may use"),
            Self::Pattern => {
                write!(f, "limit reached: a Lua pattern is longer than {LUA_PATTERN_BYTES} bytes")
            }
            Self::Nesting => write!(f, "limit reached: data is nested more than {LUA_DATA_NESTING} deep"),
        }
    }
}

#[derive(Default)]
pub(super) struct Meter {
    budget: Cell<i64>,
    left: Cell<i64>,
    allowance: Cell<i64>,
    stop: Cell<Option<Stop>>,
    stopped_line: Cell<Option<u32>>,
    /// The thread that is running, while metering.
    current: Cell<Option<Stack>>,
    /// Varies the interval, so that the hook does not keep landing on one instruction of a loop.
    jitter: Cell<u32>,
    observer: Cell<Option<Observer>>,
    watchdog: Watchdog,
}

impl Meter {
    pub(super) fn start(&self, main: Stack, budget: u64) {
        self.watchdog.restart(budget);
        let budget = budget.min(i64::MAX as u64 / 2) as i64;
        self.budget.set(budget);
        self.left.set(budget);
        self.allowance.set(budget.max(LEAST_ALLOWANCE));
        self.stop.set(None);
        self.stopped_line.set(None);
        self.jitter.set(0);
        self.current.set(Some(main));
        self.rearm(main);
    }

    pub(super) fn finish(&self, main: Stack) -> Option<Stop> {
        self.settle(main);
        self.current.set(None);
        self.stop.take()
    }

    pub(super) fn spent(&self) -> u64 {
        (self.budget.get() - self.left.get()) as u64
    }

    pub(super) fn stopped_line(&self) -> Option<u32> {
        self.stopped_line.get()
    }

    pub(super) fn observe(&self, observer: Option<Observer>) {
        self.observer.set(observer);
    }

    /// Moves the meter to another thread, around a resume.
    pub(super) fn switch(&self, from: Stack, to: Stack) {
        self.settle(from);
        self.current.set(Some(to));
        self.rearm(to);
    }

    /// The thread that is running, if work is being metered.
    pub(super) fn current(&self) -> Option<Stack> {
        self.current.get()
    }

    pub(super) fn restore(&self, thread: Option<Stack>) {
        self.current.set(thread);
    }

    pub(super) fn deduct(&self, units: u64) {
        self.left.set(self.left.get() - units.min(1 << 48) as i64);
    }

    pub(super) fn estimate(&self, units: u64) {
        self.allowance.set(self.allowance.get().saturating_sub_unsigned(units));
    }

    /// Stops the script as soon as possible, from where raising an error is not.
    pub(super) fn flag(&self, stop: Stop) {
        self.stop.set(self.stop.get().or(Some(stop)));
        self.interrupt();
    }

    /// Has the hook run before the next instruction.
    pub(super) fn interrupt(&self) {
        if let Some(thread) = self.current.get() {
            self.settle(thread);
            self.arm(thread, 1);
        }
    }

    pub(super) fn arm(&self, thread: Stack, interval: u32) {
        let (lines, interval) = match self.observer.get() {
            None => (0, interval),
            Some(Observer::Lines(_)) => (ffi::LUA_MASKLINE, interval),
            Some(Observer::Instructions(_)) => (0, 1),
        };
        // SAFETY: this only sets fields of a live thread.
        unsafe { ffi::lua_sethook(thread.raw(), Some(hook), ffi::LUA_MASKCOUNT | lines, interval as i32) };
    }

    fn rearm(&self, thread: Stack) {
        let longest = BYTES_PER_INTERVAL / thread.host().memory.largest_block().max(1);
        let longest = longest.clamp(8, LONGEST_INTERVAL as usize) as u32;
        self.jitter.set(self.jitter.get().wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        let interval = longest - (self.jitter.get() >> 16) % (longest / 2);
        self.arm(thread, (self.left.get() + 1).clamp(1, interval.into()) as u32);
    }

    /// Charges for the instructions since the hook last ran, and gives the count to its next run.
    fn settle(&self, thread: Stack) -> i64 {
        let (ran, countdown) = internals::take_instruction_count(thread);
        self.deduct(ran as u64);
        countdown.into()
    }

    fn due(&self) -> Option<Stop> {
        self.stop.get().or((self.left.get() < 0 || self.allowance.get() < 0).then_some(Stop::Budget))
    }
}

impl Stack {
    /// Charges for work, and stops the script if that is more than it has left.
    pub fn charge(self, units: u64) {
        let meter = &self.host().meter;
        let countdown = meter.settle(self);
        meter.deduct(units);
        if let Some(stop) = meter.due() {
            self.stop(stop);
        }
        if countdown > meter.left.get() {
            meter.rearm(self);
        }
    }

    /// Charges for copying or scanning bytes.
    pub fn charge_bytes(self, length: usize) {
        if length >= 64 {
            self.charge(length as u64 / 4);
        }
    }

    /// Charges for work whose amount depends on the host.
    pub fn charge_estimate(self, units: u64) {
        self.host().meter.estimate(units);
        self.charge(0);
    }

    pub(super) fn budget_left(self) -> u64 {
        self.host().meter.left.get().max(0) as u64
    }

    /// Ends the script. Whatever catches this is stopped again at its next instruction.
    pub fn stop(self, stop: Stop) -> ! {
        let meter = &self.host().meter;
        meter.flag(stop);
        meter.settle(self);
        meter.arm(self, 1);
        if meter.stopped_line.get().is_none() {
            let mut frames = (0..).map_while(|level| self.frame(level));
            meter.stopped_line.set(frames.find_map(|frame| frame.line().try_into().ok()));
        }
        internals::abort(self)
    }
}

unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, event: *mut ffi::lua_Debug) {
    // SAFETY: Lua passes the running thread and a filled record.
    let (stack, event, interval) = unsafe { (Stack::new(state), &*event, ffi::lua_gethookcount(state)) };
    let host = stack.host();
    let meter = &host.meter;
    if event.event == ffi::LUA_HOOKLINE {
        if let Some(Observer::Lines(observer)) = meter.observer.get() {
            observer(stack, event.currentline as u32);
        }
        return;
    }
    if let Some(Observer::Instructions(observer)) = meter.observer.get() {
        observer(stack);
    }
    meter.deduct(interval as u64);
    // The pending instruction is a random sample of those that ran.
    meter.estimate(interval as u64 * hidden_cost(stack));
    if meter.due().is_none() && host.memory.needs_collection() {
        meter.estimate(host.memory.collect(stack) as u64 / 8);
        if host.memory.is_over_limit() {
            stack.stop(Stop::Memory);
        }
    }
    match meter.due() {
        Some(stop) => stack.stop(stop),
        None if meter.watchdog.is_overdue() => stack.stop(Stop::Budget),
        None => meter.rearm(stack),
    }
}

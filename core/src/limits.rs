//! Redstep's own limits. `docs/limits.md` lists each one.

const MB: u64 = 1024 * 1024;

/// The work of one command whose cost can far exceed its data, in Lua instructions.
pub(crate) const MAX_COMMAND_WORK: u64 = 300_000_000;

/// The limits that an embedder can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of keys and values in all databases.
    pub data_bytes: u64,
    /// Bytes in one string or one argument.
    pub value_bytes: u64,
    /// Bytes in one reply.
    pub reply_bytes: u64,
    /// Bytes that the Lua VM may allocate.
    pub lua_bytes: u64,
    /// Work that one script may do before it counts as endless, in Lua instructions.
    pub script_budget: u64,
    /// Connections open at once.
    pub clients: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            data_bytes: 256 * MB,
            value_bytes: 64 * MB,
            reply_bytes: 128 * MB,
            lua_bytes: 256 * MB,
            script_budget: 300_000_000,
            clients: 10_000,
        }
    }
}

/// Bytes in one paste into a console.
#[cfg(feature = "console")]
pub(crate) const PASTE_BYTES: usize = 4 * 1024 * 1024;
/// Commands in one paste.
#[cfg(feature = "console")]
pub(crate) const PASTE_COMMANDS: usize = 20_000;

/// Real time that Lua code may take, where the host has lent a stopwatch.
pub(crate) const WATCHDOG_SECONDS: u64 = 20;
/// A raised budget gets more time, at this rate.
pub(crate) const WATCHDOG_UNITS_PER_SECOND: u64 = 15_000_000;
/// Bytes in one Lua pattern.
pub(crate) const LUA_PATTERN_BYTES: usize = 64 * 1024;
/// Levels of nesting that `cjson` and `cmsgpack` go through.
pub(crate) const LUA_DATA_NESTING: u32 = 1000;
/// Levels of nesting in a script's result.
pub(crate) const SCRIPT_REPLY_NESTING: u32 = 200;
/// Bytes of source in the script cache, and again in function libraries.
pub(crate) const SCRIPT_BYTES: u64 = 32 * MB;
/// Lines in the recording of one script.
#[cfg(feature = "simulation")]
pub(crate) const RECORDED_STEPS: usize = 10_000;
/// Bytes of variables, replies and snapshots in that recording.
#[cfg(feature = "simulation")]
pub(crate) const RECORDED_BYTES: u64 = 32 * MB;

#[cfg(feature = "simulation")]
pub use simulation::*;

#[cfg(feature = "simulation")]
mod simulation {
    /// Bytes in a lesson file.
    pub const LESSON_BYTES: usize = 1024 * 1024;
    /// Clients in one variant.
    pub(crate) const PROGRAM_CLIENTS: u32 = 1000;
    /// Connections that one program opens.
    pub(crate) const PROGRAM_CONNECTIONS: u32 = 1000;
    /// Lua instructions between two acts of a program.
    pub(crate) const PROGRAM_BUDGET: u64 = 100_000_000;
    /// Lua instructions in one check of a property.
    pub(crate) const PROPERTY_BUDGET: u64 = 50_000_000;
    /// Printed lines that a client keeps.
    pub(crate) const PRINTED_LINES: usize = 100;
    /// One sleep, timeout or advance of the clock: a hundred years.
    pub(crate) const LONGEST_WAIT_MS: u64 = 100 * 365 * 86_400_000;
    /// Steps in one move of a guide, and in `redstep run`.
    pub const PLAY_STEPS: u32 = 20_000;
    /// States after which the race finder goes on depth-first.
    pub(crate) const BREADTH_FIRST_STATES: u32 = 100_000;
    /// States in one search.
    pub(crate) const SEARCH_STATES: u32 = 1_000_000;
    /// Work in one search or judgement, in steps of a small lesson.
    pub(crate) const SEARCH_WORK: u64 = 3_000_000;
    /// Bytes that a search holds, by its own estimate.
    pub(crate) const SEARCH_BYTES: u64 = 512 * super::MB;
    /// Bytes of commands, replies and MONITOR lines in one run.
    pub(crate) const HISTORY_BYTES: usize = 512 * 1024 * 1024;
    /// Bytes of overwritten data that checkpoints keep alive. Going back beyond them replays from the start.
    pub(crate) const CHECKPOINT_BYTES: u64 = 512 * super::MB;
    /// Bytes of one reply that a console shows.
    pub(crate) const REPLY_DRAWN_BYTES: usize = 4 * 1024 * 1024;
    /// Replies and messages that one row of the timeline shows.
    pub(crate) const TIMELINE_ARROWS: usize = 100;
    /// Steps in a comparison of two variants.
    pub(crate) const COMPARED_STEPS: usize = 2000;
}

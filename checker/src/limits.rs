//! Limits of programs and searches. `docs/limits.md` lists each one.

const MB: u64 = 1024 * 1024;

/// Clients in one variant.
pub const PROGRAM_CLIENTS: u32 = 1000;
/// Connections that one program opens.
pub(crate) const PROGRAM_CONNECTIONS: u32 = 1000;
/// Threads that one client runs at once, its main one included.
pub(crate) const PROGRAM_THREADS: u32 = 32;
/// Arguments of one `choose`.
pub(crate) const CHOICES: u32 = 64;
/// Redis servers in one scenario.
pub(crate) const SERVERS: usize = 16;
/// Lua instructions between two acts of a program.
pub(crate) const PROGRAM_BUDGET: u64 = 100_000_000;
/// Lua instructions in one check of a property.
pub(crate) const PROPERTY_BUDGET: u64 = 50_000_000;
/// Printed lines that a client keeps.
pub(crate) const PRINTED_LINES: usize = 100;
/// One sleep, timeout or advance of the clock: a hundred years.
pub const LONGEST_WAIT_MS: u64 = 100 * 365 * 86_400_000;
/// Steps in one move of a guide, and in `redstep run`.
pub const PLAY_STEPS: u32 = 20_000;
/// States after which the race finder goes on depth-first.
pub(crate) const BREADTH_FIRST_STATES: u32 = 100_000;
/// States in one search.
pub(crate) const SEARCH_STATES: u32 = 1_000_000;
/// Work in one search or judgement, in steps of a small lesson.
pub const SEARCH_WORK: u64 = 3_000_000;
/// Bytes that a search holds, by its own estimate.
pub(crate) const SEARCH_BYTES: u64 = 512 * MB;

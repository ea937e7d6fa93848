//! Limits of the interpreter. `docs/limits.md` lists each one.

/// Real time that Lua code may take, where the host has lent a stopwatch.
pub const WATCHDOG_SECONDS: u64 = 20;
/// A raised budget gets more time, at this rate.
pub(crate) const WATCHDOG_UNITS_PER_SECOND: u64 = 15_000_000;
/// Bytes in one Lua pattern.
pub const LUA_PATTERN_BYTES: usize = 64 * 1024;
/// Levels of nesting that `cjson` and `cmsgpack` go through.
pub const LUA_DATA_NESTING: u32 = 1000;

//! Limits that the page and the simulation both know. `docs/limits.md` lists each one.

/// Steps in one run.
pub const HISTORY_STEPS: usize = 100_000;
/// Abandoned futures that can still be restored.
pub const BRANCHES: usize = 8;
/// Earlier versions of the work on one page that the browser keeps.
pub const EARLIER_VERSIONS: usize = 8;
/// Console tabs in one run, counting those that a replayed MONITOR log opens.
pub const CONSOLES: u32 = 64;
/// Characters in a link's data.
pub const LINK_CHARS: usize = 1_000_000;
/// Bytes in a saved run, and in a link once it is unpacked.
pub const SAVED_BYTES: usize = 16 * 1024 * 1024;
/// The latest facts that the page lists.
pub const FACTS_SHOWN: usize = 50;
/// Rows in one window.
pub const WINDOW_ROWS: u32 = 500;
/// Lines of one reply that a console keeps.
pub const REPLY_LINES: usize = 200_000;
/// Bytes of one value, command or console line that are drawn.
pub const DRAWN_BYTES: usize = 16 * 1024;
/// Seconds that the page waits for a silent worker before it starts a new one.
pub const WORKER_SILENCE_SECONDS: u32 = 20;

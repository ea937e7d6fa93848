//! Limits of a session. `docs/limits.md` lists each one.

const MB: u64 = 1024 * 1024;

/// Bytes of commands, replies and MONITOR lines in one run.
pub(crate) const HISTORY_BYTES: usize = 512 * 1024 * 1024;
/// Bytes of overwritten data that checkpoints keep alive. Going back beyond them replays from the start.
pub(crate) const CHECKPOINT_BYTES: u64 = 512 * MB;
/// Bytes of one reply that a console shows.
pub(crate) const REPLY_DRAWN_BYTES: usize = 4 * 1024 * 1024;
/// Replies and messages that one row of the timeline shows.
pub(crate) const TIMELINE_ARROWS: usize = 100;
/// Steps in a comparison of two variants.
pub(crate) const COMPARED_STEPS: usize = 2000;

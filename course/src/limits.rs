//! Limits of lesson files. `docs/limits.md` lists each one.

/// Bytes in a lesson file.
pub const LESSON_BYTES: usize = 1024 * 1024;

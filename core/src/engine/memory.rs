//! Redstep's size limits, and Redis's `maxmemory`.

use super::Engine;
use super::database::Database;
use super::error::{CommandError, Result};
use crate::Bytes;

/// About what an empty redis-server reports, so that a tiny `maxmemory` refuses writes as it does there.
pub(super) const EMPTY_SERVER_BYTES: u64 = 1_000_000;
/// The most that one argument adds to a collection beyond its own bytes.
const ARGUMENT_OVERHEAD: u64 = 96;

impl Engine {
    pub(crate) fn data_bytes(&self) -> u64 {
        self.databases.iter().map(Database::bytes).sum()
    }

    pub(crate) fn used_memory(&self) -> u64 {
        EMPTY_SERVER_BYTES + self.data_bytes()
    }

    pub(crate) fn is_over_maxmemory(&self) -> bool {
        let maxmemory = self.config.settings().maxmemory;
        maxmemory > 0 && self.used_memory() > maxmemory as u64
    }

    pub(crate) fn check_data_size(&self, more: u64) -> Result<()> {
        within(self.data_bytes().saturating_add(more), self.limits.data_bytes, "the stored data")
    }

    pub(crate) fn check_value_size(&self, bytes: u64) -> Result<()> {
        within(bytes, self.limits.value_bytes, "one value")
    }

    pub(crate) fn check_reply_size(&self, bytes: u64) -> Result<()> {
        within(bytes, self.limits.reply_bytes, "the reply")
    }

    /// Checks that there is room to store all of a command's arguments.
    pub(super) fn check_room_for(&self, argv: &[Bytes]) -> Result<()> {
        argv.iter().try_for_each(|arg| self.check_value_size(arg.len() as u64))?;
        self.check_data_size(request_bytes(argv))
    }
}

pub(super) fn request_bytes(argv: &[Bytes]) -> u64 {
    argv.iter().map(|arg| arg.len() as u64 + ARGUMENT_OVERHEAD).sum()
}

fn within(bytes: u64, limit: u64, what: &str) -> Result<()> {
    if bytes <= limit { Ok(()) } else { Err(CommandError::limit(what, limit, "bytes")) }
}

//! Redstep's own limits. `docs/limits.md` lists each one.

const MB: u64 = 1024 * 1024;

/// The work of one command whose cost can far exceed its data, in Lua instructions.
pub(crate) const MAX_COMMAND_WORK: u64 = 300_000_000;

/// Passwords, selectors, rules and patterns of one ACL user.
pub(crate) const ACL_RULES: usize = 10_000;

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

/// Levels of nesting in a script's result.
pub(crate) const SCRIPT_REPLY_NESTING: u32 = 200;
/// Bytes of source in the script cache, and again in function libraries.
pub(crate) const SCRIPT_BYTES: u64 = 32 * MB;
/// Lines in the recording of one script.
pub(crate) const RECORDED_STEPS: usize = 10_000;
/// Bytes of variables, replies and snapshots in that recording.
pub(crate) const RECORDED_BYTES: u64 = 32 * MB;

//! Server-side Lua.

use super::table::Command;

/// What outlasts a script. It is part of the engine's state, so it must clone cheaply.
#[derive(Clone, Default)]
pub(crate) struct Scripts;

pub(crate) static COMMANDS: &[Command] = &[];

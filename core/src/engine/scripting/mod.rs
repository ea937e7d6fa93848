//! Server-side Lua: EVAL, FUNCTION and what scripts see of the server.

mod api;
mod cache;
mod commands;
pub(crate) mod convert;
mod dump;
mod eval;
mod functions;
mod libraries;
mod library;
pub mod recording;
mod run;
mod runtime;
mod shebang;
#[cfg(test)]
mod tests;
mod upvalues;

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(crate) use commands::COMMANDS;

use redstep_lua::{Carried, JsonSettings};

use super::Engine;
use super::table::Command;
use runtime::Runtime;

/// What outlasts a script. It is part of the engine's state, so it must clone cheaply.
#[derive(Clone, Default)]
pub(crate) struct Scripts {
    /// Made on first use, and shared by all clones: it holds nothing that a script can change.
    runtime: Rc<OnceCell<Rc<Runtime>>>,
    cache: cache::Cache,
    libraries: libraries::Libraries,
    /// The generator that all scripts share, and the `cjson` settings of EVAL.
    carried: Carried,
    /// Redis runs functions in an interpreter of their own, with its own `cjson`.
    function_json: JsonSettings,
    pub(super) recordings: Option<Vec<recording::Recording>>,
}

impl Scripts {
    /// INFO's counts of cached scripts, functions and libraries.
    pub(crate) fn counts(&self) -> [u64; 3] {
        [self.cache.len(), self.libraries.function_count(), self.libraries.iter().len()]
            .map(|count| count as u64)
    }

    /// Whether what an EVAL, EVALSHA or FCALL would run may write, if it declares its flags.
    pub(crate) fn declares_writes(&self, command: &Command, subject: &[u8]) -> Option<bool> {
        let flags = match command.name.trim_end_matches("_ro") {
            "eval" => shebang::of_script(subject).ok()?.0?,
            "evalsha" => self.cache.get(&subject.to_ascii_lowercase())?.flags?,
            _ => self
                .libraries
                .find_function(subject)
                .map(|(_, loaded, at)| loaded.library.functions[at].flags)?,
        };
        Some(!flags.forbids_writes())
    }

    /// The other engine must share this one's interpreter, as one with `emptied` scripts does.
    pub(crate) fn copy_libraries(&mut self, other: &Self) {
        self.libraries = other.libraries.clone();
    }

    /// No scripts or libraries, in the same interpreter.
    pub(crate) fn emptied(&self) -> Self {
        Self { runtime: self.runtime.clone(), ..Self::default() }
    }

    pub(crate) fn has_stateful_library(&self) -> bool {
        self.libraries.iter().any(|loaded| loaded.upvalues.have_changed())
    }
}

/// Covers all that later commands can see, except the upvalues of libraries.
impl Hash for Scripts {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.cache, self.carried, self.function_json, self.libraries.iter().len()).hash(state);
        self.libraries.iter().for_each(|loaded| loaded.library.code.hash(state));
    }
}

impl Engine {
    fn lua_runtime(&self) -> Rc<Runtime> {
        self.scripts.runtime.get_or_init(|| Rc::new(Runtime::new(self.limits.lua_bytes))).clone()
    }
}

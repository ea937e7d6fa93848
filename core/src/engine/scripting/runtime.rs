//! The VM of an engine, with the globals that each kind of code sees.

use std::cell::Cell;
use std::ffi::CStr;
use std::rc::Rc;

use redstep_lua::limits::{LUA_DATA_NESTING, LUA_PATTERN_BYTES, WATCHDOG_SECONDS};
use redstep_lua::{Handle, Stack, Stop, Vm, readonly};

use super::api;
use super::cache::Digests;
use crate::engine::{CommandError, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// EVAL and EVALSHA.
    Script,
    /// FCALL.
    Function,
    /// The body of a library, which may do little but register functions.
    Loading,
}

impl Mode {
    pub fn chunk_name(self) -> &'static CStr {
        if self == Self::Script { c"@user_script" } else { c"@user_function" }
    }
}

pub(super) struct Runtime {
    pub vm: Rc<Vm>,
    memory_bytes: u64,
    /// For each mode, the table that the one read-only view of the globals shows.
    globals: [Handle; 3],
    shown: Cell<Option<Mode>>,
    pub error_handler: Handle,
    pub digests: Digests,
}

impl Runtime {
    pub fn new(memory_bytes: u64) -> Self {
        let vm = Vm::new(memory_bytes);
        let stack = vm.stack();
        stack.copy(Stack::GLOBALS);
        readonly::look_through(stack, 1);
        let globals = [Mode::Script, Mode::Function, Mode::Loading].map(|mode| {
            if mode == Mode::Loading {
                stack.push_table(0, 1)
            } else {
                stack.push_clone(1)
            }
            api::push_redis_table(stack, mode);
            if mode == Mode::Loading {
                refuse_missing_names(stack);
            }
            readonly::seal(stack);
            stack.set_field(-2, "redis");
            refuse_missing_names(stack);
            vm.keep(stack)
        });
        stack.pop(1);
        stack.push_native(super::run::note_error, 0);
        let error_handler = vm.keep(stack);
        Self { vm, memory_bytes, globals, shown: Cell::new(None), error_handler, digests: Digests::default() }
    }

    /// Switches to the globals of `mode`, and pushes the real table.
    pub fn enter(&self, stack: Stack, mode: Mode) {
        self.globals[mode as usize].push(stack);
        if self.shown.get() != Some(mode) {
            stack.copy(-1);
            readonly::retarget(stack, Stack::GLOBALS);
            self.shown.set(Some(mode));
        }
    }

    pub fn compile(&self, code: &[u8], mode: Mode) -> Result<Handle> {
        let what = if mode == Mode::Script { "script (new function)" } else { "function" };
        let mut compiled = None;
        self.unmetered(&mut |stack| {
            compiled = Some(if stack.compile(code, mode.chunk_name()) {
                Ok(self.vm.keep(stack))
            } else {
                let problem = stack.bytes(-1).unwrap_or_default();
                Err(CommandError::quoting("ERR Error compiling {}: {}", &[what.as_bytes(), problem]))
            });
        })?;
        compiled.unwrap_or_else(|| Err(self.limit_error(Stop::Memory)))
    }

    /// Does work of our own, which only memory limits.
    pub fn unmetered(&self, work: &mut dyn FnMut(Stack)) -> Result<()> {
        self.vm.protected(u64::MAX, work).map_err(|stop| self.limit_error(stop))
    }

    /// A running script that spends its budget does not get here: it leaves the server busy instead.
    pub fn limit_error(&self, stop: Stop) -> CommandError {
        match stop {
            Stop::Pattern => CommandError::limit("a Lua pattern", LUA_PATTERN_BYTES as u64, "bytes"),
            Stop::Nesting => {
                CommandError::limit("the nesting of the data", LUA_DATA_NESTING.into(), "levels")
            }
            Stop::Memory => CommandError::limit("Lua's memory", self.memory_bytes, "bytes"),
            Stop::Budget => CommandError::limit("compiling the script", WATCHDOG_SECONDS, "seconds"),
        }
    }
}

/// Makes it an error to read what the table on top lacks.
fn refuse_missing_names(stack: Stack) {
    extern "C-unwind" fn refuse(stack: Stack) -> i32 {
        match stack.c_text(2) {
            Some(name) => {
                stack.fail(&[b"Script attempted to access nonexistent global variable '", name, b"'"])
            }
            None => stack.fail(&[b"Second argument to luaProtectedTableError must be a string or number"]),
        }
    }

    stack.push_table(0, 2);
    stack.register(&[("__index", refuse)]);
    readonly::hide_metatable(stack);
    stack.set_metatable(-2);
}

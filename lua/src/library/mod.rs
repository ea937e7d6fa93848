//! The libraries that scripts see. A stock function stays only if its work is bounded and its
//! result is the same on every host; the others are wrapped or written here.

pub(super) mod base;
mod bit;
mod control;
mod format;
pub(super) mod json;
pub(super) mod math;
mod msgpack;
pub(super) mod pattern;
mod search;
mod string;
mod structs;
mod table;

use mlua::ffi;

use super::{Native, Stack, readonly};

/// What `os.clock` counts for one unit of budget, so that a loop which waits on it ends.
const SECONDS_PER_UNIT: f64 = 2e-8;

type PushLibrary = fn(Stack);

/// Fills the globals of a new VM, and leaves a read-only view in their place.
pub(super) fn open(stack: Stack) {
    base::open(stack);
    let libraries: [(&str, PushLibrary); 9] = [
        ("coroutine", control::open_coroutine),
        ("string", string::open),
        ("table", table::open),
        ("math", math::open),
        ("os", open_os),
        ("cjson", json::open),
        ("cmsgpack", msgpack::open),
        ("struct", structs::open),
        ("bit", bit::open),
    ];
    for (name, push_library) in libraries {
        push_library(stack);
        readonly::seal(stack);
        stack.set_field(Stack::GLOBALS, name);
    }
    string::set_methods(stack);
    stack.copy(Stack::GLOBALS);
    readonly::seal(stack);
    stack.copy(-1);
    stack.set_field(Stack::GLOBALS, "_G");
    stack.replace(Stack::GLOBALS);
    stack.set_top(0);
}

/// Opens one of Lua's own libraries and pushes its table.
fn push_stock(stack: Stack, open: ffi::lua_CFunction) {
    // SAFETY: `open` is one of Lua's `luaopen_` functions, called as the manual asks.
    unsafe { ffi::lua_pushcfunction(stack.raw(), open) };
    stack.call(0, 1);
}

/// Replaces functions of the table on top with wrappers, which end in `call_stock`.
fn wrap(stack: Stack, wrappers: &[(&str, Native)]) {
    for &(name, wrapper) in wrappers {
        stack.get_field(-1, name);
        stack.push_native(wrapper, 1);
        stack.set_field(-2, name);
    }
}

/// Runs the wrapped function in the wrapper's own frame, so that errors name the right caller.
fn call_stock(stack: Stack) -> i32 {
    // SAFETY: `wrap` put a C function there, and none of the wrapped ones has upvalues.
    unsafe { ffi::lua_tocfunction(stack.raw(), Stack::upvalue(1)).map_or(0, |stock| stock(stack.raw())) }
}

/// Sets string fields of the table on top.
fn describe(stack: Stack, fields: &[(&str, &str)]) {
    for (name, text) in fields {
        stack.push_bytes(text.as_bytes());
        stack.set_field(-2, name);
    }
}

fn open_os(stack: Stack) {
    stack.push_table(0, 1);
    stack.register(&[("clock", clock)]);
}

extern "C-unwind" fn clock(stack: Stack) -> i32 {
    stack.charge(20);
    stack.push_number(stack.host().meter.spent() as f64 * SECONDS_PER_UNIT);
    1
}

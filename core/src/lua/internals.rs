//! The few private parts of Lua 5.1.5 that metering needs. That release is final, so the layouts
//! mirrored here do not change; `tests.rs` checks them on each host.

#[cfg(feature = "simulation")]
pub(crate) mod heap;

use std::ffi::{c_int, c_void};

use mlua::ffi;

use super::Stack;

#[repr(C)]
struct Value {
    payload: f64,
    kind: c_int,
}

#[repr(C)]
struct Node {
    value: Value,
    // The key's link to the next node sits where `Value` has padding, if it fits.
    key: f64,
    key_kind: c_int,
    next: *const Node,
}

#[repr(C)]
struct Table {
    next: *const c_void,
    header: [u8; 3],
    log_node_count: u8,
    metatable: *const Table,
    array: *const Value,
    nodes: *const Node,
    last_free: *const Node,
    unused: *const c_void,
    array_length: c_int,
}

#[repr(C)]
struct Call {
    base: *const Value,
    function: *const Value,
    top: *const Value,
    next_instruction: *const u32,
    unused: [c_int; 2],
}

#[repr(C)]
struct Thread {
    next: *const c_void,
    header: [u8; 2],
    status: u8,
    top: *const Value,
    unused: [*const c_void; 2],
    call: *const Call,
    next_instruction: *const u32,
    bounds: [*const c_void; 3],
    first_call: *const Call,
    sizes: [c_int; 2],
    native_depths: [u16; 2],
    hook_flags: [u8; 2],
    hook_interval: c_int,
    hook_countdown: c_int,
    hook: *const c_void,
    globals: Value,
}

unsafe extern "C-unwind" {
    fn luaD_throw(state: *mut ffi::lua_State, status: c_int) -> !;
    pub(super) fn lua_setlevel(from: *mut ffi::lua_State, to: *mut ffi::lua_State);
}

/// Raises what Lua takes for a memory error: the one kind that no `xpcall` handler is run for.
pub(super) fn abort(stack: Stack) -> ! {
    // SAFETY: called only under a protected call, as `lua_error` is.
    unsafe { luaD_throw(stack.raw(), ffi::LUA_ERRMEM) }
}

/// How many instructions ran since the hook was set or this was last asked, and how many are
/// left before the hook fires.
pub(super) fn take_instruction_count(stack: Stack) -> (i32, i32) {
    let thread = stack.raw().cast::<Thread>();
    // SAFETY: `Thread` mirrors the start of `lua_State`.
    unsafe {
        let left = (*thread).hook_countdown;
        let ran = (*thread).hook_interval - left;
        (*thread).hook_interval = left;
        (ran, left)
    }
}

/// Inside a hook, the instruction that is about to run.
pub(super) fn pending_instruction(stack: Stack) -> u32 {
    // SAFETY: the interpreter saves its position before it calls a hook.
    unsafe { *(*stack.raw().cast::<Thread>()).next_instruction.sub(1) }
}

/// Inside a hook, about how many values `...` stands for.
pub(super) fn vararg_count(stack: Stack) -> usize {
    // SAFETY: they lie between the running function and its first register.
    unsafe {
        let call = &*(*stack.raw().cast::<Thread>()).call;
        call.base.offset_from_unsigned(call.function)
    }
}

/// Whether each slot of a table is empty, in the order in which `next` looks at them.
pub(super) fn empty_slots(stack: Stack, table: i32) -> impl Iterator<Item = bool> {
    // SAFETY: the value is a table, which the caller leaves alone while iterating.
    let (array, nodes) = unsafe {
        let table = &*ffi::lua_topointer(stack.raw(), table).cast::<Table>();
        let array = if table.array.is_null() {
            &[]
        } else {
            std::slice::from_raw_parts(table.array, table.array_length as usize)
        };
        (array, std::slice::from_raw_parts(table.nodes, 1 << table.log_node_count))
    };
    array.iter().chain(nodes.iter().map(|node| &node.value)).map(|value| value.kind == ffi::LUA_TNIL)
}

impl Stack {
    /// How many calls are in progress on this thread.
    #[cfg(feature = "simulation")]
    pub(crate) fn call_depth(self) -> u32 {
        // SAFETY: both point into the thread's array of calls.
        unsafe {
            let thread = &*self.raw().cast::<Thread>();
            thread.call.offset_from(thread.first_call) as u32
        }
    }

    /// How many slots a walk over the table passes, empty ones included.
    pub(crate) fn capacity(self, table: i32) -> u64 {
        empty_slots(self, table).size_hint().0 as u64
    }
}

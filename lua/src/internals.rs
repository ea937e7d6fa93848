//! The few private parts of Lua 5.1.5 that metering needs. `layout.rs` checks the mirrored structs.

pub mod heap;
mod layout;
pub mod line_map;
mod liveness;
mod strings;

use std::ffi::{c_int, c_void};

use mlua::ffi;

use super::{Host, Stack};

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

#[repr(C, align(8))]
struct Text {
    next: *mut Text,
    header: [u8; 3],
    hash: u32,
    length: usize,
}

#[repr(C)]
struct Closure {
    next: *const c_void,
    header: [u8; 2],
    is_native: u8,
    upvalue_count: u8,
    unused: *const c_void,
    globals: *const Table,
    /// Or the address of a native function.
    prototype: *const Prototype,
    upvalues: [*const Upvalue; 0],
}

#[repr(C)]
struct Upvalue {
    next: *const c_void,
    header: [u8; 2],
    value: *const Value,
}

#[repr(C)]
struct Prototype {
    next: *const c_void,
    header: [u8; 2],
    constants: *const Value,
    code: *const u32,
    children: *const *const Prototype,
    lines: *const c_int,
    names: [*const c_void; 2],
    source: *const Text,
    upvalue_count: c_int,
    constant_count: c_int,
    code_length: c_int,
    line_count: c_int,
    child_count: c_int,
    unused: [c_int; 3],
    gray_list: *const c_void,
    /// Counts of upvalues and parameters, whether it takes `...`, and its frame's size.
    shape: [u8; 4],
}

/// The start of what all threads of a VM share.
#[repr(C)]
struct Shared {
    chains: *mut *mut Text,
    string_count: u32,
    chain_count: c_int,
    allocator: *const c_void,
    allocator_data: *const Host,
    current_white: u8,
    collector_phase: u8,
    sweep_position: c_int,
    lists_and_counts: [usize; 13],
    collector_settings: [c_int; 2],
    panic: *const c_void,
    registry: Value,
    main_thread: *mut Thread,
}

#[repr(C)]
struct Thread {
    next: *const c_void,
    header: [u8; 2],
    status: u8,
    top: *const Value,
    base: *const Value,
    shared: *const Shared,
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

/// Inside a hook, whether this constant of the running function is a string.
pub(super) fn is_text_constant(stack: Stack, index: usize) -> bool {
    // SAFETY: hooks run in Lua functions, and the index comes from one of its instructions.
    unsafe {
        let closure = *(*(*stack.raw().cast::<Thread>()).call).function.cast::<*const Closure>();
        (*(*(*closure).prototype).constants.add(index)).kind == ffi::LUA_TSTRING
    }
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
    /// What `lua_getallocf` gives, without a call: every charge needs it.
    pub(super) fn host(&self) -> &Host {
        // SAFETY: the `Vm` keeps its host for as long as any of its threads.
        unsafe { &*(*(*self.raw().cast::<Thread>()).shared).allocator_data }
    }

    /// How many calls are in progress on this thread.
    pub fn call_depth(self) -> u32 {
        // SAFETY: both point into the thread's array of calls.
        unsafe {
            let thread = &*self.raw().cast::<Thread>();
            thread.call.offset_from(thread.first_call) as u32
        }
    }

    /// How many slots a walk over the table passes, empty ones included.
    pub fn capacity(self, table: i32) -> u64 {
        empty_slots(self, table).size_hint().0 as u64
    }
}

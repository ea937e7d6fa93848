//! Everything that catches errors: `pcall`, `xpcall` and coroutines. None of it catches a stop.

use mlua::ffi;

use crate::buffer::Buffer;
use crate::{Kind, Stack, internals};

/// Raising an error is an exception on wasm, which takes as long as thousands of instructions.
const ERROR_COST: u64 = 600;

/// Does `attempt`, which says whether it succeeded, and clears up after a failure.
pub(super) fn catching(stack: Stack, attempt: impl FnOnce() -> bool) -> bool {
    let unfinished = Buffer::new(stack);
    let succeeded = attempt();
    stack.charge(if succeeded { 0 } else { ERROR_COST });
    unfinished.discard();
    succeeded
}

/// Redis's `pcall`, which gives the text of an error table rather than the table.
pub(super) extern "C-unwind" fn pcall(stack: Stack) -> i32 {
    stack.push_boolean(true);
    stack.insert(1);
    if stack.top() == 1 {
        stack.copy(1);
    }
    if catching(stack, || stack.try_call(stack.top() - 2, Stack::ALL_RESULTS, 0)) {
        return stack.top();
    }
    if stack.kind(2) == Kind::Table {
        stack.push_bytes(b"err");
        stack.look_up(2);
        if matches!(stack.kind(3), Kind::String | Kind::Number) {
            stack.replace(2);
        }
        stack.set_top(2);
    }
    stack.push_boolean(false);
    stack.replace(1);
    2
}

pub(super) extern "C-unwind" fn xpcall(stack: Stack) -> i32 {
    stack.check_any(2);
    stack.set_top(2);
    stack.insert(1);
    let succeeded = catching(stack, || stack.try_call(0, Stack::ALL_RESULTS, 1));
    stack.require_room(1, c"too many results");
    stack.push_boolean(succeeded);
    stack.replace(1);
    stack.top()
}

pub(super) fn open_coroutine(stack: Stack) {
    stack.get_field(Stack::GLOBALS, "coroutine");
    stack.register(&[("resume", resume)]);
    stack.get_field(-1, "create");
    stack.push_native(wrap, 1);
    stack.set_field(-2, "wrap");
}

extern "C-unwind" fn resume(stack: Stack) -> i32 {
    let Some(thread) = thread_at(stack, 1) else { stack.bad_argument(1, &[b"coroutine expected"]) };
    let succeeded = run(stack, thread, stack.top() - 1);
    stack.push_boolean(succeeded);
    stack.replace(1);
    stack.top()
}

extern "C-unwind" fn wrap(stack: Stack) -> i32 {
    super::call_stock(stack);
    stack.push_native(resume_wrapped, 1);
    1
}

extern "C-unwind" fn resume_wrapped(stack: Stack) -> i32 {
    if thread_at(stack, Stack::upvalue(1)).is_some_and(|thread| run(stack, thread, stack.top())) {
        return stack.top();
    }
    if stack.bytes(-1).is_some() { stack.raise_from_caller() } else { stack.raise() }
}

fn thread_at(stack: Stack, index: i32) -> Option<Stack> {
    // SAFETY: the thread stays on the stack, or in the upvalue, while it is used.
    (stack.kind(index) == Kind::Thread).then(|| unsafe { Stack::new(ffi::lua_tothread(stack.raw(), index)) })
}

/// Resumes `thread` with the top `arguments` values, and leaves its results or its error.
fn run(stack: Stack, thread: Stack, arguments: i32) -> bool {
    // SAFETY: `thread` is alive.
    let refusal: Option<&[u8]> = match unsafe { ffi::lua_status(thread.raw()) } {
        _ if thread == stack => Some(b"running"),
        ffi::LUA_YIELD => None,
        0 if thread.frame(0).is_some() => Some(b"normal"),
        0 if thread.top() > 0 => None,
        _ => Some(b"dead"),
    };
    if let Some(state) = refusal {
        stack.pop(arguments);
        stack.push_joined(&[b"cannot resume ", state, b" coroutine"]);
        return false;
    }
    if !thread.reserve(arguments) {
        stack.fail(&[b"too many arguments to resume"]);
    }
    let meter = &stack.host().meter;
    let succeeded = catching(stack, || {
        let outer = meter.current();
        meter.switch(stack, thread);
        // SAFETY: the thread is suspended and has room for the arguments.
        let status = unsafe {
            ffi::lua_xmove(stack.raw(), thread.raw(), arguments);
            internals::lua_setlevel(stack.raw(), thread.raw());
            ffi::lua_resume_(thread.raw(), arguments)
        };
        meter.switch(thread, stack);
        meter.restore(outer);
        matches!(status, 0 | ffi::LUA_YIELD)
    });
    let results = if succeeded { thread.top() } else { 1 };
    if !stack.reserve(results + 1) {
        stack.fail(&[b"too many results to resume"]);
    }
    stack.charge((10 + arguments + results) as u64);
    // SAFETY: there is room, and the thread has that many values.
    unsafe { ffi::lua_xmove(thread.raw(), stack.raw(), results) };
    succeeded
}

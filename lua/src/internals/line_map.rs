//! Other line numbers for a function's instructions, taken from the same code with more line breaks.
//! The function itself keeps its own, so its errors do not change.

use std::slice;

use mlua::ffi;

use redstep_base::Order;

use super::{Closure, Prototype, Thread};
use crate::Stack;

/// Means nothing once the function that it was made for is gone.
pub struct LineMap {
    /// By address.
    functions: Vec<Function>,
}

struct Function {
    /// The address of its first instruction.
    start: usize,
    lines: Vec<u32>,
    last_run: Option<usize>,
}

impl LineMap {
    /// Gives the function at `original` the lines of the one at `twin`, if their instructions are the same.
    pub fn new(stack: Stack, original: i32, twin: i32) -> Option<Self> {
        let (mut functions, mut pending) =
            (Vec::new(), vec![(prototype(stack, original)?, prototype(stack, twin)?)]);
        while let Some((original, twin)) = pending.pop() {
            // SAFETY: both functions are on the stack, and each array has the length beside it.
            unsafe {
                let (original, twin) = (&*original, &*twin);
                if array(original.code, original.code_length) != array(twin.code, twin.code_length) {
                    return None;
                }
                let lines = array(twin.lines, twin.line_count).iter().map(|&line| line as u32).collect();
                functions.push(Function { start: original.code.addr(), lines, last_run: None });
                let children =
                    |parent: &Prototype| array(parent.children, parent.child_count).iter().copied();
                pending.extend(children(original).zip(children(twin)));
            }
        }
        functions.order_by_key(|function| function.start);
        Some(Self { functions })
    }

    /// For an observer of instructions: the line of the one that is about to run, and whether it starts a
    /// visit to that line, as it does after another line and after a jump back.
    pub fn follow(&mut self, stack: Stack) -> Option<(u32, bool)> {
        // SAFETY: `Thread` mirrors the start of `lua_State`.
        let address = unsafe { (*stack.raw().cast::<Thread>()).next_instruction }.wrapping_sub(1).addr();
        let nearest = self.functions.partition_point(|function| function.start <= address).checked_sub(1)?;
        let Function { start, lines, last_run } = &mut self.functions[nearest];
        let index = (address - *start) / size_of::<u32>();
        let line = *lines.get(index)?;
        Some((line, last_run.replace(index).is_none_or(|last| index <= last || lines[last] != line)))
    }
}

fn prototype(stack: Stack, function: i32) -> Option<*const Prototype> {
    // SAFETY: the value is read as a closure only if it is a function, and one of Lua's own has a prototype.
    unsafe {
        let state = stack.raw();
        let is_lua = ffi::lua_isfunction(state, function) != 0 && ffi::lua_iscfunction(state, function) == 0;
        is_lua.then(|| (*ffi::lua_topointer(state, function).cast::<Closure>()).prototype)
    }
}

/// # Safety
/// `start` points to `length` items that outlive the slice. Lua leaves it null when there are none.
unsafe fn array<'a, T>(start: *const T, length: i32) -> &'a [T] {
    // SAFETY: as above.
    if length == 0 { &[] } else { unsafe { slice::from_raw_parts(start, length as usize) } }
}

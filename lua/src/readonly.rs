//! Read-only tables, which Redis patches into Lua and stock Lua lacks.
//!
//! Scripts get a *view*: an empty table whose metatable reads from the real one and refuses
//! writes. The library functions that bypass metatables look through views or refuse them, so
//! neither the real table nor the view's metatable ever reaches a script.

use super::{Kind, Stack};

const REFUSAL: &[u8] = b"Attempt to modify a readonly table";

/// Its address is a key that no script can make, and marks the metatable of a view.
static MARK: u8 = 0;

fn push_mark(stack: Stack) {
    stack.push_pointer((&raw const MARK).cast());
}

/// Replaces the table on top with a view of it.
pub fn seal(stack: Stack) {
    stack.push_table(0, 0);
    stack.push_table(0, 3);
    stack.register(&[("__newindex", refuse_assignment)]);
    push_mark(stack);
    stack.push_boolean(true);
    stack.set(-3);
    stack.set_metatable(-2);
    stack.insert(-2);
    retarget(stack, -2);
}

/// Pops a table and has the view show it instead.
pub fn retarget(stack: Stack, view: i32) {
    stack.push_metatable(view);
    stack.insert(-2);
    stack.set_field(-2, "__index");
    stack.pop(1);
}

pub fn is_view(stack: Stack, index: i32) -> bool {
    if !stack.push_metatable(index) {
        return false;
    }
    push_mark(stack);
    stack.get(-2);
    let marked = stack.kind(-1) != Kind::Nil;
    stack.pop(2);
    marked
}

/// If a view is at this absolute index, puts the real table there.
pub fn look_through(stack: Stack, index: i32) {
    if is_view(stack, index) {
        stack.push_metatable(index);
        stack.get_field(-1, "__index");
        stack.replace(index);
        stack.pop(1);
    }
}

/// Raises an error if the value is a view.
pub fn refuse(stack: Stack, index: i32) {
    if is_view(stack, index) {
        stack.push_bytes(REFUSAL);
        stack.raise();
    }
}

/// Gives the table on top, a metatable, a read-only stand-in for `getmetatable` to return.
pub fn hide_metatable(stack: Stack) {
    stack.push_clone(stack.top());
    seal(stack);
    stack.set_field(-2, "__metatable");
}

extern "C-unwind" fn refuse_assignment(stack: Stack) -> i32 {
    stack.fail(&[REFUSAL])
}

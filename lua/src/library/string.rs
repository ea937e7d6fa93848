//! The `string` library, apart from patterns and `format`.

use std::ffi::{c_int, c_void};
use std::slice;

use mlua::ffi;

use super::{format, search};
use crate::buffer::Buffer;
use crate::{Stack, readonly};

pub(super) fn open(stack: Stack) {
    stack.push_table(0, 16);
    stack.register(&[
        ("byte", byte),
        ("char", char),
        ("dump", dump),
        ("find", search::find),
        ("format", format::format),
        ("gmatch", search::gmatch),
        ("gsub", search::gsub),
        ("len", len),
        ("lower", lower),
        ("match", search::first_match),
        ("rep", rep),
        ("reverse", reverse),
        ("sub", sub),
        ("upper", upper),
    ]);
    stack.get_field(-1, "gmatch");
    stack.set_field(-2, "gfind");
}

/// Makes `text:upper()` work.
pub(super) fn set_methods(stack: Stack) {
    stack.push_bytes(b"");
    stack.push_table(0, 2);
    stack.get_field(Stack::GLOBALS, "string");
    stack.set_field(-2, "__index");
    readonly::hide_metatable(stack);
    // The hidden metatable can skip the view.
    stack.get_field(Stack::GLOBALS, "string");
    readonly::look_through(stack, stack.top());
    stack.set_field(-2, "__index");
    stack.set_metatable(-2);
    stack.pop(1);
}

/// A position counted from 1, where a negative one counts from the end.
pub(super) fn absolute(position: i64, text: &[u8]) -> i64 {
    if position < 0 { (position + text.len() as i64 + 1).max(0) } else { position }
}

fn between(text: &[u8], first: i64, last: i64) -> &[u8] {
    let (first, last) = (absolute(first, text).max(1), absolute(last, text).min(text.len() as i64));
    if first <= last { &text[first as usize - 1..last as usize] } else { &[] }
}

extern "C-unwind" fn len(stack: Stack) -> i32 {
    stack.push_number(stack.check_bytes(1).len() as f64);
    1
}

extern "C-unwind" fn sub(stack: Stack) -> i32 {
    let part = between(stack.check_bytes(1), stack.check_long(2), stack.long_or(3, -1));
    stack.charge_bytes(part.len());
    stack.push_bytes(part);
    1
}

extern "C-unwind" fn byte(stack: Stack) -> i32 {
    let text = stack.check_bytes(1);
    let first = absolute(stack.long_or(2, 1), text);
    let part = between(text, first, stack.long_or(3, first));
    stack.require_room(part.len() as i32, c"string slice too long");
    stack.charge(part.len() as u64);
    part.iter().for_each(|&byte| stack.push_number(byte.into()));
    part.len() as i32
}

extern "C-unwind" fn char(stack: Stack) -> i32 {
    let text = Buffer::new(stack);
    for argument in 1..=stack.top() {
        let Ok(byte) = stack.check_int(argument).try_into() else {
            stack.bad_argument(argument, &[b"invalid value"])
        };
        text.add_byte(byte);
    }
    text.finish();
    1
}

extern "C-unwind" fn rep(stack: Stack) -> i32 {
    let text = Buffer::new(stack);
    text.add_repeated(stack.check_bytes(1), stack.check_int(2).max(0) as u64);
    text.finish();
    1
}

extern "C-unwind" fn lower(stack: Stack) -> i32 {
    transform(stack, <[u8]>::make_ascii_lowercase)
}

extern "C-unwind" fn upper(stack: Stack) -> i32 {
    transform(stack, <[u8]>::make_ascii_uppercase)
}

extern "C-unwind" fn reverse(stack: Stack) -> i32 {
    transform(stack, <[u8]>::reverse)
}

fn transform(stack: Stack, change: fn(&mut [u8])) -> i32 {
    let text = Buffer::new(stack);
    text.add(stack.check_bytes(1));
    text.edit(change);
    text.finish();
    1
}

/// Redis keeps this although nothing can load what it gives.
extern "C-unwind" fn dump(stack: Stack) -> i32 {
    unsafe extern "C-unwind" fn write(
        _: *mut ffi::lua_State,
        piece: *const c_void,
        length: usize,
        code: *mut c_void,
    ) -> c_int {
        if length > 0 {
            // SAFETY: Lua passes `length` bytes, and the buffer that `dump` gave it.
            unsafe { (*code.cast::<Buffer>()).add(slice::from_raw_parts(piece.cast(), length)) };
        }
        0
    }

    stack.check_function(1);
    stack.set_top(1);
    let mut code = Buffer::new(stack);
    // SAFETY: a function is on top, and `code` outlives the call.
    if unsafe { ffi::lua_dump_(stack.raw(), write, (&raw mut code).cast()) } != 0 {
        stack.fail(&[b"unable to dump given function"]);
    }
    stack.charge(200);
    code.finish();
    1
}

//! The `table` library: Lua's own, charged for its loops, so that `sort` orders ties as Redis does.

use mlua::ffi;

use super::{call_stock, push_stock, wrap};
use crate::buffer::Buffer;
use crate::number::NumberText;
use crate::{Kind, Stack, readonly};

/// What moving one element costs.
const MOVE_COST: u64 = 2;
/// Some orders take quicksort quadratic time, so longer arrays pay for each comparison.
const LONGEST_UNWATCHED_SORT: u64 = 1000;

pub(super) fn open(stack: Stack) {
    push_stock(stack, ffi::luaopen_table);
    wrap(
        stack,
        &[
            ("insert", insert),
            ("remove", remove),
            ("sort", sort),
            ("maxn", walk),
            ("foreach", walk),
            ("foreachi", walk),
        ],
    );
    stack.register(&[("concat", concat)]);
}

extern "C-unwind" fn insert(stack: Stack) -> i32 {
    stack.check_table(1);
    readonly::refuse(stack, 1);
    if stack.top() == 3 {
        charge_for_shift(stack, i64::MIN);
    }
    call_stock(stack)
}

extern "C-unwind" fn remove(stack: Stack) -> i32 {
    stack.check_table(1);
    if !stack.is_missing(2) {
        charge_for_shift(stack, 1);
    }
    call_stock(stack)
}

/// Charges for moving what follows the position in the second argument, unless that is below
/// `lowest`. Also casts the position here, where it is done alike on every host.
fn charge_for_shift(stack: Stack, lowest: i64) {
    let position = stack.check_int(2);
    stack.push_number(position.into());
    stack.replace(2);
    if i64::from(position) >= lowest {
        stack.charge(MOVE_COST * (stack.length(1) as i64 - i64::from(position)).max(0) as u64);
    }
}

extern "C-unwind" fn sort(stack: Stack) -> i32 {
    stack.check_table(1);
    let length = stack.length(1) as u64;
    let rounds = u64::from(length.max(1).ilog2() + 1);
    stack.charge(length * rounds * 8);
    let mut text_bytes = 0;
    for position in 1..=length as i32 {
        stack.get_item(1, position);
        if stack.kind(-1) == Kind::String {
            text_bytes += stack.length(-1) as u64;
        }
        stack.pop(1);
    }
    stack.charge(text_bytes * rounds / 16);
    if length > LONGEST_UNWATCHED_SORT && stack.is_missing(2) {
        stack.set_top(1);
        stack.push_native(metered_less, 0);
    }
    call_stock(stack)
}

extern "C-unwind" fn metered_less(stack: Stack) -> i32 {
    stack.charge_estimate(4);
    stack.push_boolean(stack.is_less(1, 2));
    1
}

extern "C-unwind" fn walk(stack: Stack) -> i32 {
    stack.check_table(1);
    readonly::look_through(stack, 1);
    stack.charge(stack.length(1) as u64);
    stack.charge_estimate(8 * stack.capacity(1));
    call_stock(stack)
}

extern "C-unwind" fn concat(stack: Stack) -> i32 {
    let separator = if stack.is_missing(2) { b"" } else { stack.check_bytes(2) };
    stack.check_table(1);
    let (first, last) = (stack.int_or(3, 1), stack.int_or(4, stack.length(1) as i32));
    let output = Buffer::new(stack);
    for position in first..=last {
        stack.charge(6);
        stack.get_item(1, position);
        match stack.kind(-1) {
            Kind::Number => output.add(&NumberText::plain(stack, stack.number(-1))),
            Kind::String => output.add(stack.check_bytes(-1)),
            _ => stack.fail(&[
                b"invalid value (",
                stack.type_name(-1).as_bytes(),
                b") at index ",
                &NumberText::integer(position.into()),
                b" in table for 'concat'",
            ]),
        }
        stack.pop(1);
        if position < last {
            output.add(separator);
        }
    }
    output.finish();
    1
}

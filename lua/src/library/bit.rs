//! The `bit` library: operations on 32-bit integers.

use crate::Stack;

pub(super) fn open(stack: Stack) {
    stack.push_table(0, 12);
    stack.register(&[
        ("tobit", tobit),
        ("tohex", tohex),
        ("bnot", bnot),
        ("bswap", bswap),
        ("band", band),
        ("bor", bor),
        ("bxor", bxor),
        ("lshift", lshift),
        ("rshift", rshift),
        ("arshift", arshift),
        ("rol", rol),
        ("ror", ror),
    ]);
}

fn bits(stack: Stack, argument: i32) -> u32 {
    // Adding 2^52 + 2^51 rounds the number and leaves it in the low bits of the sum.
    (stack.check_number(argument) + 6_755_399_441_055_744.0).to_bits() as u32
}

fn answer(stack: Stack, bits: u32) -> i32 {
    stack.push_number((bits as i32).into());
    1
}

fn combine(stack: Stack, operation: fn(u32, u32) -> u32) -> i32 {
    let first = bits(stack, 1);
    answer(stack, (2..=stack.top()).rev().map(|argument| bits(stack, argument)).fold(first, operation))
}

fn shift(stack: Stack, operation: fn(u32, u32) -> u32) -> i32 {
    answer(stack, operation(bits(stack, 1), bits(stack, 2) & 31))
}

extern "C-unwind" fn tobit(stack: Stack) -> i32 {
    answer(stack, bits(stack, 1))
}

extern "C-unwind" fn bnot(stack: Stack) -> i32 {
    answer(stack, !bits(stack, 1))
}

extern "C-unwind" fn bswap(stack: Stack) -> i32 {
    answer(stack, bits(stack, 1).swap_bytes())
}

extern "C-unwind" fn band(stack: Stack) -> i32 {
    combine(stack, |left, right| left & right)
}

extern "C-unwind" fn bor(stack: Stack) -> i32 {
    combine(stack, |left, right| left | right)
}

extern "C-unwind" fn bxor(stack: Stack) -> i32 {
    combine(stack, |left, right| left ^ right)
}

extern "C-unwind" fn lshift(stack: Stack) -> i32 {
    shift(stack, |bits, count| bits << count)
}

extern "C-unwind" fn rshift(stack: Stack) -> i32 {
    shift(stack, |bits, count| bits >> count)
}

extern "C-unwind" fn arshift(stack: Stack) -> i32 {
    shift(stack, |bits, count| (bits as i32 >> count) as u32)
}

extern "C-unwind" fn rol(stack: Stack) -> i32 {
    shift(stack, u32::rotate_left)
}

extern "C-unwind" fn ror(stack: Stack) -> i32 {
    shift(stack, u32::rotate_right)
}

/// A negative digit count asks for capitals.
extern "C-unwind" fn tohex(stack: Stack) -> i32 {
    let value = bits(stack, 1);
    let count = if stack.top() < 2 { 8 } else { bits(stack, 2) as i32 };
    let alphabet = if count < 0 { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    let digits: [u8; 8] = std::array::from_fn(|index| alphabet[(value >> (28 - 4 * index) & 15) as usize]);
    stack.push_bytes(&digits[8 - count.unsigned_abs().min(8) as usize..]);
    1
}

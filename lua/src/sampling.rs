//! What the instruction that the hook interrupts costs beyond its one unit.

use std::ops::RangeInclusive;

use super::{Kind, Stack, internals};

const INDEX: u32 = 6;
const METHOD: u32 = 11;
const ARITHMETIC: RangeInclusive<u32> = 12..=18;
const POWER: u32 = 17;
const CONCATENATE: u32 = 21;
const LESS: u32 = 24;
const LESS_OR_EQUAL: u32 = 25;
const CALL: u32 = 28;
const TAIL_CALL: u32 = 29;
const CALL_ITERATOR: u32 = 33;
const VARARG: u32 = 37;
/// Operands from here on name constants rather than registers.
const FIRST_CONSTANT: i32 = 256;

/// Low enough for 30 million calls to fit the default budget.
const CALL_COST: u64 = 9;
/// Lua gives up on a longer chain of `__index` tables.
const LONGEST_CHAIN: u64 = 100;

pub(super) fn hidden_cost(stack: Stack) -> u64 {
    let instruction = internals::pending_instruction(stack);
    let (first, second) = ((instruction >> 23) as i32, (instruction >> 14 & 0x1ff) as i32);
    let length = |operand| text_length(stack, operand);
    match instruction & 0x3f {
        CALL | TAIL_CALL | CALL_ITERATOR => CALL_COST,
        INDEX | METHOD => 4 * inheritance_depth(stack, first + 1).saturating_sub(1),
        CONCATENATE => (first..=second).map(|operand| joining_cost(stack, operand)).sum(),
        LESS | LESS_OR_EQUAL => length(first).min(length(second)).map_or(0, |length| 4 + length / 8),
        VARARG => internals::vararg_count(stack) as u64,
        operation if ARITHMETIC.contains(&operation) => {
            let parsing: u64 = [first, second].into_iter().filter_map(length).map(|length| 30 + length).sum();
            parsing + if operation == POWER { 4 } else { 0 }
        }
        _ => 0,
    }
}

/// The length of an operand that is a string. Those in the source count as short.
fn text_length(stack: Stack, operand: i32) -> Option<u64> {
    match usize::try_from(operand - FIRST_CONSTANT) {
        Ok(constant) => internals::is_text_constant(stack, constant).then_some(0),
        Err(_) => (stack.kind(operand + 1) == Kind::String).then(|| stack.length(operand + 1) as u64),
    }
}

fn joining_cost(stack: Stack, register: i32) -> u64 {
    match text_length(stack, register) {
        Some(length) => 4 + length / 16,
        // Whole numbers print quickly.
        None if f64::from(stack.number(register + 1) as i32) == stack.number(register + 1) => 30,
        None => 200,
    }
}

/// How many `__index` tables a missing key is looked up in.
fn inheritance_depth(stack: Stack, value: i32) -> u64 {
    let (top, mut depth) = (stack.top(), 0);
    stack.copy(value);
    while depth < LONGEST_CHAIN && stack.push_metatable(-1) && stack.get_field(-1, "__index") == Kind::Table {
        stack.replace(top + 1);
        stack.pop(1);
        depth += 1;
    }
    stack.set_top(top);
    depth
}

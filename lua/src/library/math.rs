//! The `math` library, with the generator that Redis puts in place of C's.

use mlua::ffi;
use redstep_base::chance;

use super::{call_stock, push_stock, wrap};
use crate::{Carried, Stack};

/// POSIX's 48-bit linear congruential generator, `lrand48`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Random(u64);

impl Default for Random {
    fn default() -> Self {
        Self::seeded(0x1234_abcd)
    }
}

impl Random {
    pub(crate) fn seeded(seed: u32) -> Self {
        Self(u64::from(seed) << 16 | 0x330e)
    }

    /// A number from 0 up to, but not including, 1.
    fn draw(&mut self) -> f64 {
        const RANGE: u64 = i32::MAX as u64;
        self.0 = self.0.wrapping_mul(0x5_deec_e66d).wrapping_add(11) & ((1 << 48) - 1);
        ((self.0 >> 17) % RANGE) as f64 / RANGE as f64
    }
}

pub(super) fn open(stack: Stack) {
    push_stock(stack, ffi::luaopen_math);
    stack.register(&[("random", random), ("randomseed", randomseed)]);
    for name in ["sin", "cos", "tan", "fmod", "mod"] {
        wrap(stack, &[(name, reduce_range)]);
    }
}

/// These take far longer on large numbers.
extern "C-unwind" fn reduce_range(stack: Stack) -> i32 {
    if stack.number(1).abs() > 1e15 {
        stack.charge(100);
    }
    call_stock(stack)
}

extern "C-unwind" fn random(stack: Stack) -> i32 {
    let before = stack.host().carried.get();
    let mut carried = before;
    let fraction = carried.random.draw();
    stack.host().carried.set(carried);
    let (low, high) = match stack.top() {
        0 => {
            chance::pick(usize::MAX);
            stack.push_number(fraction);
            return 1;
        }
        1 => (1, stack.check_int(1)),
        2 => (stack.check_int(1), stack.check_int(2)),
        _ => stack.fail(&[b"wrong number of arguments"]),
    };
    if low > high {
        stack.bad_argument(stack.top(), &[b"interval is empty"]);
    }
    // The width overflows in Redis too.
    let width = high.wrapping_sub(low).wrapping_add(1);
    let offset =
        match chance::pick(usize::try_from(width).ok().filter(|&width| width > 0).unwrap_or(usize::MAX)) {
            // A chosen outcome spends no randomness, so a loop that draws comes back to the same state.
            Some(picked) => {
                stack.host().carried.set(before);
                picked as f64
            }
            None => (fraction * f64::from(width)).floor(),
        };
    stack.push_number(offset + f64::from(low));
    1
}

extern "C-unwind" fn randomseed(stack: Stack) -> i32 {
    let random = Random::seeded(stack.check_int(1) as u32);
    stack.host().carried.update(|carried| Carried { random, ..carried });
    0
}

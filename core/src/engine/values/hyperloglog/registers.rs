//! Unpacked registers, and the count that they stand for.

use std::f64::consts::LN_2;

use super::{INDEX_BITS, REGISTER_BITS, REGISTERS};

/// What a register holds when all the hash's other bits were zero.
const SATURATED: usize = (u64::BITS - INDEX_BITS) as usize + 1;

pub(crate) struct Registers(Vec<u8>);

impl Default for Registers {
    fn default() -> Self {
        Self(vec![0; REGISTERS])
    }
}

impl Registers {
    pub fn values(&self) -> &[u8] {
        &self.0
    }

    /// The index and value of each that is not zero.
    pub fn used(&self) -> impl Iterator<Item = (usize, u8)> {
        self.0.iter().copied().enumerate().filter(|&(_, value)| value > 0)
    }

    pub(super) fn raise(&mut self, index: usize, value: u8) {
        self.0[index] = self.0[index].max(value);
    }

    /// Ertl's improved raw estimator. The order of its operations decides the last digit.
    pub fn estimate(&self) -> u64 {
        let mut histogram = [0_u32; 1 << REGISTER_BITS];
        self.0.iter().for_each(|&value| histogram[usize::from(value)] += 1);
        let (all, histogram) = (REGISTERS as f64, histogram.map(f64::from));
        let saturated = all * tau((all - histogram[SATURATED]) / all);
        let used = histogram[1..SATURATED].iter().rev().fold(saturated, |sum, count| (sum + count) * 0.5);
        let estimate = (0.5 / LN_2 * all * all / (used + all * sigma(histogram[0] / all))).round();
        // Only forged registers overflow, and Redis then gives what x86 does.
        (estimate as u64).min(1 << 63)
    }
}

/// The correction for the share `x` of registers that are zero.
fn sigma(mut x: f64) -> f64 {
    if x == 1.0 {
        return f64::INFINITY;
    }
    let (mut sum, mut weight) = (x, 1.0);
    loop {
        x *= x;
        let next = sum + x * weight;
        if next == sum {
            return sum;
        }
        (sum, weight) = (next, weight * 2.0);
    }
}

/// The correction for the share `x` of registers that are not saturated.
fn tau(mut x: f64) -> f64 {
    if x == 0.0 || x == 1.0 {
        return 0.0;
    }
    let (mut sum, mut weight) = (1.0 - x, 0.5);
    loop {
        x = x.sqrt();
        let next = sum - (1.0 - x) * (1.0 - x) * weight;
        if next == sum {
            return sum / 3.0;
        }
        (sum, weight) = (next, weight * 0.5);
    }
}

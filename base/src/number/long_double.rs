//! The 80-bit floats of x86, in which INCRBYFLOAT adds. That is why 0.1 and 0.2 make 0.3 there.

use std::ops::{Add, Neg};

use rustc_apfloat::ieee::X87DoubleExtended;
use rustc_apfloat::{Float, Round};

use super::read::Literal;
use crate::Bytes;

/// Redis reads no longer text as a float.
const LONGEST_TEXT: usize = 5119;
/// Any number of digits with a larger exponent is out of range, in base 2 or 10.
const LARGEST_POWER: i32 = 40_000;
const DECIMALS: usize = 17;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct LongDouble(X87DoubleExtended);

impl LongDouble {
    pub const ZERO: Self = Self(X87DoubleExtended::ZERO);

    /// With infinities, but without NaN or anything too large or too small.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let literal = Literal::whole(text).filter(|_| text.len() <= LONGEST_TEXT)?;
        let size = if literal.is_named() {
            literal.digits.starts_with(['i', 'I']).then_some(X87DoubleExtended::INFINITY)?
        } else if literal.digits.bytes().all(|byte| matches!(byte, b'0' | b'.')) {
            X87DoubleExtended::ZERO
        } else {
            let (prefix, marker) = if literal.is_hexadecimal { ("0x", 'p') } else { ("", 'e') };
            let power = literal.power().clamp(-LARGEST_POWER, LARGEST_POWER);
            let text = format!("{prefix}{}{marker}{power}", literal.digits);
            let size = X87DoubleExtended::from_str_r(&text, Round::NearestTiesToEven).ok()?.value;
            size.is_finite_non_zero().then_some(size)?
        };
        Some(Self(if literal.is_negative { -size } else { size }))
    }

    pub fn largest() -> Self {
        Self(X87DoubleExtended::largest())
    }

    pub fn is_positive(self) -> bool {
        self.0 > X87DoubleExtended::ZERO
    }

    pub fn is_finite(self) -> bool {
        self.0.is_finite()
    }

    /// What reading or printing it costs a script.
    pub fn text_work(self) -> u64 {
        if self.0.is_finite_non_zero() {
            300 + u64::from(self.parts().1.unsigned_abs()).pow(2) / 500
        } else {
            0
        }
    }

    /// The text of the sum. Adds to `work` what that costs a script.
    pub fn plus(self, other: Self, work: &mut u64) -> Result<Bytes, &'static str> {
        *work += self.text_work() + other.text_work();
        let sum = Some(self + other).filter(|sum| sum.is_finite());
        sum.map(Self::to_bytes).ok_or("ERR increment would produce NaN or Infinity")
    }

    /// A finite number with 17 decimals, less the zeros at the end.
    pub fn to_bytes(self) -> Bytes {
        let (significand, exponent) = self.parts();
        let digits = match u32::try_from(exponent) {
            Ok(exponent) => shifted_left(significand, exponent) + &"0".repeat(DECIMALS),
            Err(_) => {
                let scaled = u128::from(significand) * 10u128.pow(DECIMALS as u32);
                let shift = exponent.unsigned_abs().min(127);
                let half_to_even = (1 << (shift - 1)) - 1 + (scaled >> shift & 1);
                format!("{:018}", (scaled + half_to_even) >> shift)
            }
        };
        let (whole, fraction) = digits.split_at(digits.len() - DECIMALS);
        let fraction = fraction.trim_end_matches('0');
        let sign = if self.0.is_negative() && (whole, fraction) != ("0", "") { "-" } else { "" };
        [sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat().into()
    }

    /// The size as a significand, and the power of two to multiply it by.
    pub(super) fn parts(self) -> (u64, i32) {
        let bits = self.0.to_bits();
        (bits as u64, ((bits >> 64) as i32 & 0x7fff).max(1) - 16383 - 63)
    }
}

impl Add for LongDouble {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0).value)
    }
}

impl Neg for LongDouble {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// The decimal digits of `significand` times two to the `exponent`.
fn shifted_left(significand: u64, mut exponent: u32) -> String {
    const BASE: u64 = 1_000_000_000;
    let mut limbs = vec![significand % BASE, significand / BASE % BASE, significand / BASE / BASE];
    while exponent > 0 {
        let (shift, mut carry) = (exponent.min(28), 0);
        for limb in &mut limbs {
            let value = (*limb << shift) + carry;
            (*limb, carry) = (value % BASE, value / BASE);
        }
        limbs.extend((carry > 0).then_some(carry));
        exponent -= shift;
    }
    let padded: String = limbs.iter().rev().map(|limb| format!("{limb:09}")).collect();
    padded.trim_start_matches('0').into()
}

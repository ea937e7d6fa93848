//! Numbers as Lua on a 64-bit x86 server casts and prints them.

use std::ffi::{c_char, c_int};
use std::ops::Deref;

use super::Stack;
use redstep_base::Bytes;
use redstep_base::number::format_double;

/// The sign of NaN depends on the processor, so its text is fixed at what `0/0` gives on x86.
const NAN_TEXT: &str = "-nan";
const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;

unsafe extern "C" {
    fn snprintf(text: *mut c_char, capacity: usize, format: *const c_char, ...) -> c_int;
}

/// Takes the place of libc's, which works in software with 128-bit floats and takes microseconds.
///
/// # Safety
/// `text` ends in NUL, and `end` can be written.
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
#[unsafe(no_mangle)]
unsafe extern "C" fn strtod(text: *const c_char, end: *mut *const c_char) -> f64 {
    // SAFETY: reading stops at the NUL, and `end` is set to within the text.
    unsafe {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
        let spaces = (0..).take_while(|&at| super::library::pattern::is_space(*text.add(at) as u8)).count();
        let start = text.add(spaces).cast::<u8>();
        let word = std::slice::from_raw_parts(start, (0..).take_while(|&at| is_part(*start.add(at))).count());
        let found = redstep_base::number::read_double(word);
        *end = text.add(found.map_or(0, |(_, length)| spaces + length));
        found.map_or(0.0, |(number, _)| number)
    }
}

/// C's cast to `long`: whatever does not fit becomes the lowest value.
pub fn to_long(number: f64) -> i64 {
    if number < TWO_TO_63 { number as i64 } else { i64::MIN }
}

/// C's cast to `unsigned long`.
pub(super) fn to_unsigned_long(number: f64) -> u64 {
    if number >= TWO_TO_63 { to_long(number - TWO_TO_63) as u64 ^ 1 << 63 } else { to_long(number) as u64 }
}

/// A number as `redis.call` sends it: with every digit that it needs, unlike `tostring`.
pub fn number_argument(number: f64) -> Bytes {
    if number.abs() <= TWO_TO_63 / 2.0 && number.fract() == 0.0 {
        NumberText::integer(number as i64).deref().into()
    } else if number.is_nan() {
        NAN_TEXT.into()
    } else {
        format_double(number).into()
    }
}

/// The text of a number, on the stack of the machine rather than its heap.
pub(super) struct NumberText<const CAPACITY: usize = 32> {
    bytes: [u8; CAPACITY],
    start: usize,
    end: usize,
}

impl NumberText {
    pub(super) fn integer(number: i64) -> Self {
        let mut text = Self { bytes: [b'-'; 32], start: 32, end: 32 };
        let mut rest = number.unsigned_abs();
        loop {
            text.start -= 1;
            text.bytes[text.start] = b'0' + (rest % 10) as u8;
            rest /= 10;
            if rest == 0 {
                text.start -= usize::from(number < 0);
                return text;
            }
        }
    }

    /// What `tostring` gives.
    pub(super) fn plain(stack: Stack, number: f64) -> Self {
        if number.abs() < 1e14 && (number as i64 as f64).to_bits() == number.to_bits() {
            Self::integer(number as i64)
        } else {
            Self::float(stack, b"%.14g\0", number)
        }
    }
}

impl<const CAPACITY: usize> NumberText<CAPACITY> {
    /// `format` is one C conversion for a `double`, ended by NUL.
    pub(super) fn float(stack: Stack, format: &[u8], number: f64) -> Self {
        let number = if number.is_nan() { f64::NAN.copysign(-1.0) } else { number };
        // SAFETY: the format takes exactly this argument.
        Self::print(stack, |text| unsafe { snprintf(text, CAPACITY, format.as_ptr().cast(), number) })
    }

    /// `format` is one C conversion for a `long long`, ended by NUL.
    pub(super) fn long(stack: Stack, format: &[u8], number: i64) -> Self {
        // SAFETY: the format takes exactly this argument.
        Self::print(stack, |text| unsafe { snprintf(text, CAPACITY, format.as_ptr().cast(), number) })
    }

    fn print(stack: Stack, write: impl FnOnce(*mut c_char) -> c_int) -> Self {
        let mut bytes = [0; CAPACITY];
        let end = (write(bytes.as_mut_ptr().cast()) as usize).min(CAPACITY - 1);
        // Only deducted: this also runs outside protected calls, where nothing may raise.
        stack.host().meter.deduct(40 + 8 * end as u64);
        Self { bytes, start: 0, end }
    }
}

impl<const CAPACITY: usize> Deref for NumberText<CAPACITY> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }
}

//! Floating-point numbers in C's syntax, which has hexadecimal ones too.

/// The number that some text starts with.
pub(super) struct Literal<'a> {
    pub is_negative: bool,
    pub is_hexadecimal: bool,
    /// With their point, if any. Or `inf`, `infinity` or `nan`.
    pub digits: &'a str,
    /// With its sign; empty if there is none.
    pub exponent: &'a str,
    /// The whole literal.
    pub text: &'a str,
}

/// A double, with infinities but without NaN or anything that overflows or vanishes.
pub fn parse_double(text: &[u8]) -> Option<f64> {
    let literal = Literal::whole(text)?;
    let number = literal.to_double()?;
    let vanished = number == 0.0 && literal.is_far_too_small();
    (number.is_finite() && !vanished || (literal.is_named() && !number.is_nan())).then_some(number)
}

/// The double that `text` starts with, and its length: C's `strtod`, without leading spaces.
pub fn read_double(text: &[u8]) -> Option<(f64, usize)> {
    let literal = Literal::read(text)?;
    Some((literal.to_double()?, literal.text.len()))
}

impl<'a> Literal<'a> {
    pub fn whole(text: &'a [u8]) -> Option<Self> {
        Self::read(text).filter(|literal| literal.text.len() == text.len())
    }

    pub fn is_named(&self) -> bool {
        self.digits.starts_with(['i', 'I', 'n', 'N'])
    }

    /// Whether Redis refuses this literal, given that it rounds to zero. It lets decimals pass down to 10^-342.
    fn is_far_too_small(&self) -> bool {
        let decimals = self.digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i64);
        let in_reach =
            self.exponent.parse().is_ok_and(|exponent: i32| i64::from(exponent) - decimals >= -342);
        self.digits.contains(|digit| digit != '0' && digit != '.') && (self.is_hexadecimal || !in_reach)
    }

    fn read(text: &'a [u8]) -> Option<Self> {
        let signed = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
        let has = |at: usize, word: &str| {
            text.get(at..at + word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
        };
        let skip = |at: usize, radix| {
            at + text[at..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
        };
        // The end of the digits that start here, if there are any.
        let mantissa = |start: usize, radix| {
            let point = skip(start, radix);
            let end = if has(point, ".") { skip(point + 1, radix) } else { point };
            (point > start || end > point + 1).then_some(end)
        };
        let power = |at: usize, marker| {
            let first = has(at, marker).then(|| signed(at + 1));
            first.filter(|&first| skip(first, 10) > first).map_or(at..at, |first| at + 1..skip(first, 10))
        };

        let start = signed(0);
        let hexadecimal_end = has(start, "0x").then(|| mantissa(start + 2, 16)).flatten();
        let (digits, exponent) = if let Some(end) = hexadecimal_end {
            (start + 2..end, power(end, "p"))
        } else if let Some(end) = mantissa(start, 10) {
            (start..end, power(end, "e"))
        } else {
            let end = start + ["infinity", "inf", "nan"].into_iter().find(|name| has(start, name))?.len();
            (start..end, end..end)
        };
        let text = str::from_utf8(&text[..exponent.end]).ok()?;
        let (is_negative, is_hexadecimal) = (text.starts_with('-'), hexadecimal_end.is_some());
        Some(Self { is_negative, is_hexadecimal, digits: &text[digits], exponent: &text[exponent], text })
    }

    /// The exponent, held to a size at which no digits can bring the number back into range.
    pub fn power(&self) -> i32 {
        self.exponent.parse().map_or(0, |power: f64| power.clamp(-1e9, 1e9) as i32)
    }

    fn to_double(&self) -> Option<f64> {
        if !self.is_hexadecimal {
            return self.text.parse().ok();
        }
        let (mut mantissa, mut power, mut in_fraction) = (0u64, i64::from(self.power()), false);
        for digit in self.digits.chars() {
            match digit.to_digit(16) {
                None => in_fraction = true,
                Some(digit) if mantissa >> 60 == 0 => {
                    mantissa = mantissa << 4 | u64::from(digit);
                    power -= 4 * i64::from(in_fraction);
                }
                // Digits that do not fit matter only for rounding.
                Some(digit) => {
                    mantissa |= u64::from(digit != 0);
                    power += 4 * i64::from(!in_fraction);
                }
            }
        }
        // In two steps, as the whole power of two may be out of range when the result is not.
        let power = power.clamp(-2000, 2000);
        let two_to = |power: i64| f64::from_bits(((1023 + power) as u64) << 52);
        let size = mantissa as f64 * two_to(power / 2) * two_to(power - power / 2);
        Some(if self.is_negative { -size } else { size })
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use std::ffi::{CString, c_char};

    unsafe extern "C" {
        fn strtod(text: *const c_char, end: *mut *const c_char) -> f64;
    }

    #[test]
    fn doubles_are_read_as_the_c_library_reads_them() {
        let pieces: Vec<_> =
            "  - + 0 1 25 9007199254740993 . e E- 308 0x f p p- ffffffffffffffff81 inf INITY nan ,"
                .split(' ')
                .collect();
        for choice in 0..pieces.len().pow(4) {
            let text: String =
                (0..4).map(|place| pieces[choice / pieces.len().pow(place) % pieces.len()]).collect();
            let (c_text, mut end) = (CString::new(text.clone()).unwrap(), std::ptr::null());
            // SAFETY: the text ends in NUL.
            let theirs = unsafe { strtod(c_text.as_ptr(), &mut end) };
            let (ours, length) = super::read_double(text.as_bytes()).unwrap_or_default();
            assert_eq!(
                (ours.to_bits(), length),
                (theirs.to_bits(), end.addr() - c_text.as_ptr().addr()),
                "{text}"
            );
        }
    }
}

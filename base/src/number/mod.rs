//! Numbers as Redis reads and prints them.

mod long_double;
mod print;
mod read;

pub use long_double::LongDouble;
pub use print::format_double;
pub use read::{parse_double, read_double};

/// A cursor, or half of a stream ID. Redis refuses a negative integer, and leaves any other spelling
/// to C's `strtoull`, which skips spaces, takes a sign, and wraps a negative number round.
pub fn parse_unsigned(text: &[u8]) -> Option<u64> {
    if let Some(integer) = parse_integer(text) {
        return integer.try_into().ok();
    }
    let text = str::from_utf8(text).ok()?.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    match text.strip_prefix('-') {
        Some(digits) if !digits.starts_with('+') => digits.parse().ok().map(u64::wrapping_neg),
        _ => text.parse().ok(),
    }
}

/// An integer in its one canonical spelling: no `+`, spaces or leading zeros.
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    // Every length in a request comes through here, and `str::parse` would need a check for UTF-8 first.
    let magnitude = |digits: &[u8]| {
        digits.iter().try_fold(0_u64, |sum, &digit| {
            sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
        })
    };
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] => magnitude(text)?.try_into().ok(),
        [b'-', b'1'..=b'9', ..] => 0_i64.checked_sub_unsigned(magnitude(&text[1..])?),
        _ => None,
    }
}

//! Numbers as Redis reads and prints them.

mod long_double;
mod print;
mod read;

pub use long_double::LongDouble;
pub use print::format_double;
pub use read::{parse_double, read_double};

/// An integer in its one canonical spelling: no `+`, spaces or leading zeros.
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if text.len() <= 20 => {
            str::from_utf8(text).ok()?.parse().ok()
        }
        _ => None,
    }
}

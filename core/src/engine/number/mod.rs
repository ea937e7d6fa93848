//! Numbers as Redis reads and prints them.

/// An integer in its one canonical spelling: no `+`, spaces or leading zeros.
pub(crate) fn parse_integer(text: &[u8]) -> Option<i64> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if text.len() <= 20 => {
            str::from_utf8(text).ok()?.parse().ok()
        }
        _ => None,
    }
}

/// A double, with infinities but without NaN or anything that overflows.
pub(crate) fn parse_double(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    let number: f64 = text.parse().ok()?;
    let overflowed = number.is_infinite() && text.ends_with(|last: char| last.is_ascii_digit());
    (!number.is_nan() && !overflowed).then_some(number)
}

/// A score as replies show it.
pub(crate) fn format_double(number: f64) -> String {
    if number.is_nan() { "nan".into() } else { number.to_string() }
}

//! The form of the strings that `token()` gives, by which they can be found wherever they are kept.

pub const PREFIX: &[u8] = b"tok-";
pub const DIGITS: usize = 12;

pub type Token = [u8; DIGITS];

/// The first token in `text`, with what comes before and after it.
pub fn split(text: &[u8]) -> Option<(&[u8], Token, &[u8])> {
    let token = |(start, window): (usize, &[u8])| {
        let digits = Token::try_from(window.strip_prefix(PREFIX)?).ok()?;
        let is_token = digits.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        is_token.then(|| (&text[..start], digits, &text[start + window.len()..]))
    };
    text.windows(PREFIX.len() + DIGITS)
        .enumerate()
        .filter(|(_, window)| window[0] == PREFIX[0])
        .find_map(token)
}

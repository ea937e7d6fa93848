//! A typed line as arguments, by redis-cli's quoting rules.

use std::fmt;

use crate::Bytes;

/// Why a line has no arguments. Each variant holds the byte offset of the quote at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitError {
    /// This quote is never closed.
    UnclosedQuote(usize),
    /// This closing quote is followed by something other than a space.
    TextAfterQuote(usize),
}

/// All that redis-cli says, whatever the cause.
impl fmt::Display for SplitError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Invalid argument(s)")
    }
}

impl std::error::Error for SplitError {}

/// Splits `line` at spaces. Double quotes allow escapes such as `\n` and `\xff`; single quotes allow
/// only `\'`. A blank line has no arguments, and a line break inside quotes is kept.
pub fn split_line(line: impl AsRef<[u8]>) -> Result<Vec<Bytes>, SplitError> {
    split(line.as_ref())
}

fn split(line: &[u8]) -> Result<Vec<Bytes>, SplitError> {
    let mut arguments = Vec::new();
    let mut at = 0;
    while let Some(gap) = line[at..].iter().position(|&byte| !is_space(byte)) {
        let (argument, end) = read_argument(line, at + gap)?;
        arguments.push(argument.into());
        at = end;
    }
    Ok(arguments)
}

/// Whether a quote is still open, so that the command goes on in the next line.
pub fn is_unfinished(line: &str) -> bool {
    matches!(split_line(line), Err(SplitError::UnclosedQuote(_)))
}

/// The offset of the first line break outside quotes, or else the end of `text`.
pub(crate) fn command_end(text: &[u8]) -> Result<usize, SplitError> {
    let mut at = 0;
    loop {
        match text.get(at) {
            None | Some(b'\n') => return Ok(at),
            Some(&byte) if is_space(byte) => at += 1,
            Some(_) => at = read_argument(text, at)?.1,
        }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The argument that starts at `start`, and the offset just after it.
fn read_argument(line: &[u8], start: usize) -> Result<(Vec<u8>, usize), SplitError> {
    let length = line[start..].iter().position(|byte| b" \t\r\n\"'".contains(byte));
    let opening = length.map_or(line.len(), |length| start + length);
    let mut argument = line[start..opening].to_vec();
    let Some(&quote @ (b'"' | b'\'')) = line.get(opening) else {
        return Ok((argument, opening));
    };
    let mut at = opening + 1;
    while line.get(at) != Some(&quote) {
        let (byte, width) = read_quoted(&line[at..], quote).ok_or(SplitError::UnclosedQuote(opening))?;
        argument.push(byte);
        at += width;
    }
    match line.get(at + 1) {
        Some(&next) if !is_space(next) => Err(SplitError::TextAfterQuote(at)),
        _ => Ok((argument, at + 1)),
    }
}

/// The byte that `text` starts with inside `quote`, and how many bytes spell it.
fn read_quoted(text: &[u8], quote: u8) -> Option<(u8, usize)> {
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    Some(match (quote, text) {
        (b'"', &[b'\\', b'x', high, low, ..]) if hex(high).and(hex(low)).is_some() => {
            (hex(high)? << 4 | hex(low)?, 4)
        }
        (b'"', [b'\\', b'n', ..]) => (b'\n', 2),
        (b'"', [b'\\', b'r', ..]) => (b'\r', 2),
        (b'"', [b'\\', b't', ..]) => (b'\t', 2),
        (b'"', [b'\\', b'a', ..]) => (0x07, 2),
        (b'"', [b'\\', b'b', ..]) => (0x08, 2),
        (b'"', &[b'\\', escaped, ..]) | (b'\'', &[b'\\', escaped @ b'\'', ..]) => (escaped, 2),
        _ => (*text.first()?, 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, expected: &[&[u8]]) {
        let expected: Vec<Bytes> = expected.iter().map(|&argument| argument.into()).collect();
        assert_eq!(split_line(line), Ok(expected));
    }

    #[test]
    fn splits_as_redis_cli_does() {
        check(" \t\r\n", &[]);
        check("  SET  k\tv\r\n", &[b"SET", b"k", b"v"]);
        check(r#"a"b c" "" ''"#, &[b"ab c", b"", b""]);
        check(r#""\xff\xzz\q\n\"""#, &[b"\xffxzzq\n\""]);
        check(r"'a\'b\n' c\n", &[br"a'b\n", br"c\n"]);
        check("'one\ntwo'", &[b"one\ntwo"]);
    }

    #[test]
    fn points_at_the_quote_at_fault() {
        assert_eq!(split_line(r#"SET k "v"#), Err(SplitError::UnclosedQuote(6)));
        assert_eq!(split_line(r#"SET k "v\""#), Err(SplitError::UnclosedQuote(6)));
        assert_eq!(split_line("SET k 'v'w"), Err(SplitError::TextAfterQuote(8)));
    }
}

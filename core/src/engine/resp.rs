//! Replies as bytes on the wire.

use super::Reply;
use super::number::format_double;

impl Reply {
    /// Appends this reply to `out` in RESP.
    pub fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Status(text) => line(out, b'+', text),
            Self::Error(text) => line(out, b'-', text),
            Self::Integer(number) => header(out, b':', *number),
            Self::Bulk(bytes) => blob(out, b'$', &[bytes]),
            Self::Nil => header(out, b'$', -1),
            Self::NilArray => header(out, b'*', -1),
            Self::Array(items) => sequence(out, b'*', items),
            Self::Null => line(out, b'_', b""),
            Self::Map(entries) => {
                header(out, b'%', entries.len() as i64);
                for (key, value) in entries {
                    key.encode(out);
                    value.encode(out);
                }
            }
            Self::Set(items) => sequence(out, b'~', items),
            Self::Push(items) => sequence(out, b'>', items),
            Self::Double(number) => line(out, b',', format_double(*number).as_bytes()),
            Self::Boolean(flag) => line(out, b'#', if *flag { b"t" } else { b"f" }),
            Self::BigNumber(digits) => line(out, b'(', digits),
            Self::Verbatim { format, text } => blob(out, b'=', &[format, b":", text]),
            Self::Frames(frames) => frames.iter().for_each(|frame| frame.encode(out)),
        }
    }
}

fn line(out: &mut Vec<u8>, kind: u8, text: &[u8]) {
    out.push(kind);
    out.extend_from_slice(text);
    out.extend_from_slice(b"\r\n");
}

fn header(out: &mut Vec<u8>, kind: u8, number: i64) {
    out.push(kind);
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    out.extend_from_slice(b"\r\n");
}

fn blob(out: &mut Vec<u8>, kind: u8, parts: &[&[u8]]) {
    header(out, kind, parts.iter().map(|part| part.len() as i64).sum());
    parts.iter().for_each(|part| out.extend_from_slice(part));
    out.extend_from_slice(b"\r\n");
}

fn sequence(out: &mut Vec<u8>, kind: u8, items: &[Reply]) {
    header(out, kind, items.len() as i64);
    items.iter().for_each(|item| item.encode(out));
}

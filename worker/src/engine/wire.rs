//! The format of requests and responses. `worker/package/src/wire.ts` is the other end.
//!
//! A count is a `u32` and a number an `f64`, both little-endian; a string is a count and its bytes.
//! A request is a kind, a connection and any number of strings. A response is its own length, the
//! time, the next deadline, a byte that says whether a stream awaits it, and events, each a kind and
//! a connection followed by a reply or a string.

use redstep::{Bytes, Reply};

pub type Connection = u32;

#[derive(Clone, Copy)]
pub enum Request {
    Start,
    Connect,
    Disconnect,
    Execute,
    Advance,
    StopScript,
    SetBack,
    Clear,
    Accept,
    Receive,
    EndInput,
    Pause,
    Resume,
}

impl Request {
    /// In the order of their numbers.
    #[rustfmt::skip]
    pub const ALL: [Self; 13] = [
        Self::Start, Self::Connect, Self::Disconnect, Self::Execute, Self::Advance, Self::StopScript,
        Self::SetBack, Self::Clear, Self::Accept, Self::Receive, Self::EndInput, Self::Pause, Self::Resume,
    ];
}

enum Event {
    End,
    Reply,
    Push,
    Closed,
    Output,
}

enum Tag {
    Ok,
    Text,
    Bulk,
    Error,
    Number,
    BigInt,
    Null,
    True,
    False,
    Array,
    Map,
}

const HEADER_BYTES: usize = 4 + 8 + 8 + 1;
/// A buffer that one large reply has grown past this size is given back.
const KEPT_RESPONSE_BYTES: usize = 1 << 20;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Reads a request, adding its strings to `arguments`. Returns the number of its kind, and its connection.
pub fn read_request(bytes: &[u8], arguments: &mut Vec<Bytes>) -> (usize, Connection) {
    let mut rest = &bytes[1..];
    let connection = take_count(&mut rest).unwrap_or_default();
    while let Some(length) = take_count(&mut rest) {
        let (argument, after) = rest.split_at(length as usize);
        arguments.push(argument.into());
        rest = after;
    }
    (bytes[0].into(), connection)
}

pub fn number(arguments: &[Bytes], index: usize) -> Option<u64> {
    str::from_utf8(arguments.get(index)?).ok()?.parse().ok()
}

fn take_count(bytes: &mut &[u8]) -> Option<u32> {
    let (count, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*count))
}

#[derive(Default)]
pub struct Response(Vec<u8>);

impl Response {
    pub fn begin(&mut self) {
        self.0.clear();
        self.0.shrink_to(KEPT_RESPONSE_BYTES);
        self.0.extend_from_slice(&[0; HEADER_BYTES]);
    }

    pub fn reply(&mut self, connection: Connection, reply: &Reply) {
        self.counted(Event::Reply as u8, connection as usize);
        self.value(reply);
    }

    pub fn push(&mut self, connection: Connection, frame: &Reply) {
        self.counted(Event::Push as u8, connection as usize);
        self.value(frame);
    }

    /// `refusal` is empty unless the connection was never accepted.
    pub fn closed(&mut self, connection: Connection, refusal: &str) {
        self.counted(Event::Closed as u8, connection as usize);
        self.string(Tag::Error, refusal.as_bytes());
    }

    /// RESP for a stream.
    pub fn output(&mut self, connection: Connection, bytes: &[u8]) {
        self.counted(Event::Output as u8, connection as usize);
        self.string(Tag::Bulk, bytes);
    }

    pub fn finish(&mut self, now: u64, deadline: Option<u64>, awaited: bool) -> &[u8] {
        self.0.push(Event::End as u8);
        let length = self.0.len() as u32;
        self.0[..4].copy_from_slice(&length.to_le_bytes());
        self.0[4..12].copy_from_slice(&(now as f64).to_le_bytes());
        self.0[12..20].copy_from_slice(&deadline.map_or(f64::INFINITY, |time| time as f64).to_le_bytes());
        self.0[20] = awaited.into();
        &self.0
    }

    fn value(&mut self, reply: &Reply) {
        match reply {
            Reply::Status(text) if **text == *b"OK" => self.0.push(Tag::Ok as u8),
            Reply::Status(text) => self.string(Tag::Text, text),
            Reply::Bulk(text) | Reply::Verbatim { text, .. } => self.string(Tag::Bulk, text),
            Reply::Error(text) => self.string(Tag::Error, text),
            Reply::Integer(integer) if integer.unsigned_abs() <= MAX_SAFE_INTEGER => {
                self.number(*integer as f64)
            }
            Reply::Integer(integer) => self.string(Tag::BigInt, integer.to_string().as_bytes()),
            Reply::BigNumber(digits) => self.big_number(digits),
            Reply::Double(number) => self.number(*number),
            Reply::Nil | Reply::NilArray | Reply::Null => self.0.push(Tag::Null as u8),
            Reply::Boolean(flag) => self.0.push(if *flag { Tag::True } else { Tag::False } as u8),
            Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
                self.counted(Tag::Array as u8, items.len());
                items.iter().for_each(|item| self.value(item));
            }
            Reply::Map(entries) => {
                self.counted(Tag::Map as u8, entries.len());
                for (key, value) in entries {
                    self.value(key);
                    self.value(value);
                }
            }
            // A call settles once. SUBSCRIBE's last confirmation has the final count.
            Reply::Frames(frames) => self.value(frames.last().unwrap_or(&Reply::Nil)),
        }
    }

    /// A script may call any text a big number, but `BigInt` throws unless it is one.
    fn big_number(&mut self, text: &[u8]) {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        self.string(if is_number { Tag::BigInt } else { Tag::Text }, text);
    }

    fn number(&mut self, number: f64) {
        self.0.push(Tag::Number as u8);
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    fn string(&mut self, tag: Tag, bytes: &[u8]) {
        self.counted(tag as u8, bytes.len());
        self.0.extend_from_slice(bytes);
    }

    fn counted(&mut self, kind: u8, count: usize) {
        let [a, b, c, d] = (count as u32).to_le_bytes();
        self.0.extend_from_slice(&[kind, a, b, c, d]);
    }
}

//! What the server answers.

use super::number::format_double;
use crate::Bytes;

/// One answer, as it would be on the wire. A RESP2 connection sees only the variants up to
/// `Array`, and `Frames`; a RESP3 connection sees `Null` in place of `Nil` and `NilArray`.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Status(Bytes),
    /// The text starts with its code, such as `ERR` or `WRONGTYPE`.
    Error(Bytes),
    Integer(i64),
    Bulk(Bytes),
    Nil,
    NilArray,
    Array(Vec<Reply>),
    Null,
    Map(Vec<(Reply, Reply)>),
    Set(Vec<Reply>),
    Push(Vec<Reply>),
    Double(f64),
    Boolean(bool),
    BigNumber(Bytes),
    Verbatim {
        format: [u8; 3],
        text: Bytes,
    },
    /// Several replies to one command, as `SUBSCRIBE a b` gives.
    Frames(Vec<Reply>),
}

/// The version of RESP that a connection or a script speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Protocol {
    #[default]
    Resp2 = 2,
    Resp3 = 3,
}

impl Reply {
    pub(crate) fn ok() -> Self {
        thread_local!(static OK: Bytes = "OK".into());
        Self::Status(OK.with(Bytes::clone))
    }

    pub(crate) fn status(text: &str) -> Self {
        Self::Status(text.into())
    }

    pub(crate) fn bulk(bytes: impl Into<Bytes>) -> Self {
        Self::Bulk(bytes.into())
    }

    pub(crate) fn text(text: String) -> Self {
        Self::Verbatim { format: *b"txt", text: text.into() }
    }

    pub(crate) fn array<T: Into<Reply>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    pub(crate) fn pair(first: impl Into<Reply>, second: impl Into<Reply>) -> Self {
        Self::Array(vec![first.into(), second.into()])
    }

    /// A map with fixed field names.
    pub(crate) fn fields(fields: Vec<(&str, Reply)>) -> Self {
        Self::Map(fields.into_iter().map(|(name, value)| (Self::bulk(name), value)).collect())
    }

    /// Handlers answer with the richest type; this gives what `protocol` carries instead.
    pub(crate) fn convert(&mut self, protocol: Protocol) {
        match protocol {
            Protocol::Resp2 => self.downgrade(),
            Protocol::Resp3 if matches!(self, Self::Nil | Self::NilArray) => *self = Self::Null,
            Protocol::Resp3 => {}
        }
        match self {
            Self::Array(items) | Self::Set(items) | Self::Push(items) | Self::Frames(items) => {
                items.iter_mut().for_each(|item| item.convert(protocol));
            }
            Self::Map(entries) => entries.iter_mut().for_each(|(key, value)| {
                key.convert(protocol);
                value.convert(protocol);
            }),
            _ => {}
        }
    }

    fn downgrade(&mut self) {
        *self = match self {
            Self::Null => Self::Nil,
            Self::Map(entries) => Self::Array(entries.drain(..).flat_map(<[Reply; 2]>::from).collect()),
            Self::Set(items) | Self::Push(items) => Self::Array(std::mem::take(items)),
            Self::Double(number) => Self::bulk(format_double(*number)),
            Self::Boolean(flag) => Self::Integer((*flag).into()),
            Self::BigNumber(text) | Self::Verbatim { text, .. } => Self::Bulk(text.clone()),
            _ => return,
        };
    }

    /// Roughly the bytes that this reply takes once it is written out, for limits and budgets.
    #[doc(hidden)]
    pub fn weight(&self) -> u64 {
        const FRAMING: u64 = 16;
        FRAMING
            + match self {
                Self::Status(text)
                | Self::Error(text)
                | Self::Bulk(text)
                | Self::BigNumber(text)
                | Self::Verbatim { text, .. } => text.len() as u64,
                Self::Array(items) | Self::Set(items) | Self::Push(items) | Self::Frames(items) => {
                    items.iter().map(Self::weight).sum()
                }
                Self::Map(entries) => entries.iter().map(|(key, value)| key.weight() + value.weight()).sum(),
                _ => 0,
            }
    }
}

impl From<Bytes> for Reply {
    fn from(bytes: Bytes) -> Self {
        Self::Bulk(bytes)
    }
}

impl From<&Bytes> for Reply {
    fn from(bytes: &Bytes) -> Self {
        Self::Bulk(bytes.clone())
    }
}

impl From<i64> for Reply {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u64> for Reply {
    fn from(count: u64) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<usize> for Reply {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}

/// Redis answers yes and no with 1 and 0; only scripts give a RESP3 boolean.
impl From<bool> for Reply {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl<T: Into<Reply>> From<Option<T>> for Reply {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

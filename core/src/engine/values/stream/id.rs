//! Entry IDs.

use std::fmt;

use crate::engine::number::parse_unsigned;
use crate::engine::{CommandError, Reply, Result};

pub(crate) const INVALID_ID: CommandError =
    CommandError::new("ERR Invalid stream ID specified as stream command argument");

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId {
    pub ms: u64,
    pub sequence: u64,
}

impl StreamId {
    pub const MIN: Self = Self { ms: 0, sequence: 0 };
    pub const MAX: Self = Self { ms: u64::MAX, sequence: u64::MAX };

    /// `ms-sequence`, or `ms` alone for sequence 0.
    pub fn parse(text: &[u8]) -> Result<Self> {
        Self::parse_with(text, 0)
    }

    /// Like `parse`, but also takes `-` and `+`, and gives a bare `ms` this sequence.
    pub fn parse_bound(text: &[u8], sequence: u64) -> Result<Self> {
        match text {
            b"-" => Ok(Self::MIN),
            b"+" => Ok(Self::MAX),
            _ => Self::parse_with(text, sequence),
        }
    }

    /// The first ID of a range; `(` leaves the given one out.
    pub fn parse_start(text: &[u8]) -> Result<Self> {
        match text {
            [b'(', id @ ..] => Ok(Self::parse(id)?.next().ok_or("ERR invalid start ID for the interval")?),
            _ => Self::parse_bound(text, 0),
        }
    }

    /// The last ID of a range; `(` leaves the given one out.
    pub fn parse_end(text: &[u8]) -> Result<Self> {
        match text {
            [b'(', id @ ..] => {
                Ok(Self::parse_with(id, u64::MAX)?.previous().ok_or("ERR invalid end ID for the interval")?)
            }
            _ => Self::parse_bound(text, u64::MAX),
        }
    }

    fn parse_with(text: &[u8], sequence: u64) -> Result<Self> {
        const LONGEST: usize = 127;
        let text = str::from_utf8(text).ok().filter(|text| text.len() <= LONGEST).ok_or(INVALID_ID)?;
        let number = |digits: &str| parse_unsigned(digits.as_bytes()).ok_or(INVALID_ID);
        match text.split_once('-') {
            Some((ms, sequence)) => Ok(Self { ms: number(ms)?, sequence: number(sequence)? }),
            None => Ok(Self { ms: number(text)?, sequence }),
        }
    }

    pub fn to_be_bytes(self) -> [u8; 16] {
        (u128::from(self.ms) << 64 | u128::from(self.sequence)).to_be_bytes()
    }

    pub fn next(self) -> Option<Self> {
        match self.sequence.checked_add(1) {
            Some(sequence) => Some(Self { sequence, ..self }),
            None => Some(Self { ms: self.ms.checked_add(1)?, sequence: 0 }),
        }
    }

    pub fn previous(self) -> Option<Self> {
        match self.sequence.checked_sub(1) {
            Some(sequence) => Some(Self { sequence, ..self }),
            None => Some(Self { ms: self.ms.checked_sub(1)?, sequence: u64::MAX }),
        }
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.ms, self.sequence)
    }
}

impl From<StreamId> for Reply {
    fn from(id: StreamId) -> Self {
        Self::bulk(id.to_string())
    }
}

//! Reading lengths and strings.

use super::{COMPRESSED, INTEGER_8, LENGTH_32, LENGTH_64};
use crate::Bytes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unreadable {
    Malformed,
    /// It would take more than the room that there is.
    TooLarge,
}

pub(super) type Read<T> = Result<T, Unreadable>;

pub(super) fn require(condition: bool) -> Read<()> {
    if condition { Ok(()) } else { Err(Unreadable::Malformed) }
}

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    /// The most bytes that a value may count for, and that all compressed strings may expand to.
    room: u64,
    pub expanded: u64,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], room: u64) -> Self {
        Self { rest: bytes, room, expanded: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Call this as a value grows, since two bytes of a payload can become a hundred.
    pub(super) fn check_room(&self, bytes: u64) -> Read<()> {
        if bytes <= self.room { Ok(()) } else { Err(Unreadable::TooLarge) }
    }

    pub(super) fn raw(&mut self, count: u64) -> Read<&'a [u8]> {
        usize::try_from(count)
            .ok()
            .and_then(|count| self.rest.split_off(..count))
            .ok_or(Unreadable::Malformed)
    }

    pub fn byte(&mut self) -> Read<u8> {
        Ok(self.raw(1)?[0])
    }

    pub(super) fn big_endian(&mut self, size: u64) -> Read<u64> {
        Ok(self.raw(size)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Of one to eight bytes.
    pub(super) fn little_endian(&mut self, size: u64) -> Read<u64> {
        Ok(self.big_endian(size)?.swap_bytes() >> (64 - 8 * size))
    }

    pub(super) fn signed(&mut self, size: u64) -> Read<i64> {
        Ok(self.big_endian(size)?.swap_bytes() as i64 >> (64 - 8 * size))
    }

    pub(super) fn time(&mut self) -> Read<u64> {
        self.little_endian(8)
    }

    pub(super) fn number(&mut self) -> Read<u64> {
        let first = self.byte()?;
        self.number_from(first)
    }

    pub(super) fn number_from(&mut self, first: u8) -> Read<u64> {
        match first {
            ..0x40 => Ok(first.into()),
            0x40..LENGTH_32 => Ok(u64::from(first - 0x40) << 8 | self.big_endian(1)?),
            LENGTH_32 => self.big_endian(4),
            LENGTH_64 => self.big_endian(8),
            _ => Err(Unreadable::Malformed),
        }
    }

    pub fn string(&mut self) -> Read<Bytes> {
        match self.byte()? {
            first @ INTEGER_8..COMPRESSED => Ok(self.signed(1 << (first - INTEGER_8))?.to_string().into()),
            COMPRESSED => {
                let (packed_length, length) = (self.number()?, self.number()?);
                let packed = self.raw(packed_length)?;
                self.expanded = self.expanded.saturating_add(length);
                self.check_room(self.expanded)?;
                Ok(Reader::new(packed, 0).expand(length)?.into())
            }
            first => self.number_from(first).and_then(|length| self.raw(length)).map(Bytes::from),
        }
    }

    /// Undoes LZF: runs of literal bytes, and references to earlier output.
    fn expand(mut self, length: u64) -> Read<Vec<u8>> {
        let mut output = Vec::new();
        while (output.len() as u64) < length {
            let control = usize::from(self.byte()?);
            if control < 32 {
                output.extend_from_slice(self.raw(control as u64 + 1)?);
                continue;
            }
            let extra = if control >> 5 == 7 { usize::from(self.byte()?) } else { 0 };
            let distance = ((control & 31) << 8 | usize::from(self.byte()?)) + 1;
            let start = output.len().checked_sub(distance).ok_or(Unreadable::Malformed)?;
            (start..start + (control >> 5) + extra + 2).for_each(|at| output.push(output[at]));
        }
        require(output.len() as u64 == length && self.is_empty())?;
        Ok(output)
    }
}

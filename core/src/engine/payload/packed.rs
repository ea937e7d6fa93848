//! Small collections in one string: listpacks, intsets, and the ziplists of Redis 6 and before.

use super::reader::{Read, Reader, Unreadable, require};
use crate::Bytes;
use crate::engine::number::parse_integer;

const END: u8 = 0xff;
const LISTPACK_HEADER_BYTES: usize = 6;

/// The first byte of a listpack's element. Below these it is an integer of 7 bits.
const STRING_6: u8 = 0x80;
const INTEGER_13: u8 = 0xc0;
const STRING_12: u8 = 0xe0;
const STRING_32: u8 = 0xf0;
/// The first bytes of wider integers, and their sizes.
const LISTPACK_INTEGERS: [(u8, u64); 4] = [(0xf1, 2), (0xf2, 3), (0xf3, 4), (0xf4, 8)];
const ZIPLIST_INTEGERS: [(u8, u64); 5] = [(0xfe, 1), (0xc0, 2), (0xf0, 3), (0xd0, 4), (0xe0, 8)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Listpack,
    Ziplist,
    Intset,
}

/// Reads the elements one by one.
pub(super) struct Elements<'a> {
    reader: Reader<'a>,
    packing: Packing,
    /// The size of an intset's integers.
    width: u64,
}

impl<'a> Elements<'a> {
    pub fn open(bytes: &'a [u8], packing: Packing) -> Read<Self> {
        let mut reader = Reader::new(bytes, 0);
        let (first, len) = (reader.little_endian(4)?, bytes.len() as u64);
        if packing == Packing::Intset {
            require(matches!(first, 2 | 4 | 8) && 8 + first * reader.little_endian(4)? == len)?;
        } else {
            // The rest of the header only saves a walk through the elements.
            let header = if packing == Packing::Listpack { LISTPACK_HEADER_BYTES } else { 10 };
            require(first == len && bytes.len() > header && bytes.ends_with(&[END]))?;
            reader = Reader::new(&bytes[header..bytes.len() - 1], 0);
        }
        Ok(Self { reader, packing, width: first })
    }

    pub fn is_empty(&self) -> bool {
        self.reader.is_empty()
    }

    pub fn next(&mut self) -> Read<Bytes> {
        match self.packing {
            Packing::Listpack => self.next_in_listpack(),
            Packing::Ziplist => self.next_in_ziplist(),
            Packing::Intset => self.reader.signed(self.width).map(text),
        }
    }

    pub fn integer(&mut self) -> Read<i64> {
        parse_integer(&self.next()?).ok_or(Unreadable::Malformed)
    }

    fn next_in_listpack(&mut self) -> Read<Bytes> {
        let reader = &mut self.reader;
        let string = |reader: &mut Reader, header, len| Ok((Bytes::from(reader.raw(len)?), header + len));
        let (element, size) = match reader.byte()? {
            first @ ..STRING_6 => (text(first.into()), 1),
            first @ STRING_6..INTEGER_13 => string(reader, 1, (first - STRING_6).into())?,
            first @ INTEGER_13..STRING_12 => {
                (text((i16::from_be_bytes([first, reader.byte()?]) << 3 >> 3).into()), 2)
            }
            first @ STRING_12..STRING_32 => {
                let len = u16::from_be_bytes([first - STRING_12, reader.byte()?]);
                string(reader, 2, len.into())?
            }
            STRING_32 => reader.little_endian(4).and_then(|len| string(reader, 5, len))?,
            first => {
                let size = size_of_integer(&LISTPACK_INTEGERS, first)?;
                (text(reader.signed(size)?), 1 + size)
            }
        };
        // Older versions start a few sizes with a needless zero.
        let is_padded = reader.byte()? == 0;
        reader.raw(trailer_bytes(size) - 1 + u64::from(is_padded))?;
        Ok(element)
    }

    fn next_in_ziplist(&mut self) -> Read<Bytes> {
        const LONG_PREVIOUS: u8 = 0xfe;
        let reader = &mut self.reader;
        if reader.byte()? == LONG_PREVIOUS {
            reader.raw(4)?;
        }
        match reader.byte()? {
            first @ ..=0x80 => reader.number_from(first).and_then(|len| reader.raw(len)).map(Bytes::from),
            first @ 0xf1..=0xfd => Ok(text((first - 0xf1).into())),
            first => reader.signed(size_of_integer(&ZIPLIST_INTEGERS, first)?).map(text),
        }
    }
}

fn text(integer: i64) -> Bytes {
    integer.to_string().into()
}

fn size_of_integer(kinds: &[(u8, u64)], first: u8) -> Read<u64> {
    kinds.iter().find(|(mark, _)| *mark == first).map(|&(_, size)| size).ok_or(Unreadable::Malformed)
}

/// An element is followed by its size, at seven bits to a byte, for walking backwards.
fn trailer_bytes(size: u64) -> u64 {
    u64::from(size.ilog2() / 7 + 1)
}

fn fits(integer: i64, bits: u64) -> bool {
    matches!(integer >> (bits - 1), 0 | -1)
}

/// A listpack that is being written.
#[derive(Default)]
pub(super) struct Listpack {
    body: Vec<u8>,
    len: usize,
}

impl Listpack {
    pub fn of<'a>(elements: impl IntoIterator<Item = &'a Bytes>) -> Vec<u8> {
        let mut listpack = Self::default();
        elements.into_iter().for_each(|element| listpack.push(element));
        listpack.finish()
    }

    pub fn push_integer(&mut self, integer: i64) {
        self.push(integer.to_string().as_bytes());
    }

    pub fn push(&mut self, element: &[u8]) {
        let (body, len) = (&mut self.body, element.len());
        let start = body.len();
        match parse_integer(element) {
            Some(integer @ 0..128) => body.push(integer as u8),
            Some(integer) if fits(integer, 13) => {
                body.extend([INTEGER_13 | (integer >> 8) as u8 & 31, integer as u8])
            }
            Some(integer) => {
                let [narrower @ .., widest] = LISTPACK_INTEGERS;
                let (mark, size) =
                    narrower.into_iter().find(|(_, size)| fits(integer, 8 * size)).unwrap_or(widest);
                body.push(mark);
                body.extend(&integer.to_le_bytes()[..size as usize]);
            }
            None => {
                match len {
                    ..64 => body.push(STRING_6 | len as u8),
                    64..4096 => body.extend([STRING_12 | (len >> 8) as u8, len as u8]),
                    _ => body.extend([STRING_32].into_iter().chain((len as u32).to_le_bytes())),
                }
                body.extend_from_slice(element);
            }
        }
        let size = (body.len() - start) as u64;
        let last = trailer_bytes(size) - 1;
        body.extend(
            (0..=last).rev().map(|place| (size >> (7 * place)) as u8 & 127 | u8::from(place < last) << 7),
        );
        self.len += 1;
    }

    pub fn finish(self) -> Vec<u8> {
        let size = (LISTPACK_HEADER_BYTES + self.body.len() + 1) as u32;
        let len = u16::try_from(self.len).unwrap_or(u16::MAX);
        [&size.to_le_bytes()[..], &len.to_le_bytes(), &self.body, &[END]].concat()
    }
}

/// The integers must be in order.
pub(super) fn intset(integers: &[i64]) -> Vec<u8> {
    let width = [2, 4]
        .into_iter()
        .find(|width| integers.iter().all(|&integer| fits(integer, 8 * width)))
        .unwrap_or(8);
    let mut bytes = [(width as u32).to_le_bytes(), (integers.len() as u32).to_le_bytes()].concat();
    integers.iter().for_each(|integer| bytes.extend(&integer.to_le_bytes()[..width as usize]));
    bytes
}

//! Writing lengths and strings.

use super::{FORMAT_VERSION, INTEGER_8, LENGTH_32, LENGTH_64, checksum};
use crate::engine::number::parse_integer;

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn number(&mut self, number: u64) {
        let bytes = number.to_be_bytes();
        match number {
            ..0x40 => self.raw(&bytes[7..]),
            0x40..0x4000 => self.raw(&[0x40 | bytes[6], bytes[7]]),
            0x4000..=0xffff_ffff => self.raw(&[&[LENGTH_32], &bytes[4..]].concat()),
            _ => self.raw(&[&[LENGTH_64], &bytes[..]].concat()),
        }
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn time(&mut self, unix_ms: u64) {
        self.raw(&unix_ms.to_le_bytes());
    }

    pub fn string(&mut self, text: &[u8]) {
        let Some(integer) = parse_integer(text).and_then(|integer| i32::try_from(integer).ok()) else {
            self.count(text.len());
            return self.raw(text);
        };
        let doublings = u8::from(i8::try_from(integer).is_err()) + u8::from(i16::try_from(integer).is_err());
        self.raw(&[INTEGER_8 + doublings]);
        self.raw(&integer.to_le_bytes()[..1 << doublings]);
    }

    /// Adds the version and the checksum.
    pub fn finish(mut self) -> Vec<u8> {
        self.raw(&FORMAT_VERSION.to_le_bytes());
        self.raw(&checksum(&self.0).to_le_bytes());
        self.0
    }
}

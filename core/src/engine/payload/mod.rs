//! The payloads of DUMP and FUNCTION DUMP, which are pieces of Redis's RDB format.
//!
//! A payload comes from a client, so nothing is allocated by a size that it merely claims.

mod packed;
mod reader;
mod stream;
mod value;
mod writer;

pub(crate) use reader::{Reader, Unreadable};
pub(crate) use value::{read_value, write_value};
pub(crate) use writer::Writer;

use super::{CommandError, Result};

const FORMAT_VERSION: u16 = 14;

/// The first byte of a length says how it goes on. Below these, it has 6 or 14 bits.
const LENGTH_32: u8 = 0x80;
const LENGTH_64: u8 = 0x81;
/// In place of a string's length: an integer of one, two or four bytes, or compressed bytes.
const INTEGER_8: u8 = 0xc0;
const COMPRESSED: u8 = 0xc3;

/// The payload without its version and checksum, if those are right.
pub(crate) fn open(payload: &[u8]) -> Result<&[u8]> {
    const WRONG: CommandError = CommandError::new("ERR DUMP payload version or checksum are wrong");
    let (checked, sum) = payload.split_last_chunk().ok_or(WRONG)?;
    let (body, version) = checked.split_last_chunk().ok_or(WRONG)?;
    let is_intact = *sum == [0; 8] || u64::from_le_bytes(*sum) == checksum(checked);
    if is_intact && u16::from_le_bytes(*version) <= FORMAT_VERSION { Ok(body) } else { Err(WRONG) }
}

/// CRC-64 with the Jones polynomial.
fn checksum(bytes: &[u8]) -> u64 {
    let of_nibble =
        |nibble| (0..4).fold(nibble as u64, |crc, _| (crc >> 1) ^ ((crc & 1) * 0x95ac_9329_ac4b_c9b5));
    let table: [u64; 16] = std::array::from_fn(of_nibble);
    let step = |crc: u64| crc >> 4 ^ table[(crc & 15) as usize];
    bytes.iter().fold(0, |crc, &byte| step(step(crc ^ u64::from(byte))))
}

#[cfg(test)]
mod tests;

//! The payload of FUNCTION DUMP, which real Redis can restore, and the other way round.

use crate::engine::commands::prelude::*;
use crate::limits::SCRIPT_BYTES;

const LIBRARY: u8 = 0xf5;
const FORMAT_VERSION: u16 = 14;
/// The first byte of a length that takes four more, and of a compressed string.
const LONG_LENGTH: u8 = 0x80;
const COMPRESSED: u8 = 0xc3;

pub(super) fn write<'a>(libraries: impl Iterator<Item = &'a Bytes>) -> Vec<u8> {
    let mut payload = Vec::new();
    for code in libraries {
        payload.push(LIBRARY);
        match code.len() {
            length @ ..0x40 => payload.push(length as u8),
            length @ ..0x4000 => payload.extend((0x4000 | length as u16).to_be_bytes()),
            length => {
                payload.push(LONG_LENGTH);
                payload.extend((length as u32).to_be_bytes());
            }
        }
        payload.extend_from_slice(code);
    }
    payload.extend(FORMAT_VERSION.to_le_bytes());
    payload.extend(checksum(&payload).to_le_bytes());
    payload
}

/// The code of each library.
pub(super) fn read(payload: &[u8]) -> Result<Vec<Bytes>> {
    let mut rest = without_footer(payload).ok_or("ERR DUMP payload version or checksum are wrong")?;
    let (mut libraries, mut room) = (Vec::new(), SCRIPT_BYTES as usize);
    while let Some(&kind) = rest.split_off_first() {
        if kind != LIBRARY {
            return Err("ERR given type is not a function".into());
        }
        let code = read_string(&mut rest, room).ok_or("ERR Failed loading library payload")?;
        room = room.saturating_sub(code.len());
        libraries.push(code);
    }
    Ok(libraries)
}

fn without_footer(payload: &[u8]) -> Option<&[u8]> {
    let (checked, sum) = payload.split_last_chunk()?;
    let (body, version) = checked.split_last_chunk()?;
    let is_intact = [0, checksum(checked)].contains(&u64::from_le_bytes(*sum));
    (is_intact && u16::from_le_bytes(*version) <= FORMAT_VERSION).then_some(body)
}

fn read_string(rest: &mut &[u8], room: usize) -> Option<Bytes> {
    let is_compressed = rest.first() == Some(&COMPRESSED) && rest.split_off_first().is_some();
    let stored_length = read_length(rest)?;
    if !is_compressed {
        return rest.split_off(..stored_length).map(Bytes::from);
    }
    let length = read_length(rest).filter(|&length| length <= room)?;
    expand(rest.split_off(..stored_length)?, length).map(Bytes::from)
}

fn read_length(rest: &mut &[u8]) -> Option<usize> {
    let (high, more) = match *rest.split_off_first()? {
        first @ ..LONG_LENGTH => (first & 0x3f, usize::from(first >> 6)),
        LONG_LENGTH => (0, 4),
        _ => return None,
    };
    Some(rest.split_off(..more)?.iter().fold(high.into(), |length, &byte| length << 8 | usize::from(byte)))
}

/// Undoes LZF: runs of literal bytes, and references to earlier output.
fn expand(mut packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    while output.len() < length {
        let control = usize::from(*packed.split_off_first()?);
        if control < 32 {
            output.extend_from_slice(packed.split_off(..control + 1)?);
            continue;
        }
        let extra = if control >> 5 == 7 { usize::from(*packed.split_off_first()?) } else { 0 };
        let distance = ((control & 31) << 8 | usize::from(*packed.split_off_first()?)) + 1;
        let start = output.len().checked_sub(distance)?;
        (start..start + (control >> 5) + extra + 2).for_each(|at| output.push(output[at]));
    }
    (output.len() == length && packed.is_empty()).then_some(output)
}

/// CRC-64 with the Jones polynomial.
fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |crc, &byte| {
        (0..8).fold(crc ^ u64::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0x95ac_9329_ac4b_c9b5))
    })
}

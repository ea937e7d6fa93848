//! The payload of FUNCTION DUMP, which real Redis can restore, and the other way round.

use crate::engine::commands::prelude::*;
use crate::engine::payload::{self, Reader, Writer};
use crate::limits::SCRIPT_BYTES;

const LIBRARY: u8 = 0xf5;

pub(super) fn write<'a>(libraries: impl Iterator<Item = &'a Bytes>) -> Vec<u8> {
    let mut writer = Writer::default();
    for code in libraries {
        writer.raw(&[LIBRARY]);
        writer.string(code);
    }
    writer.finish()
}

/// The code of each library.
pub(super) fn read(payload: &[u8]) -> Result<Vec<Bytes>> {
    let (mut reader, mut libraries) = (Reader::new(payload::open(payload)?, SCRIPT_BYTES), Vec::new());
    while let Ok(kind) = reader.byte() {
        if kind != LIBRARY {
            return Err("ERR given type is not a function".into());
        }
        libraries.push(reader.string().map_err(|_| "ERR Failed loading library payload")?);
    }
    Ok(libraries)
}

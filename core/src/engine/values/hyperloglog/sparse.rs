//! The sparse layout: runs of equal registers.
//!
//! `00llllll` and `01llllll llllllll` are runs of zeros, and `1vvvvvll` is a run of another value.
//! Lengths and values are stored less one.

use super::{CORRUPT, HEADER_BYTES};
use crate::engine::Result;

const LONG_ZEROS: u8 = 0x40;
const VALUES: u8 = 0x80;
const MOST_SHORT_ZEROS: usize = 64;
const MOST_VALUES: usize = 4;
const HIGHEST_VALUE: u8 = 32;

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub value: u8,
    pub len: usize,
}

impl Run {
    /// The run that `bytes` starts with, and how many of them it takes.
    fn read(bytes: &[u8]) -> Option<(Self, usize)> {
        let first = *bytes.first()?;
        let (value, len, size) = match first {
            ..LONG_ZEROS => (0, usize::from(first), 1),
            VALUES.. => ((first >> 2 & 31) + 1, usize::from(first & 3), 1),
            _ => (0, usize::from(first - LONG_ZEROS) << 8 | usize::from(*bytes.get(1).unwrap_or(&0)), 2),
        };
        Some((Self { value, len: len + 1 }, size.min(bytes.len())))
    }

    pub(super) fn write(self, bytes: &mut Vec<u8>) {
        match self {
            Self { len: 0, .. } => {}
            Self { value: 0, len: len @ ..=MOST_SHORT_ZEROS } => bytes.push(len as u8 - 1),
            Self { value: 0, len } => {
                bytes.extend((u16::from(LONG_ZEROS) << 8 | (len as u16 - 1)).to_be_bytes())
            }
            Self { value, len } => bytes.push(VALUES | (value - 1) << 2 | (len as u8 - 1)),
        }
    }
}

/// Each run, with its size in bytes.
pub(super) fn runs(mut body: &[u8]) -> impl Iterator<Item = (Run, usize)> {
    std::iter::from_fn(move || Run::read(body).inspect(|&(_, size)| body = &body[size..]))
}

/// Says whether the register was lower, or nothing if the new value needs the dense layout.
pub(super) fn raise(bytes: &mut Vec<u8>, index: usize, value: u8, most_bytes: usize) -> Result<Option<bool>> {
    if value > HIGHEST_VALUE {
        return Ok(None);
    }
    let (mut previous, mut at, mut before) = (HEADER_BYTES, HEADER_BYTES, index);
    let (run, size) = loop {
        let (run, size) = Run::read(&bytes[at..]).ok_or(CORRUPT)?;
        if before < run.len {
            break (run, size);
        }
        (previous, at, before) = (at, at + size, before - run.len);
    };
    if run.value >= value {
        return Ok(Some(false));
    }
    let mut pieces = Vec::new();
    Run { len: before, ..run }.write(&mut pieces);
    Run { value, len: 1 }.write(&mut pieces);
    Run { len: run.len - before - 1, ..run }.write(&mut pieces);
    if pieces.len() > size && bytes.len() + pieces.len() - size > most_bytes {
        return Ok(None);
    }
    bytes.splice(at..at + size, pieces);
    join_runs(bytes, previous);
    Ok(Some(true))
}

/// Redis joins equal neighbours only near a change, so the bytes depend on the order of additions.
fn join_runs(bytes: &mut Vec<u8>, mut at: usize) {
    const STEPS: usize = 5;
    for _ in 0..STEPS {
        let Some((run, size)) = Run::read(&bytes[at..]) else { return };
        match Run::read(&bytes[at + size..]) {
            Some((next, _))
                if run.value > 0 && next.value == run.value && run.len + next.len <= MOST_VALUES =>
            {
                let mut joined = Vec::new();
                Run { len: run.len + next.len, ..run }.write(&mut joined);
                bytes.splice(at..at + 2, joined);
            }
            _ => at += size,
        }
    }
}

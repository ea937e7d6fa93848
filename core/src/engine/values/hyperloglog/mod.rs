//! HyperLogLogs, which are strings in Redis's layout: a header, then 16,384 registers.

mod registers;
mod sparse;

pub(crate) use registers::Registers;
pub(crate) use sparse::Run;

use crate::engine::{CommandError, Result};

const NOT_ONE: CommandError = CommandError::new("WRONGTYPE Key is not a valid HyperLogLog string value.");
const CORRUPT: CommandError = CommandError::new("INVALIDOBJ Corrupted HLL object detected");

const INDEX_BITS: u32 = 14;
pub(crate) const REGISTERS: usize = 1 << INDEX_BITS;
const REGISTER_BITS: usize = 6;
const REGISTER_MASK: u16 = (1 << REGISTER_BITS) - 1;

const MAGIC: &[u8] = b"HYLL";
const ENCODING_AT: usize = 4;
const DENSE: u8 = 0;
const SPARSE: u8 = 1;
/// The last estimate follows, lowest byte first. Its highest bit says that it is stale.
const CACHE_AT: usize = 8;
const STALE: u8 = 0x80;
const HEADER_BYTES: usize = 16;
pub(crate) const DENSE_BYTES: usize = HEADER_BYTES + REGISTERS * REGISTER_BITS / 8;

/// A string whose header is sound. Its registers may still be corrupt.
pub(crate) struct HyperLogLog<B>(B);

/// What PFCOUNT would answer, if these bytes are a HyperLogLog.
pub fn estimate_hyperloglog(bytes: &[u8]) -> Option<u64> {
    let log = HyperLogLog::open(bytes).ok()?;
    log.cached().or_else(|| Some(log.registers().ok()?.estimate()))
}

/// The bytes of one that has counted nothing.
pub(crate) fn empty() -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    bytes.resize(HEADER_BYTES, 0);
    bytes[ENCODING_AT] = SPARSE;
    Run { value: 0, len: REGISTERS }.write(&mut bytes);
    bytes
}

impl<B: AsRef<[u8]>> HyperLogLog<B> {
    pub fn open(string: B) -> Result<Self> {
        let bytes = string.as_ref();
        let is_sound = bytes.len() >= HEADER_BYTES
            && bytes.starts_with(MAGIC)
            && (bytes[ENCODING_AT] == SPARSE || (bytes[ENCODING_AT] == DENSE && bytes.len() == DENSE_BYTES));
        if is_sound { Ok(Self(string)) } else { Err(NOT_ONE) }
    }

    pub fn is_dense(&self) -> bool {
        self.0.as_ref()[ENCODING_AT] == DENSE
    }

    fn body(&self) -> &[u8] {
        &self.0.as_ref()[HEADER_BYTES..]
    }

    /// The runs of a sparse one.
    pub fn runs(&self) -> impl Iterator<Item = (Run, usize)> {
        sparse::runs(self.body())
    }

    pub fn cached(&self) -> Option<u64> {
        let cache = *self.0.as_ref()[CACHE_AT..].first_chunk::<8>()?;
        (cache[7] & STALE == 0).then(|| u64::from_le_bytes(cache))
    }

    pub fn registers(&self) -> Result<Registers> {
        let mut registers = Registers::default();
        self.merge_into(&mut registers)?;
        Ok(registers)
    }

    pub fn merge_into(&self, registers: &mut Registers) -> Result<()> {
        if self.is_dense() {
            (0..REGISTERS).for_each(|index| registers.raise(index, read_dense(self.body(), index)));
            return Ok(());
        }
        let mut start = 0;
        for (run, _) in self.runs() {
            let end = Some(start + run.len).filter(|&end| end <= REGISTERS).ok_or(CORRUPT)?;
            if run.value > 0 {
                (start..end).for_each(|index| registers.raise(index, run.value));
            }
            start = end;
        }
        if start == REGISTERS { Ok(()) } else { Err(CORRUPT) }
    }
}

impl HyperLogLog<&mut Vec<u8>> {
    /// Says whether a register changed. A sparse one turns dense rather than outgrow `sparse_bytes`.
    pub fn add(&mut self, element: &[u8], sparse_bytes: usize) -> Result<bool> {
        let hash = murmur_hash(element);
        let zeros = (hash >> INDEX_BITS).trailing_zeros().min(u64::BITS - INDEX_BITS);
        self.raise((hash % REGISTERS as u64) as usize, zeros as u8 + 1, sparse_bytes)
    }

    /// Sets a register unless it is as high already, and says whether it did.
    pub fn raise(&mut self, index: usize, value: u8, sparse_bytes: usize) -> Result<bool> {
        if !self.is_dense() {
            match sparse::raise(self.0, index, value, sparse_bytes)? {
                Some(raised) => return Ok(raised),
                None => self.make_dense()?,
            }
        }
        let body = &mut self.0[HEADER_BYTES..];
        let is_higher = value > read_dense(body, index);
        if is_higher {
            write_dense(body, index, value);
        }
        Ok(is_higher)
    }

    pub fn make_dense(&mut self) -> Result<()> {
        let registers = self.registers()?;
        self.0.truncate(HEADER_BYTES);
        self.0.resize(DENSE_BYTES, 0);
        self.0[ENCODING_AT] = DENSE;
        registers.used().for_each(|(index, value)| write_dense(&mut self.0[HEADER_BYTES..], index, value));
        Ok(())
    }

    pub fn cache(&mut self, estimate: u64) {
        self.0[CACHE_AT..HEADER_BYTES].copy_from_slice(&estimate.to_le_bytes());
    }

    pub fn mark_stale(&mut self) {
        self.0[HEADER_BYTES - 1] |= STALE;
    }
}

/// A register's first byte, and its lowest bit there. It may go on into the next byte.
fn locate_dense(index: usize) -> (usize, usize) {
    (index * REGISTER_BITS / 8, index * REGISTER_BITS % 8)
}

fn two_bytes(body: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([body[at], body.get(at + 1).copied().unwrap_or(0)])
}

fn read_dense(body: &[u8], index: usize) -> u8 {
    let (at, shift) = locate_dense(index);
    (two_bytes(body, at) >> shift & REGISTER_MASK) as u8
}

fn write_dense(body: &mut [u8], index: usize, value: u8) {
    let (at, shift) = locate_dense(index);
    let both = two_bytes(body, at) & !(REGISTER_MASK << shift) | u16::from(value) << shift;
    body[at..].iter_mut().zip(both.to_le_bytes()).for_each(|(byte, new)| *byte = new);
}

/// Appleby's MurmurHash64A, with Redis's seed.
fn murmur_hash(bytes: &[u8]) -> u64 {
    const SEED: u64 = 0xadc8_3b19;
    let multiply = |number: u64| number.wrapping_mul(0xc6a4_a793_5bd1_e995);
    let fold = |number: u64| number ^ number >> 47;
    let (words, tail) = bytes.as_chunks();
    let mut hash = SEED ^ multiply(bytes.len() as u64);
    for word in words {
        hash = multiply(hash ^ multiply(fold(multiply(u64::from_le_bytes(*word)))));
    }
    if !tail.is_empty() {
        hash = multiply(hash ^ tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
    fold(multiply(fold(hash)))
}

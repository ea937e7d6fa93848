//! Hashes wide enough to stand for the states that they were taken from.

use std::hash::{Hash, Hasher};

use siphasher::sip128::{Hasher128, SipHasher13};

/// 128 bits: among a billion states, the chance that any two share one is under 10^-20.
pub type Fingerprint = u128;

const BUFFER_BYTES: usize = 128;

/// A state is mostly small numbers, so they are packed and gathered before SipHash sees them.
pub struct Fingerprinter {
    hasher: SipHasher13,
    buffer: [u8; BUFFER_BYTES],
    length: usize,
}

impl Default for Fingerprinter {
    fn default() -> Self {
        Self { hasher: SipHasher13::new(), buffer: [0; BUFFER_BYTES], length: 0 }
    }
}

impl Fingerprinter {
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = self.hasher;
        hasher.write(&self.buffer[..self.length]);
        hasher.finish128().as_u128()
    }
}

impl Hasher for Fingerprinter {
    // One copy serves every type that is hashed.
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        if let Some(room) = self.buffer[self.length..].get_mut(..bytes.len()) {
            room.copy_from_slice(bytes);
            self.length += bytes.len();
        } else {
            self.hasher.write(&self.buffer[..std::mem::take(&mut self.length)]);
            self.hasher.write(bytes);
        }
    }

    fn write_u8(&mut self, byte: u8) {
        match self.buffer.get_mut(self.length) {
            Some(room) => (*room, self.length) = (byte, self.length + 1),
            None => self.write(&[byte]),
        }
    }

    fn write_u64(&mut self, number: u64) {
        self.write_u8(number.min(u8::MAX.into()) as u8);
        if number >= u8::MAX.into() {
            self.write(&number.to_le_bytes());
        }
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn finish(&self) -> u64 {
        self.fingerprint() as u64
    }
}

pub fn fingerprint(value: impl Hash) -> Fingerprint {
    let mut state = Fingerprinter::default();
    value.hash(&mut state);
    state.fingerprint()
}

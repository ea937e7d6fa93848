//! Hashes wide enough to stand for the states that they were taken from.

use std::hash::{Hash, Hasher};

use siphasher::sip128::{Hasher128, SipHasher13};

use crate::token::{self, Token};

/// 128 bits: among a billion states, the chance that any two share one is under 10^-20.
pub type Fingerprint = u128;

const BUFFER_BYTES: usize = 128;

/// A state is mostly small numbers, so they are packed and gathered before SipHash sees them.
pub struct Fingerprinter {
    hasher: SipHasher13,
    buffer: [u8; BUFFER_BYTES],
    length: usize,
    /// If it masks tokens, those that it has met.
    tokens: Option<Vec<Token>>,
}

/// A fingerprint that leaves out how tokens are spelt, and those tokens in the order of their places.
#[derive(Clone, Debug, Default, Hash)]
pub struct Masked {
    pub shape: Fingerprint,
    pub tokens: Vec<Token>,
}

impl Default for Fingerprinter {
    fn default() -> Self {
        Self { hasher: SipHasher13::new(), buffer: [0; BUFFER_BYTES], length: 0, tokens: None }
    }
}

impl Fingerprinter {
    pub fn masking(masks_tokens: bool) -> Self {
        Self { tokens: masks_tokens.then(Vec::new), ..Self::default() }
    }

    pub fn masked(self) -> Masked {
        Masked { shape: self.fingerprint(), tokens: self.tokens.unwrap_or_default() }
    }

    pub fn add_masked(&mut self, masked: &Masked) {
        self.write_plain(&masked.shape.to_le_bytes());
        match &mut self.tokens {
            Some(tokens) => tokens.extend(&masked.tokens),
            None => masked.tokens.hash(self),
        }
    }

    // One copy serves every type that is hashed.
    #[inline(never)]
    fn write_plain(&mut self, bytes: &[u8]) {
        if let Some(room) = self.buffer[self.length..].get_mut(..bytes.len()) {
            room.copy_from_slice(bytes);
            self.length += bytes.len();
        } else {
            self.hasher.write(&self.buffer[..std::mem::take(&mut self.length)]);
            self.hasher.write(bytes);
        }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = self.hasher;
        hasher.write(&self.buffer[..self.length]);
        hasher.finish128().as_u128()
    }
}

impl Hasher for Fingerprinter {
    #[inline(never)]
    fn write(&mut self, mut bytes: &[u8]) {
        while let Some(tokens) = &mut self.tokens
            && let Some((before, token, after)) = token::split(bytes)
        {
            tokens.push(token);
            self.write_plain(before);
            // Token 0 stands for them all, and is itself masked, so no other text hashes alike.
            self.write_plain(b"tok-000000000000");
            bytes = after;
        }
        self.write_plain(bytes);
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

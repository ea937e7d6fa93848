//! Hashes wide enough to stand for the states that they were taken from.

use std::hash::Hash;

use siphasher::sip128::{Hasher128, SipHasher13};

/// 128 bits: among a billion states, the chance that any two share one is under 10^-20.
pub(crate) type Fingerprint = u128;

#[derive(Default)]
pub(crate) struct Fingerprinter(SipHasher13);

impl Fingerprinter {
    pub fn fingerprint(&self) -> Fingerprint {
        self.0.finish128().as_u128()
    }
}

impl std::hash::Hasher for Fingerprinter {
    // One copy of SipHash serves every type that is hashed.
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.fingerprint() as u64
    }
}

pub(crate) fn fingerprint(value: impl Hash) -> Fingerprint {
    let mut state = Fingerprinter::default();
    value.hash(&mut state);
    state.fingerprint()
}

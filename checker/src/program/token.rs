//! The strings that `token()` gives.

use redstep_base::random::Random;
use redstep_base::token::{DIGITS, PREFIX};

const BITS: u32 = 4 * DIGITS as u32;
const MASK: u64 = (1 << BITS) - 1;

/// The serial number of a client's first token. Each client has 2³² numbers to itself.
pub(super) fn first_serial(seed: u32, client: u32) -> u64 {
    Random::new(seed.into()).next_u64().wrapping_add(u64::from(client) << 32) & MASK
}

/// Looks random, as a UUID does. Each step can be undone, so different serials give different tokens.
pub(super) fn spell(serial: u64) -> [u8; PREFIX.len() + DIGITS] {
    let scramble = |bits: u64, odd: u64| (bits ^ (bits >> (BITS / 2))).wrapping_mul(odd) & MASK;
    let bits = [0xbf58_476d_1ce5, 0x94d0_49bb_1331, 1].into_iter().fold(serial & MASK, scramble);
    let mut token = [0; PREFIX.len() + DIGITS];
    token[..PREFIX.len()].copy_from_slice(PREFIX);
    token[PREFIX.len()..].copy_from_slice(format!("{bits:0DIGITS$x}").as_bytes());
    token
}

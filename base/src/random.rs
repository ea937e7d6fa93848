//! Seeded randomness that is the same on every platform and in every release, as saved runs need.

/// SplitMix64.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Like `below`, unless the outcome has been [chosen](crate::chance).
    pub fn draw(&mut self, bound: usize) -> usize {
        if bound <= 1 { 0 } else { crate::chance::pick(bound).unwrap_or_else(|| self.below(bound)) }
    }

    /// A number under `bound`. With nothing to choose from, it is 0 and no randomness is spent.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound <= 1 { 0 } else { (self.next_u64() % bound as u64) as usize }
    }
}

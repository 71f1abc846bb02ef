//! Random numbers that depend on nothing but a seed.

/// 2⁶⁴ over the golden ratio, which is SplitMix64's increment.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Returns the seed of the `index`th thing under `seed`. It is output number `index` of SplitMix64.
#[inline(always)]
pub(crate) fn derive_seed(seed: u64, index: u64) -> u64 {
    let mixed = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN));
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// The sequence of random numbers of one birth, or of one emitter. Its step and constants are wyrand's.
#[derive(Debug)]
pub(crate) struct Random(u64);

impl Random {
    #[inline(always)]
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Draws a number that is uniform on [0, 1).
    #[inline(always)]
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        let mixed = (product >> 64) as u32 ^ product as u32;
        // An `f32` holds 24 bits exactly, so the result never rounds up to 1.
        (mixed >> 8) as f32 / (1 << 24) as f32
    }

    /// Draws a number that is uniform on [−1, 1).
    #[inline(always)]
    pub(crate) fn signed(&mut self) -> f32 {
        self.unit() * 2.0 - 1.0
    }

    /// Draws a number that is uniform between two ends. If they are equal, it takes nothing from the sequence.
    #[inline(always)]
    pub(crate) fn between(&mut self, [low, high]: [f32; 2]) -> f32 {
        if low == high { low } else { low + (high - low) * self.unit() }
    }

    /// Draws a whole number that is uniform below `count`, which must be at least 1.
    #[inline(always)]
    pub(crate) fn below(&mut self, count: u32) -> u32 {
        ((self.unit() * count as f32) as u32).min(count - 1)
    }

    /// Draws a factor that is uniform within `variation` of 1.
    #[inline(always)]
    pub(crate) fn varied(&mut self, variation: f32) -> f32 {
        self.between([1.0 - variation, 1.0 + variation])
    }
}

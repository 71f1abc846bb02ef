//! Picks a share of a source's particles, so that each stays picked for all its life.

/// 2³² divided by the golden ratio.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

/// A number from 0 to 1 for each birth, which thinning keeps if it is less than the kept fraction.
///
/// It goes by golden-ratio steps, so any fraction of them is spread evenly, and a smaller one is part of a larger.
pub fn thinning_rank(birth_index: u32) -> f32 {
    // An `f32` holds 24 bits exactly.
    (birth_index.wrapping_mul(GOLDEN_STEP) >> 8) as f32 / (1 << 24) as f32
}

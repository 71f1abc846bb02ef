//! Which particles show at a moment, and in what order. `docs/protocol.md` gives each rule and its numbers.

use emberline_codec::{Contour, Moment, Sample, Source};
use emberline_proto::v1::Twinkle;
use glam::Vec3;

use super::source_view::{ParticleOrder, SourceView};

/// Particles are ordered by depth in steps this many to a metre, and within a step by birth, so that near ties are steady.
const DEPTH_STEPS_PER_METRE: f32 = 256.0;
/// A depth is clamped to this many steps either way, so that subtracting it from [`DEPTH_KEY_BIAS`] leaves a positive key.
const DEPTH_STEPS_MAX: f32 = 1e9;
const DEPTH_KEY_BIAS: i32 = 1 << 30;

/// 2³² divided by the golden ratio.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

/// The number of entries in the twinkle table.
const TWINKLE_ENTRIES: u32 = 128;
/// A particle stops twinkling after this many changes.
const TWINKLE_CHANGES_MAX: f32 = 255.0;

/// A particle that shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct VisibleParticle {
    /// Its position from the eye.
    pub(super) centre: Vec3,
    /// Its quantities, with its twinkle and its source's opacity applied, and its tail in the world's axes.
    pub(super) sample: Sample,
}

/// A live slot's particle and its outline, unless it is hidden. The outline's axes have their size and twinkle.
pub(super) fn evaluate(
    source: &Source,
    slot: usize,
    source_view: &SourceView,
    moment: Moment,
) -> Option<(VisibleParticle, Option<Contour>)> {
    if thinning_rank(source.particle(slot).index) >= source_view.kept_fraction {
        return None;
    }
    let (mut sample, mut contour) = source.outlined_sample(slot, moment)?;
    let twinkle_factor = match &source.look().twinkle {
        Some(twinkle) => {
            let phase = source.attribute(slot, twinkle.phase as usize) as u32;
            twinkle_scale(twinkle, sample.age, phase)?
        }
        None => 1.0,
    };
    sample.scale *= twinkle_factor;
    sample.color.w *= source_view.placement.opacity;
    if let Some(Contour { axes: Some(axes), .. }) = &mut contour {
        *axes *= source.header().size_scale * twinkle_factor;
    }
    if source.look().tail.is_some() {
        sample.tail = source_view.placement.offset(sample.tail);
    }
    let centre = source_view.base_from_eye + source_view.placement.offset(sample.position);
    Some((VisibleParticle { centre, sample }, contour))
}

/// A number from 0 to 1 for each birth, which thinning keeps if it is less than the kept fraction.
///
/// It goes by golden-ratio steps, so any fraction of them is spread evenly, and a smaller one is part of a larger.
fn thinning_rank(birth_index: u32) -> f32 {
    // An `f32` holds 24 bits exactly.
    (birth_index.wrapping_mul(GOLDEN_STEP) >> 8) as f32 / (1 << 24) as f32
}

/// What multiplies a twinkling particle's size, or `None` while it is hidden.
fn twinkle_scale(twinkle: &Twinkle, age: f32, phase: u32) -> Option<f32> {
    let changes = (twinkle.speed * age).clamp(0.0, TWINKLE_CHANGES_MAX) as u32;
    let entry = changes.wrapping_add(phase) % TWINKLE_ENTRIES;
    // This polynomial is a permutation, so the table is a fixed shuffle of evenly spaced numbers.
    let shuffled = (entry * (22 * entry + 53) + 17) % TWINKLE_ENTRIES;
    let level = (shuffled as f32 + 0.5) / TWINKLE_ENTRIES as f32;
    let scale = if twinkle.min == twinkle.max { 1.0 } else { twinkle.min + (twinkle.max - twinkle.min) * level };
    (level <= twinkle.show_fraction).then_some(scale)
}

/// Particles are drawn in ascending order of this. It is one integer, since the sort compares it many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

impl SortKey {
    fn new(major: u32, minor: u32) -> Self {
        Self(u64::from(major) << 32 | u64::from(minor))
    }

    pub(super) fn of(
        source: &Source,
        slot: usize,
        particle: &VisibleParticle,
        order: ParticleOrder,
        forward: Vec3,
    ) -> Self {
        // Counting from the next birth keeps the order right when birth indices wrap.
        let oldest_first = particle.sample.index.wrapping_sub(source.next_index());
        match order {
            ParticleOrder::OldestFirst => Self::new(0, oldest_first),
            ParticleOrder::NewestFirst => Self::new(0, !oldest_first),
            ParticleOrder::Strips => Self::new(source.strip_of(slot), oldest_first),
            ParticleOrder::Depth => {
                let depth = particle.centre.dot(forward);
                let steps = (depth * DEPTH_STEPS_PER_METRE).floor().clamp(-DEPTH_STEPS_MAX, DEPTH_STEPS_MAX) as i32;
                Self::new((DEPTH_KEY_BIAS - steps) as u32, oldest_first)
            }
        }
    }

    /// The number of the particle's strip, if the key is in the order of strips.
    pub(super) fn strip(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twinkle_table_is_uniform_and_stops_after_255_changes() {
        let twinkle = Twinkle { speed: 10.0, min: 0.0, max: 128.0, show_fraction: 1.0, phase: 0 };
        let mut table: Vec<_> = (0..128).map(|phase| twinkle_scale(&twinkle, 0.0, phase).unwrap() as u32).collect();
        table.sort_unstable();
        assert!(table.into_iter().eq(0..128));

        // Three changes on from entry 126 is entry 1, and 255 on from entry 0 is entry 127.
        assert_eq!(twinkle_scale(&twinkle, 0.35, 126), twinkle_scale(&twinkle, 0.0, 1));
        assert_eq!(twinkle_scale(&twinkle, 900.0, 0), twinkle_scale(&twinkle, 0.0, 127));
    }

    #[test]
    fn a_twinkle_hides_all_but_its_show_fraction_and_equal_sizes_do_not_scale() {
        let twinkle = Twinkle { speed: 0.0, min: 3.0, max: 3.0, show_fraction: 0.25, phase: 0 };
        let scales: Vec<_> = (0..128).filter_map(|phase| twinkle_scale(&twinkle, 0.0, phase)).collect();
        assert_eq!(scales, [1.0; 32]);
    }
}

//! Which particles show at a moment, and in what order. `docs/protocol.md` gives each rule and its numbers.

use emberline_codec::{Contour, Moment, Sample, Source, thinning_rank};
use glam::Vec3;

use super::source_view::{ParticleOrder, SourceView};

/// Particles are ordered by depth in steps this many to a metre, and within a step by birth, so that near ties are steady.
const DEPTH_STEPS_PER_METRE: f32 = 256.0;
/// A depth is clamped to this many steps either way, so that subtracting it from [`DEPTH_KEY_BIAS`] leaves a positive key.
const DEPTH_STEPS_MAX: f32 = 1e9;
const DEPTH_KEY_BIAS: i32 = 1 << 30;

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
    let (sample, contour) = source.shown_sample(slot, moment, &source_view.placement)?;
    let centre = source_view.base_from_eye + source_view.placement.offset(sample.position);
    Some((VisibleParticle { centre, sample }, contour))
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

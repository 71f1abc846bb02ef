//! Which particles show at a moment, and in what order.

use emberline_codec::{Contour, Moment, Sample, Source};
use emberline_proto::v1::Twinkle;
use glam::Vec3;

use super::{Seen, Sorting};

/// Particles are ordered by depth in steps this many to a metre, and within a step by birth, so that near ties are steady.
const DEPTH_STEPS_PER_METRE: f32 = 256.0;

/// A particle that shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shown {
    /// From the eye.
    pub(super) centre: Vec3,
    /// With its twinkle, and its source's opacity.
    pub(super) sample: Sample,
}

/// A live slot's particle and its outline, unless it is hidden. The outline's axes have their size and twinkle.
pub(super) fn show(source: &Source, slot: usize, seen: &Seen, moment: Moment) -> Option<(Shown, Option<Contour>)> {
    if thinning_rank(source.particle(slot).index) >= seen.kept {
        return None;
    }
    let (mut sample, mut contour) = source.outlined_sample(slot, moment)?;
    let twinkling = match &source.look().twinkle {
        Some(twinkle) => twinkle_scale(twinkle, sample.age, source.attribute(slot, twinkle.phase as usize) as u32)?,
        None => 1.0,
    };
    sample.scale *= twinkling;
    sample.color.w *= seen.placement.opacity;
    if let Some(Contour { axes: Some(axes), .. }) = &mut contour {
        *axes *= source.header().size_scale * twinkling;
    }
    let centre = seen.base + seen.placement.offset(sample.position);
    Some((Shown { centre, sample }, contour))
}

/// From 0 to 1, by golden-ratio steps: any fraction of them is spread evenly, and a smaller one is part of a larger.
fn thinning_rank(index: u32) -> f32 {
    (index.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32
}

/// `None` while it is hidden. The table is a fixed shuffle of 128 evenly spaced numbers.
fn twinkle_scale(twinkle: &Twinkle, age: f32, phase: u32) -> Option<f32> {
    let entry = ((twinkle.speed * age).clamp(0.0, 255.0) as u32).wrapping_add(phase) % 128;
    let n = (((entry * (22 * entry + 53) + 17) % 128) as f32 + 0.5) / 128.0;
    let scale = if twinkle.min == twinkle.max { 1.0 } else { twinkle.min + (twinkle.max - twinkle.min) * n };
    (n <= twinkle.show_fraction).then_some(scale)
}

/// Particles are drawn in ascending order of this. The high half of a strip's key is the strip's number.
pub(super) fn sort_key(source: &Source, slot: usize, shown: &Shown, sorting: Sorting, forward: Vec3) -> u64 {
    let oldest_first = shown.sample.index.wrapping_sub(source.next_index());
    let key = |major: u32, minor: u32| u64::from(major) << 32 | u64::from(minor);
    match sorting {
        Sorting::OldestFirst => key(0, oldest_first),
        Sorting::NewestFirst => key(0, !oldest_first),
        Sorting::Strips => key(source.strip_of(slot), oldest_first),
        Sorting::Depth => {
            let steps = (shown.centre.dot(forward) * DEPTH_STEPS_PER_METRE).floor().clamp(-1e9, 1e9) as i32;
            key(((1 << 30) - steps) as u32, oldest_first)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twinkle_table_is_uniform_and_stops_after_255_changes() {
        let twinkle = Twinkle { speed: 10.0, min: 0.0, max: 128.0, show_fraction: 1.0, phase: 0 };
        let mut table: Vec<_> = (0..128).map(|phase| twinkle_scale(&twinkle, 0.0, phase).unwrap() as u32).collect();
        assert_eq!(twinkle_scale(&twinkle, 0.35, 126), twinkle_scale(&twinkle, 0.0, 1));
        assert_eq!(twinkle_scale(&twinkle, 900.0, 0), twinkle_scale(&twinkle, 0.0, 127));
        table.sort_unstable();
        assert!(table.into_iter().eq(0..128));
    }

    #[test]
    fn a_twinkle_hides_all_but_its_show_fraction_and_equal_sizes_do_not_scale() {
        let twinkle = Twinkle { speed: 0.0, min: 3.0, max: 3.0, show_fraction: 0.25, phase: 0 };
        assert_eq!((0..128).filter_map(|phase| twinkle_scale(&twinkle, 0.0, phase)).collect::<Vec<_>>(), [1.0; 32]);
    }
}

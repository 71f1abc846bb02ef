//! A particle as it shows: with its twinkle and its source's opacity. `docs/protocol.md` gives the rules.

use emberline_proto::v1::Twinkle;

use super::pose::Placement;
use super::sample::Moment;
use super::state::Source;
use crate::look::{Contour, Sample};

/// The number of entries in the twinkle table.
const TWINKLE_ENTRIES: u32 = 128;
/// A particle stops twinkling after this many changes.
const TWINKLE_CHANGES_MAX: f32 = 255.0;

impl Source {
    /// A live slot's particle and its outline, unless it is hidden. Its tail is in the world's axes, and the outline's
    /// axes have their size.
    #[inline]
    pub fn shown_sample(
        &self,
        slot: usize,
        moment: Moment,
        placement: &Placement,
    ) -> Option<(Sample, Option<Contour>)> {
        let (mut sample, mut contour) = self.outlined_sample(slot, moment)?;
        self.show(slot, &mut sample, contour.as_mut(), placement)?;
        Some((sample, contour))
    }

    /// Gives `visit` each particle that shows, as [`Source::shown_sample`] returns it, with its own placement.
    #[inline]
    pub fn visit_shown(
        &self,
        moment: Moment,
        placement: Placement,
        mut visit: impl FnMut(&Placement, &Sample, Option<&Contour>),
    ) {
        self.visit_samples(
            moment,
            #[inline(always)]
            |slot, sample, mut contour| {
                let launched = self.launch(slot).map(|launch| placement.launched(&launch));
                let placement = launched.as_ref().unwrap_or(&placement);
                if self.show(slot, sample, contour.as_deref_mut(), placement).is_some() {
                    visit(placement, sample, contour.as_deref());
                }
            },
        );
    }

    /// Changes a particle to how it shows. Returns `None` if it is hidden.
    #[inline(always)]
    fn show(
        &self,
        slot: usize,
        sample: &mut Sample,
        contour: Option<&mut Contour>,
        placement: &Placement,
    ) -> Option<()> {
        let twinkle_factor = match &self.look().twinkle {
            Some(twinkle) => {
                let phase = self.attribute(slot, twinkle.phase as usize) as u32;
                twinkle_scale(twinkle, sample.age, phase)?
            }
            None => 1.0,
        };

        sample.scale *= twinkle_factor;
        sample.color.w *= placement.opacity;
        if let Some(Contour { axes: Some(axes), .. }) = contour {
            *axes *= self.header.size_scale * twinkle_factor;
        }
        if self.look().tail.is_some() {
            sample.tail = placement.offset(sample.tail);
        }
        Some(())
    }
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

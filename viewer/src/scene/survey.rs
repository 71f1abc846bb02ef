//! Finds where the action is.

use emberline_codec::{Moment, Replica, Source};
use emberline_proto::TickRate;
use emberline_proto::v1::{material::Surface, vertices::Form};
use glam::DVec3;

/// Each look at a replica takes about this many particles, evenly from all sources.
const MARKS_PER_LOOK: usize = 2048;
/// Sprites fade out well inside their quads.
const VISIBLE_SHARE: f32 = 0.7;

/// A box worth looking at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The least corner.
    pub low: DVec3,
    /// The greatest corner.
    pub high: DVec3,
}

/// A particle that was seen.
#[derive(Clone, Copy, Debug)]
struct Mark {
    extent: Focus,
    /// How much it catches the eye, with those that it stands for.
    weight: f32,
}

/// One particle, without what the ground hides of it. `None` if it does not show.
fn particle_mark(source: &Source, slot: usize, rate: TickRate, ground: Option<f64>) -> Option<Mark> {
    let (sample, contour) = source.outlined_sample(slot, Moment::on_tick(rate))?;
    let mut reach = sample.scale.x.max(sample.scale.y);
    let mut alpha = sample.color.w;
    if let (Some(outline), Some(contour)) = (&source.look().outline, contour) {
        let reaches = contour.extremes(outline).into_iter().map(|point| (point * sample.scale).abs().max_element());
        reach = reaches.fold(0.0, f32::max);
        alpha *= contour.mean_shade(outline).w;
    }
    let centre = source.placement(0.0).world(sample.position);
    let radius = f64::from(reach * VISIBLE_SHARE);
    let mut extent = Focus { low: centre - radius, high: centre + radius };
    if let Some(ground) = ground.filter(|&ground| ground <= centre.y) {
        extent.low.y = extent.low.y.max(ground);
    }
    let weight = reach * alpha;
    (weight > 0.0 && (extent.high - extent.low).is_finite()).then_some(Mark { extent, weight })
}

/// Retained geometry, but for scenery. What is projected is mostly the faint rim of a glow, so it counts for less
/// unless it is `alone`.
fn geometry_mark(source: &Source, alone: bool) -> Option<Mark> {
    let (form, bounds) = (source.look().vertices?.form(), source.bounds()?);
    let half_size = bounds.half_size * if form == Form::Projected && !alone { 0.6 } else { 1.0 };
    let extent = Focus { low: bounds.centre - half_size, high: bounds.centre + half_size };
    let scenery =
        matches!(form, Form::Heights | Form::Carrier) || source.look().material().surface() != Surface::Unspecified;
    (!scenery).then_some(Mark { extent, weight: half_size.length() as f32 })
}

/// Where effects have been, over one or more looks.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    marks: Vec<Mark>,
}

impl Survey {
    /// Adds a replica's effects.
    pub fn look(&mut self, replica: &Replica, rate: TickRate) -> &mut Self {
        let stride = replica.particles().div_ceil(MARKS_PER_LOOK).max(1);
        let effects = || {
            replica
                .sources()
                .filter(|source| source.look().precipitation.is_none() && source.header().audience.sky.is_none())
        };
        let slots = effects().flat_map(|source| source.live_slots().map(move |slot| (source, slot)));
        let marks =
            slots.step_by(stride).filter_map(|(source, slot)| particle_mark(source, slot, rate, replica.ground()));
        self.marks.extend(marks.map(|mark| Mark { weight: mark.weight * stride as f32, ..mark }));
        self.marks.extend(effects().filter_map(|source| geometry_mark(source, replica.particles() == 0)));
        self
    }

    /// How much all that it has seen catches the eye, by size and opacity.
    pub fn weight(&self) -> f64 {
        self.marks.iter().map(|mark| f64::from(mark.weight)).sum()
    }

    /// The box that leaves out the fraction `strays` on each side, by size and opacity. `None` if nothing was seen.
    pub fn focus(&self, strays: f32) -> Option<Focus> {
        let allowance = strays * self.marks.iter().map(|mark| mark.weight).sum::<f32>();
        let furthest = |reach: &dyn Fn(&Focus) -> f64| {
            let mut reaches: Vec<_> = self.marks.iter().map(|mark| (reach(&mark.extent), mark.weight)).collect();
            reaches.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            let mut passed = 0.0;
            let kept = reaches.into_iter().find(|(_, weight)| {
                passed += weight;
                passed > allowance
            });
            kept.map(|(reach, _)| reach)
        };
        let mut focus = Focus { low: DVec3::ZERO, high: DVec3::ZERO };
        for axis in 0..3 {
            (focus.low[axis], focus.high[axis]) =
                (-furthest(&|extent| -extent.low[axis])?, furthest(&|extent| extent.high[axis])?);
        }
        Some(focus)
    }
}

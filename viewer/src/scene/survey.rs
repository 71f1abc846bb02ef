//! Finds where the action is, so that a camera can be fitted to it.
//!
//! # How it works
//! A survey collects boxes around particles and geometry, each with a weight for how much it catches the eye. The focus
//! is the box that holds them all but for a small share of the weight on each side, so that one stray spark does not
//! push the camera away.

use emberline_codec::{Bounds, Moment, Replica, Source};
use emberline_proto::TickRate;
use emberline_proto::v1::vertices::Form;
use glam::DVec3;

use super::sources::{has_place_in_world, is_data_only, is_scenery};

/// Each look at a replica takes about this many particles, evenly from all sources.
const PARTICLES_PER_LOOK: usize = 2048;
/// The share of a sprite's size that counts, since sprites fade out well inside their quads.
const VISIBLE_SHARE: f32 = 0.7;
/// The share of a decal's size that counts beside particles, since it is then mostly the faint rim of a glow.
const PROJECTED_SHARE: f64 = 0.6;

/// A box worth looking at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The box's least corner.
    pub low: DVec3,
    /// The box's greatest corner.
    pub high: DVec3,
}

/// A particle, or a source of geometry, that a survey has seen.
#[derive(Clone, Copy, Debug)]
struct WeightedBox {
    extent: Focus,
    /// How much it catches the eye, with the particles that it stands for.
    weight: f32,
}

impl WeightedBox {
    /// The box of one particle, without what the ground hides of it. `None` if it does not show.
    fn of_particle(source: &Source, slot: usize, rate: TickRate, ground: Option<f64>) -> Option<Self> {
        let (sample, contour) = source.outlined_sample(slot, Moment::on_tick(rate))?;
        let mut reach = sample.scale.x.max(sample.scale.y);
        let mut alpha = sample.color.w;
        // An outline's own points may lie far outside a plain quad of its scale.
        if let Some(outline) = &source.look().outline
            && let Some(contour) = contour
        {
            let reaches = contour.extremes(outline).into_iter().map(|point| (point * sample.scale).abs().max_element());
            reach = reaches.fold(0.0, f32::max);
            alpha *= contour.mean_shade(outline).w;
        }

        let centre = source.placement_of(slot, source.placement(0.0)).world(sample.position);
        let radius = f64::from(reach * VISIBLE_SHARE);
        let mut extent = Focus { low: centre - radius, high: centre + radius };
        if let Some(ground) = ground
            && ground <= centre.y
        {
            extent.low.y = extent.low.y.max(ground);
        }
        let weight = reach * alpha;
        (weight > 0.0 && (extent.high - extent.low).is_finite()).then_some(Self { extent, weight })
    }

    /// The box of a source of rows. `None` for scenery, and for what is not drawn.
    fn of_geometry(source: &Source, is_beside_particles: bool, ground: Option<f64>) -> Option<Self> {
        let form = source.look().vertices?.form();
        let mut bounds = source.bounds()?;
        if is_data_only(source) || is_scenery(source) {
            return None;
        }
        if form == Form::Decal {
            // Its box is mostly air. It is taken to lie on the level ground if that is in it, and else at its anchor.
            let level = ground.filter(|height| (bounds.low().y..=bounds.high().y).contains(height));
            let height = level.unwrap_or(source.pose().anchor().y);
            bounds = Bounds { centre: bounds.centre.with_y(height), half_size: bounds.half_size.with_y(0.0) };
        }
        let share =
            if matches!(form, Form::Projected | Form::Decal) && is_beside_particles { PROJECTED_SHARE } else { 1.0 };
        let half_size = bounds.half_size * share;
        let extent = Focus { low: bounds.centre - half_size, high: bounds.centre + half_size };
        Some(Self { extent, weight: half_size.length() as f32 })
    }
}

/// Where effects have been, over one or more looks.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    boxes: Vec<WeightedBox>,
}

impl Survey {
    /// Adds a replica's effects.
    pub fn look(&mut self, replica: &Replica, rate: TickRate) -> &mut Self {
        let effects = || replica.sources().filter(|source| has_place_in_world(source));
        let particle_count = replica.particles();
        let stride = particle_count.div_ceil(PARTICLES_PER_LOOK).max(1);
        let slots = effects().flat_map(|source| source.live_slots().map(move |slot| (source, slot)));
        for (source, slot) in slots.step_by(stride) {
            if let Some(mut sampled) = WeightedBox::of_particle(source, slot, rate, replica.ground()) {
                // It stands for the particles that were passed over too.
                sampled.weight *= stride as f32;
                self.boxes.push(sampled);
            }
        }
        self.boxes.extend(
            effects().filter_map(|source| WeightedBox::of_geometry(source, particle_count > 0, replica.ground())),
        );
        self
    }

    /// Adds all that another survey has seen.
    pub fn include(&mut self, other: &Self) {
        self.boxes.extend(&other.boxes);
    }

    /// How much all that the survey has seen catches the eye, by size and opacity.
    pub fn weight(&self) -> f64 {
        self.boxes.iter().map(|sampled| f64::from(sampled.weight)).sum()
    }

    /// The box that leaves out the fraction `strays` on each side, by size and opacity. `None` if nothing was seen.
    pub fn focus(&self, strays: f32) -> Option<Focus> {
        let stray_weight = strays * self.boxes.iter().map(|sampled| sampled.weight).sum::<f32>();
        let mut focus = Focus { low: DVec3::ZERO, high: DVec3::ZERO };
        for axis in 0..3 {
            // The least coordinate is the greatest of the negated ones.
            focus.low[axis] = -self.furthest_reach(stray_weight, |extent| -extent.low[axis])?;
            focus.high[axis] = self.furthest_reach(stray_weight, |extent| extent.high[axis])?;
        }
        Some(focus)
    }

    /// The median width of what was seen, by size and opacity, in metres. `None` if nothing was seen.
    pub fn typical_width(&self) -> Option<f64> {
        self.furthest_reach(self.weight() as f32 / 2.0, |extent| (extent.high - extent.low).max_element())
    }

    /// How far the boxes reach in one direction, without the furthest ones up to `stray_weight`.
    fn furthest_reach(&self, stray_weight: f32, reach_of: impl Fn(&Focus) -> f64) -> Option<f64> {
        struct Reach {
            distance: f64,
            weight: f32,
        }
        let reach = |sampled: &WeightedBox| Reach { distance: reach_of(&sampled.extent), weight: sampled.weight };
        let mut reaches: Vec<_> = self.boxes.iter().map(reach).collect();
        reaches.sort_unstable_by(|first, second| second.distance.total_cmp(&first.distance));

        let mut weight_passed = 0.0;
        for reach in reaches {
            weight_passed += reach.weight;
            if weight_passed > stray_weight {
                return Some(reach.distance);
            }
        }
        None
    }
}

//! Notices a 2D effect that was made in a game's world units, and so is a speck at 100 pixels a metre.

use super::Work;
use crate::format::{Animation, Channel, Emitter};

/// No effect is made of particles that are all under a pixel wide, at the default scale.
const WIDTH_METRES_MIN: f32 = 0.01;
/// Pixel art has particles of a few pixels, but they move faster than this.
const SMALL_METRES_MAX: f32 = 0.04;
const SLOW_METRES_A_SECOND_MAX: f32 = 0.15;

/// About the greatest size that a channel reaches.
fn reach(Channel(terms): &Channel, neutral: f32) -> f32 {
    let greatest = |ends: [f32; 2]| ends[0].abs().max(ends[1].abs());
    let start = terms.start.map_or(neutral, |start| greatest(start.ends()));
    let end = terms.end.map_or(0.0, |end| greatest(end.ends()));
    let change = terms.change.map_or(0.0, |change| greatest(change.ends()));
    end.max(start + change)
}

fn width(animate: &Animation) -> f32 {
    2.0 * reach(&animate.size, 1.0) * reach(&animate.scale.x, 1.0)
}

fn speed(animate: &Animation) -> f32 {
    let travel = animate.travel.as_ref().map_or(0.0, |travel| reach(&travel.speed, 0.0));
    travel + reach(&animate.velocity.x, 0.0) + reach(&animate.velocity.y, 0.0)
}

pub(super) fn note(emitters: &[Emitter], work: &mut Work<'_>) {
    let animations = emitters.iter().filter_map(|emitter| emitter.animate.as_deref());
    let widest = animations.clone().map(width).fold(0.0, f32::max);
    let fastest = animations.map(speed).fold(0.0, f32::max);
    let is_speck = widest < WIDTH_METRES_MIN || (widest < SMALL_METRES_MAX && fastest < SLOW_METRES_A_SECOND_MAX);
    if widest > 0.0 && is_speck {
        let millimetres = widest * 1000.0;
        let scale = work.units.pixels_per_metre;
        work.note(format!(
            "at {scale} pixels a metre its widest particle is {millimetres:.1} mm, which may not show; \
             if it is in world units, give --pixels-per-metre 1"
        ));
    }
}

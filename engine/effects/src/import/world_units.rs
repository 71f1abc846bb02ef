//! Notices a 2D effect that was made in a game's world units, and so is a speck at 100 pixels a metre.

use super::context::ImportContext;
use crate::format::{Animation, Channel, Emitter, Range};

/// This is one pixel at the default scale. No effect is made of particles that are all narrower.
const WIDTH_METRES_MIN: f32 = 0.01;
/// Pixel art has particles that are narrower than this.
const SMALL_METRES_MAX: f32 = 0.04;
/// The small particles of pixel art move faster than this.
const SLOW_METRES_A_SECOND_MAX: f32 = 0.15;

/// How wide and how fast an effect's particles get.
#[derive(Clone, Copy, Default)]
pub(super) struct ParticleExtent {
    /// The greatest width, in metres.
    pub(super) widest: f32,
    /// The greatest speed, in metres a second.
    pub(super) fastest: f32,
}

impl ParticleExtent {
    /// Notes that the scale may be wrong, if all the particles are too small to see.
    pub(super) fn note_if_speck(self, context: &mut ImportContext<'_>) {
        let Self { widest, fastest } = self;
        let is_small_and_slow = widest < SMALL_METRES_MAX && fastest < SLOW_METRES_A_SECOND_MAX;
        if widest > 0.0 && (widest < WIDTH_METRES_MIN || is_small_and_slow) {
            let millimetres = widest * 1000.0;
            let scale = context.units.pixels_per_metre;
            context.notes.add(format!(
                "at {scale} pixels a metre its widest particle is {millimetres:.1} mm, which may not show; \
                 if it is in world units, give --pixels-per-metre 1"
            ));
        }
    }
}

/// Notes that the scale may be wrong, if all the particles of some animated emitters are too small to see.
pub(super) fn note_if_speck(emitters: &[Emitter], context: &mut ImportContext<'_>) {
    let animations = emitters.iter().filter_map(|emitter| emitter.animate.as_deref());
    let widest = animations.clone().map(greatest_width).fold(0.0, f32::max);
    let fastest = animations.map(greatest_speed).fold(0.0, f32::max);
    ParticleExtent { widest, fastest }.note_if_speck(context);
}

fn greatest_width(animation: &Animation) -> f32 {
    // A size is half a width.
    2.0 * greatest_magnitude(&animation.size, 1.0) * greatest_magnitude(&animation.scale.x, 1.0)
}

fn greatest_speed(animation: &Animation) -> f32 {
    let travel = animation.travel.as_ref().map_or(0.0, |travel| greatest_magnitude(&travel.speed, 0.0));
    travel + greatest_magnitude(&animation.velocity.x, 0.0) + greatest_magnitude(&animation.velocity.y, 0.0)
}

/// Returns about the greatest magnitude that a channel reaches. `neutral` is its value if it has no start.
fn greatest_magnitude(Channel(terms): &Channel, neutral: f32) -> f32 {
    let magnitude = |range: Range| range.low.abs().max(range.high.abs());
    let start = terms.start.map_or(neutral, magnitude);
    let end = terms.end.map_or(0.0, magnitude);
    let change = terms.change.map_or(0.0, magnitude);
    end.max(start + change)
}

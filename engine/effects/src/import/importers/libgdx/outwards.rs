//! On an ellipse's edge, libGDX sends each particle outwards in place of its Angle.
//!
//! The format does that with `aligned`, which rotates all of a particle's channels with the edge. libGDX's offsets,
//! wind and gravity do not rotate, so they move to keys that are in the emitter's axes.

use super::scaled_value::ScaledValue;
use crate::format::{Axes, Channel, Emitter, Field, FieldKind, Shape};
use crate::import::builders::{Unit, bounded, midpoint, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The least life that a change of speed is divided by.
const LIFE_SECONDS_MIN: f64 = 0.001;

/// Returns whether libGDX sends an emitter's particles outwards.
pub(super) fn applies(original: &Element, shape: &Shape) -> bool {
    // An Angle with several points is followed instead, even if they are all equal.
    let follows_angle = ScaledValue::read(original, "Angle").is_some_and(|angle| angle.timeline.len() > 1);
    matches!(shape, Shape::Ellipse { edge: Some(_), .. }) && !follows_angle
}

/// Changes a converted emitter so that its particles leave outwards.
pub(super) fn send_outwards(original: &Element, emitter: &mut Emitter, pixels: Unit, notes: &mut Notes) {
    let animation = emitter.animate.get_or_insert_default();
    animation.aligned = true;
    if let Some(travel) = &mut animation.travel {
        travel.heading = Channel::default();
    }
    let rotates_with_heading = original.flag("Options/aligned", false);
    let has_rotation = animation.rotation != Axes::default();
    notes.add_if(has_rotation && !rotates_with_heading, "its rotation counts from the outward direction");

    let offsets = std::mem::take(&mut animation.position);
    for (axis, Channel(offset)) in [offsets.x, offsets.y].into_iter().enumerate() {
        let range = offset.start.unwrap_or_default();
        notes.add_if(!range.is_fixed(), "a random offset of an ellipse's edge takes its mean");
        emitter.position[axis] = bounded(midpoint(range.ends().map(f64::from)));
    }

    let wind_and_gravity = std::mem::take(&mut animation.velocity);
    if wind_and_gravity != Axes::default() {
        set_unrotated_drift(original, emitter, pixels, notes);
    }
}

/// Gives wind and gravity, which are speeds over the life, as a birth velocity and a steady acceleration.
fn set_unrotated_drift(original: &Element, emitter: &mut Emitter, pixels: Unit, notes: &mut Notes) {
    let life_seconds = midpoint(emitter.birth.life.range.ends().map(f64::from)).max(LIFE_SECONDS_MIN);
    let mut acceleration = [0.0; 3];
    for (axis, title) in ["Wind", "Gravity"].into_iter().enumerate() {
        let Some(speed) = ScaledValue::read(original, title) else { continue };
        let mean_at_point = |index: usize| midpoint(speed.range_at(speed.timeline[index].value)) * pixels.factor;
        let first_speed = mean_at_point(0);
        let last_speed = mean_at_point(speed.timeline.len() - 1);
        emitter.birth.velocity[axis] = bounded(first_speed);
        acceleration[axis] = rounded((last_speed - first_speed) / life_seconds);

        let [least, most] = speed.mean_range();
        let is_exact = speed.is_steady() && least == most;
        notes.add_if(
            !is_exact,
            "from an ellipse's edge, wind and gravity go evenly from their first mean to their last",
        );
    }
    if acceleration != [0.0; 3] {
        let gravity = Field { vector: acceleration, ..Field::new(FieldKind::Gravity) };
        emitter.animate.get_or_insert_default().fields.push(gravity);
    }
}

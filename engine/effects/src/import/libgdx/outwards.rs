//! On an ellipse's edge, libGDX sends each particle outwards in place of its Angle.
//!
//! The format does that with `aligned`, which turns all of a particle's channels with the edge. libGDX's offsets, wind
//! and gravity do not turn, so they move to keys that are in the emitter's axes.

use super::super::Work;
use super::super::element::Element;
use super::super::unit::{Unit, rounded};
use super::scaled::{Scaled, middle};
use crate::format::{Axes, Channel, Emitter, Field, FieldKind, Shape};

/// An Angle with several points is followed instead, even if they are all equal.
pub(super) fn applies(original: &Element, shape: &Shape) -> bool {
    let follows_angle = Scaled::of(original, "Angle").is_some_and(|angle| angle.shares.len() > 1);
    matches!(shape, Shape::Ellipse { edge: Some(_), .. }) && !follows_angle
}

pub(super) fn send(original: &Element, emitter: &mut Emitter, metres: Unit, work: &mut Work<'_>) {
    let animate = emitter.animate.get_or_insert_default();
    animate.aligned = true;
    if let Some(travel) = &mut animate.travel {
        travel.heading = Channel::default();
    }
    let should_turn = original.flag("Options/aligned", false);
    work.note_if(!should_turn && animate.rotation != Axes::default(), "its rotation counts from the outward direction");

    let offsets = std::mem::take(&mut animate.position);
    for (axis, offset) in [offsets.x, offsets.y].into_iter().enumerate() {
        let range = offset.0.start.unwrap_or_default();
        work.note_if(!range.is_fixed(), "a random offset of an ellipse's edge takes its mean");
        emitter.position[axis] = bounded(middle(range.ends().map(f64::from)));
    }

    if std::mem::take(&mut animate.velocity) == Axes::default() {
        return;
    }
    let life_seconds = middle(emitter.birth.life.range.ends().map(f64::from)).max(0.001);
    let mut acceleration = [0.0; 3];
    for (axis, title) in ["Wind", "Gravity"].into_iter().enumerate() {
        let Some(speed) = Scaled::of(original, title) else { continue };
        let ends = [speed.shares[0], speed.shares[speed.shares.len() - 1]];
        let [first, last] = ends.map(|[_, share]| middle(speed.at(share)) * metres.factor);
        emitter.birth.velocity[axis] = bounded(first);
        acceleration[axis] = rounded((last - first) / life_seconds);
        let [least, most] = speed.mean();
        let is_exact = speed.is_steady() && least == most;
        work.note_if(
            !is_exact,
            "from an ellipse's edge, wind and gravity go evenly from their first mean to their last",
        );
    }
    if acceleration != [0.0; 3] {
        animate.fields.push(Field { vector: acceleration, ..Field::new(FieldKind::Gravity) });
    }
}

/// Within the format's range for an offset or a velocity.
fn bounded(number: f64) -> f32 {
    rounded(number.clamp(-1000.0, 1000.0))
}

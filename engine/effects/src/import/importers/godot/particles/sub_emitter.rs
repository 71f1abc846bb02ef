//! Makes a node's emitter the child of the node whose sub-emitter it is.

use super::system::System;
use super::{emission, motion};
use crate::format::{Emit, Emitter, Inherit, Range, Shape, ShapeTransform, Steps, When};
use crate::import::builders::{SECONDS_MAX, bounded, rounded};
use crate::import::notes::Notes;

// The values of `sub_emitter_mode` that emit.
const CONSTANT: i32 = 1;
const AT_END: i32 = 2;
const AT_COLLISION: i32 = 3;
const AT_START: i32 = 4;

/// A constant sub-emitter emits this many times in its parent's second, unless that says otherwise.
const DEFAULT_FREQUENCY: f64 = 4.0;

/// Returns whether a system's particles ever make its sub-emitter emit.
pub(super) fn is_triggered_by(parent: &System<'_>) -> bool {
    match parent.process.choice("sub_emitter_mode") {
        CONSTANT | AT_END | AT_START => true,
        AT_COLLISION => motion::collides(parent),
        _ => false,
    }
}

/// Changes an emitter so that it is born from its parent's particles.
///
/// Godot then ignores the node's own place, shape and timing. Its `amount` is the most that are alive at once.
pub(super) fn attach(emitter: &mut Emitter, system: &System<'_>, parent: &System<'_>, notes: &mut Notes) {
    emitter.emit = emit(parent, emission::amount(system, notes));
    emitter.position = [0.0; 3];
    emitter.birth.inherit_velocity = None;
    let over_life = emitter.motion.over_life.as_deref();
    let has_centre = over_life.is_some_and(|table| {
        table.orbit != Default::default()
            || [&table.outward, &table.around, &table.radial].iter().any(|channel| channel.is_given())
    });
    notes.add_if(
        has_centre,
        "a sub-emitter's radial and orbital motion is about each parent particle, and not the node",
    );
    emitter.shape = Shape::Point;
    emitter.shape_transform = ShapeTransform::default();

    if parent.process.flag("sub_emitter_keep_velocity") {
        emitter.birth.speed = 0.0.into();
        emitter.birth.aim = None;
        // The velocity is passed on in the parent's seconds, and then spent in the child's.
        let scale = bounded(system.pace / parent.pace);
        emitter.birth.inherit_velocity = Some(Inherit { scale, ..Inherit::default() });
    }
}

fn emit(parent: &System<'_>, max_live: u32) -> Emit {
    let burst = |when: When, amount_key: &str| {
        let count = parent.process.number(amount_key, 1.0).clamp(1.0, max_live.into());
        Emit { when, burst: rounded(count.floor()).into(), max_live, ..Emit::default() }
    };
    match parent.process.choice("sub_emitter_mode") {
        AT_END => burst(When::Death, "sub_emitter_amount_at_end"),
        AT_COLLISION => burst(When::Bounce, "sub_emitter_amount_at_collision"),
        AT_START => burst(When::Life, "sub_emitter_amount_at_start"),
        _ => {
            // It emits at most once in a step, and first after a whole period.
            let frequency = parent.process.number("sub_emitter_frequency", DEFAULT_FREQUENCY) * parent.pace;
            let seconds = 1.0 / frequency.min(parent.steps_per_second).max(1.0 / SECONDS_MAX);
            let every = Range::fixed(rounded(seconds));
            Emit { steps: Some(Steps { every, first: every }), max_live, ..Emit::default() }
        }
    }
}

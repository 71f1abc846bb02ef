//! The triggers that start and stop a node's births. A game's four triggers become parameters, which it sets to 1 and back.

use super::values::range;
use crate::format::{Emit, Parameter, Range, Value, When};
use crate::import::builders::PLAIN;
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

// The low byte of a trigger is its type, and the next says which of a game's it is.
const NO_TRIGGER: i32 = 0;
const OF_GAME: i32 = 1;
const PARENT_REMOVED: i32 = 2;
const PARENT_COLLIDED: i32 = 3;

// What makes a node's particles be born.
const CONTINUOUS: i32 = 0;
const ON_TRIGGER: i32 = 1;

/// The most births at once, which is within the format's limit for one emitter.
const BURST_MAX: f64 = 100_000.0;

/// What a node's parent can trigger.
#[derive(Clone, Copy)]
pub(super) enum Parent {
    /// The parent is the effect itself, which triggers nothing.
    Root,
    Particle {
        collides: bool,
    },
}

/// Declares the parameter of one of a game's triggers, and returns a value that is 1 while that is set.
fn game_trigger(trigger: i32, context: &mut ImportContext<'_>) -> Option<Value> {
    if trigger & 0xff != OF_GAME {
        return None;
    }
    let name = format!("trigger{}", trigger >> 8 & 3);
    context.parameters.insert(name.clone(), Parameter { default: 0.0, min: 0.0, max: 1.0 });
    Some(Value { parameter: Some(name), ..1.0.into() })
}

/// Changes a node's births as the triggers in its `CommonValues` say.
pub(super) fn apply(emit: &mut Emit, common: &Element, parent: Parent, context: &mut ImportContext<'_>) {
    // Version 1.80 moved these keys into groups of their own.
    let generation = common.get("Generation");
    let trigger = |key: &str| generation.choice(key, common.choice(&format!("TriggerParam/{key}"), NO_TRIGGER));
    let removal = common.choice("Removal/TriggerToRemove", trigger("ToRemove"));
    context.notes.add_if(removal != NO_TRIGGER, "a trigger does not remove particles");

    let [start, stop, burst] = ["ToStartGeneration", "ToStopGeneration", "Trigger"].map(trigger);
    let counts = range(generation.get("TriggerCount"), 1.0).map(|count| count.clamp(1.0, BURST_MAX));
    if generation.choice("Timing", CONTINUOUS) == ON_TRIGGER {
        *emit = emit_on(burst, PLAIN.range(counts), parent, context);
        return;
    }
    let waits_for_parent = [start, stop].iter().any(|trigger| matches!(*trigger, PARENT_REMOVED | PARENT_COLLIDED));
    context.notes.add_if(waits_for_parent, "a parent's end or collision does not start or stop steady births");
    match (game_trigger(start, context), game_trigger(stop, context)) {
        (Some(started), stopped) => {
            context.notes.add_if(stopped.is_some(), "births stop when the trigger that started them is set back to 0");
            emit.enabled = started;
        }
        (None, Some(stopped)) => emit.enabled = Value { range: Range::fixed(-1.0), plus: 1.0, ..stopped },
        (None, None) => return,
    }
    // Only births that come in steps wait for the gate.
    if emit.initial > 0 && start != NO_TRIGGER {
        *emit = Emit { burst: emit.enabled.clone(), total: 1, ..Emit::default() };
    }
}

/// Returns the births of a node that has a burst of them for each trigger.
fn emit_on(trigger: i32, count: Range, parent: Parent, context: &mut ImportContext<'_>) -> Emit {
    let when = match (trigger, parent) {
        (PARENT_REMOVED, Parent::Particle { .. }) => When::Death,
        (PARENT_COLLIDED, Parent::Particle { collides: true }) => When::Bounce,
        _ => When::Life,
    };
    let burst = match game_trigger(trigger, context) {
        Some(gate) => Value { range: count, ..gate },
        None => {
            context.notes.add_if(when == When::Life, "a node whose trigger never comes is spawned once, at the start");
            count.into()
        }
    };
    Emit { burst, when, ..Emit::default() }
}

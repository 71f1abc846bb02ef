//! Checks an emitter's `animate` table.

use super::channel::{check_channel, check_channels};
use super::ranges::{CELL, FIELD_WAVELENGTH, SECONDS, SIGNED, SLOPE, TERM};
use super::table::{Checked, Table};
use crate::format::{Animation, Fade, Field, Window};
use crate::noise::OCTAVES_MAX;

/// The most fields that act on one emitter's particles.
const FIELDS_MAX: usize = 4;

pub(super) fn check_animation(table: &Table<'_>, animation: &Animation) -> Checked {
    check_animated_channels(table, animation)?;
    check_fade(table, "fade_in", animation.fade_in)?;
    check_fade(table, "fade_out", animation.fade_out)?;
    if let Some(cells) = animation.cells {
        table.ranges("cells.start", [cells.start], CELL)?;
        table.number("cells.seconds", cells.seconds, SECONDS)?;
    }
    let lingers_until_stopped = animation.linger == f32::INFINITY;
    if !lingers_until_stopped {
        table.number("linger", animation.linger, SECONDS)?;
    }
    table.count("fields", animation.fields.len(), FIELDS_MAX)?;
    for (index, field) in animation.fields.iter().enumerate() {
        check_field(&table.enter("fields").enter(index), field)?;
    }
    Ok(())
}

fn check_animated_channels(table: &Table<'_>, animation: &Animation) -> Checked {
    check_channels(&table.enter("position"), &animation.position.each())?;
    check_channels(&table.enter("velocity"), &animation.velocity.each())?;
    check_channels(&table.enter("scale"), &animation.scale.each())?;
    check_channels(&table.enter("rotation"), &animation.rotation.each())?;
    check_channels(&table.enter("color"), &animation.color.each())?;
    let Window { x, y, width, height } = &animation.window;
    check_channels(&table.enter("window"), &[("x", x), ("y", y), ("width", width), ("height", height)])?;
    check_channel(table, "size", &animation.size)?;
    if let Some(travel) = &animation.travel {
        check_channel(&table.enter("travel"), "speed", &travel.speed)?;
        check_channel(&table.enter("travel"), "heading", &travel.heading)?;
    }
    if let Some(orbit) = &animation.orbit {
        check_channel(&table.enter("orbit"), "radius", &orbit.radius)?;
        check_channel(&table.enter("orbit"), "angle", &orbit.angle)?;
    }
    if let Some(rotation) = &animation.turn {
        table.ranges("turn.axis", rotation.axis, TERM)?;
        check_channel(&table.enter("turn"), "angle", &rotation.angle)?;
    }
    Ok(())
}

fn check_fade(table: &Table<'_>, key: &str, fade: Option<Fade>) -> Checked {
    let Some(fade) = fade else { return Ok(()) };
    table.number(key, fade.seconds, SECONDS)?;
    table.numbers(key, fade.slopes.into_iter().flatten(), SLOPE)
}

fn check_field(table: &Table<'_>, field: &Field) -> Checked {
    table.ranges("strength", [field.strength], TERM)?;
    table.numbers("vector", field.vector, TERM)?;
    table.numbers("position", field.position, TERM)?;
    table.numbers("rotation", field.rotation.map(f32::from), TERM)?;
    table.numbers("wavelength", field.wavelength, FIELD_WAVELENGTH)?;
    table.numbers("octaves", field.octaves.map(|octaves| octaves as f32), 1.0..=OCTAVES_MAX as f32)?;
    table.number("steering", field.steering, SIGNED)?;
    if let Some(distances) = field.fade {
        table.numbers("fade", distances, TERM)?;
    }
    if let Some(falloff) = field.falloff {
        for measure in [falloff.distance, falloff.radius, falloff.angle].into_iter().flatten() {
            table.numbers("falloff", measure, TERM)?;
        }
    }
    Ok(())
}

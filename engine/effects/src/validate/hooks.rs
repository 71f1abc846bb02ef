//! Checks one entry of a script, or of a clip's hooks.

use super::ranges::{CREATE_SCALE, FACTOR, LARGE, SECONDS, SIGNED, SPIN, UNIT};
use super::table::{Checked, Table};
use crate::format::{Animate, Create, Entry, PartRamp, Sound};

/// Checks an entry, which may not come before `previous_seconds`.
pub(super) fn check_entry(table: &Table<'_>, entry: &Entry, previous_seconds: f64) -> Checked {
    table.number("at", entry.at as f32, SECONDS)?;
    let cause = format_args!("is before the previous entry's, {previous_seconds}");
    table.require("at", entry.at >= previous_seconds, cause)?;
    table.require("at", entry.hook_count() <= 1, "starts several hooks; give each an entry of its own")?;

    if let Some(create) = &entry.create {
        check_create(&table.enter("create"), create)?;
    }
    if let Some(create) = &entry.blocking_create {
        check_create(&table.enter("blocking_create"), create)?;
    }
    if let Some(call) = &entry.call {
        table.number("call.pause", call.pause, SECONDS)?;
    }
    if let Some(sound) = &entry.sound {
        check_sound(table, sound)?;
    }
    check_model_hooks(table, entry)
}

fn check_create(table: &Table<'_>, create: &Create) -> Checked {
    let limit = emberline_proto::limits::EFFECT_NAME_BYTES_MAX;
    table.require("effect", create.effect.len() <= limit, format_args!("is over {limit} bytes"))?;
    table.name("part", &create.part)?;
    table.numbers("offset", create.offset, SIGNED)?;
    table.numbers("scale", create.scale, CREATE_SCALE)
}

fn check_sound(table: &Table<'_>, sound: &Sound) -> Checked {
    table.require("sound", sound.name.is_empty() != sound.kind.is_empty(), "needs a name or a kind, and not both")?;
    table.name("sound.name", &sound.name)?;
    table.number("sound.probability", sound.probability, UNIT)?;
    table.number("sound.priority", sound.priority, LARGE)?;
    table.number("sound.volume", sound.volume, FACTOR)
}

fn check_model_hooks(table: &Table<'_>, entry: &Entry) -> Checked {
    for (key, ramp) in [("transparency", &entry.transparency), ("glow", &entry.glow), ("diffuse", &entry.diffuse)] {
        if let Some(PartRamp { part, start, end, duration }) = ramp {
            table.numbers(key, [*start, *end], UNIT)?;
            table.enter(key).number("duration", *duration, SECONDS)?;
            table.enter(key).name("part", part)?;
        }
    }
    if let Some(growth) = entry.scale {
        table.number("scale.end", growth.end, FACTOR)?;
        table.number("scale.duration", growth.duration, SECONDS)?;
    }
    if let Some(scroll) = &entry.scroll {
        table.numbers("scroll", [scroll.u, scroll.v], SIGNED)?;
        table.name("scroll.part", &scroll.part)?;
    }
    if let Some(spin) = entry.spin {
        table.numbers("spin", spin.map(f32::from), SPIN)?;
    }
    if let Some(replace) = &entry.replace {
        table.name("replace.part", &replace.part)?;
        table.name("replace.mesh", &replace.mesh)?;
    }
    if let Some(animate) = &entry.animate {
        table.number("animate.speed", animate.speed, Animate::SPEED)?;
        table.numbers("animate", animate.from, SECONDS)?;
        table.number("animate", animate.fade, SECONDS)?;
        table.name("animate.clip", &animate.clip)?;
    }
    Ok(())
}

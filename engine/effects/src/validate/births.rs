//! Checks an emitter's bursts, and the tables that aim, move and colour its births.

use super::ranges::{ANGLE, COUNT, HALF_ANGLE, LENGTH, POSITIVE_SECONDS, SECONDS, SIGNED, UNIT};
use super::table::{Checked, Table};
use crate::format::{Aim, Burst, Gradient, ShapeTransform};

/// The most bursts of one emitter. Each is looked at in every tick.
const BURSTS_MAX: usize = 32;
/// The most times that one burst may be under way at once, for the same reason.
const OVERLAPS_MAX: f32 = 16.0;

pub(super) fn check_bursts(table: &Table<'_>, bursts: &[Burst]) -> Checked {
    table.count("bursts", bursts.len(), BURSTS_MAX)?;
    for (index, burst) in bursts.iter().enumerate() {
        check_burst(&table.enter("bursts").enter(index), burst)?;
    }
    Ok(())
}

fn check_burst(table: &Table<'_>, burst: &Burst) -> Checked {
    table.number("time", burst.time, SECONDS)?;
    table.value("count", &burst.count, COUNT)?;
    table.number("cycles", burst.cycles as f32, COUNT)?;
    let has_cycles = burst.cycles != 1;
    table.number("interval", burst.interval, if has_cycles { POSITIVE_SECONDS } else { SECONDS })?;
    table.numbers("period", burst.period, POSITIVE_SECONDS)?;
    table.require("time", burst.period.is_none_or(|period| burst.time < period), "must be below period")?;
    table.number("chance", burst.chance, UNIT)?;
    table.number("over", burst.over, SECONDS)?;
    table.number("jitter", burst.jitter, UNIT)?;

    let mut gaps = burst.period.into_iter().chain(has_cycles.then_some(burst.interval));
    let overlaps_little = gaps.all(|gap| burst.over <= gap * OVERLAPS_MAX);
    table.require(
        "over",
        overlaps_little,
        format_args!("may be at most {OVERLAPS_MAX} times the interval or the period"),
    )
}

pub(super) fn check_shape_transform(table: &Table<'_>, transform: &ShapeTransform) -> Checked {
    table.numbers("position", transform.position, SIGNED)?;
    table.numbers("rotation", transform.rotation.map(f32::from), ANGLE)?;
    table.numbers("scale", transform.scale, SIGNED)?;
    table.number("jitter", transform.jitter, LENGTH)
}

pub(super) fn check_aim(table: &Table<'_>, aim: &Aim) -> Checked {
    for (key, direction) in [("towards", aim.towards), ("axis", aim.axis)] {
        table.numbers(key, direction, SIGNED)?;
        table.require(key, direction != [0.0; 3], "must not be zero")?;
    }
    table.numbers("spread", aim.spread.map(f32::from), HALF_ANGLE)
}

pub(super) fn check_gradient(table: &Table<'_>, gradient: &Gradient) -> Checked {
    table.value("at", &gradient.at, UNIT)?;
    for (key, colors) in [("color", Some(&gradient.color)), ("other_color", gradient.other_color.as_ref())] {
        if let Some(colors) = colors {
            table.curve_keys(key, colors, UNIT)?;
            table.numbers(key, colors.0.iter().flat_map(|point| point.value.0), UNIT)?;
        }
    }
    table.curve("alpha", &gradient.alpha, UNIT, UNIT)?;
    if let Some(alpha) = &gradient.other_alpha {
        table.curve("other_alpha", alpha, UNIT, UNIT)?;
    }
    Ok(())
}

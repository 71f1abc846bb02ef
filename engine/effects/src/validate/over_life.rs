//! Checks an emitter's `motion.over_life` table.

use super::channel::{check_channel, check_channels};
use super::ranges::{ANGLE, FIELD_WAVELENGTH, SECONDS, SIGNED};
use super::table::{Checked, Table};
use crate::format::{Noise, OverLife, SpeedLimit};
use crate::noise::OCTAVES_MAX;

pub(super) fn check_over_life(table: &Table<'_>, over_life: &OverLife) -> Checked {
    table.numbers("rotation", over_life.rotation.map(f32::from), ANGLE)?;
    table.numbers("centre", over_life.centre, SIGNED)?;
    table.numbers("axis", over_life.axis, SIGNED)?;
    table.require("axis", over_life.axis != [0.0; 3], "must not be zero")?;
    for (key, axes) in over_life.vectors() {
        check_channels(&table.enter(key), &axes.each())?;
    }
    check_channels(&table.enter("orbit"), &over_life.orbit.each())?;
    check_channels(table, &over_life.numbers())?;
    if let Some(limit) = &over_life.limit {
        let limits_any = limit.speed.is_given() || limit.axes.each().iter().any(|(_, axis)| axis.is_given());
        table.require("limit", limits_any, "needs a speed or axes")?;
        check_limit(&table.enter("limit"), limit)?;
    }
    if let Some(noise) = &over_life.noise {
        table.require("noise", noise.speed.is_given() || noise.steering.is_given(), "needs a speed or a steering")?;
        check_noise(&table.enter("noise"), noise)?;
    }
    Ok(())
}

fn check_limit(table: &Table<'_>, limit: &SpeedLimit) -> Checked {
    check_channel(table, "speed", &limit.speed)?;
    check_channels(&table.enter("axes"), &limit.axes.each())?;
    table.number("half_life", limit.half_life, SECONDS)
}

fn check_noise(table: &Table<'_>, noise: &Noise) -> Checked {
    check_channels(table, &[("speed", &noise.speed), ("steering", &noise.steering)])?;
    table.numbers("axes", noise.axes, SIGNED)?;
    table.number("wavelength", noise.wavelength, FIELD_WAVELENGTH)?;
    table.numbers("scroll", noise.scroll, SIGNED)?;
    table.number("octaves", noise.octaves as f32, 1.0..=OCTAVES_MAX as f32)
}

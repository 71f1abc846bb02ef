//! The start rotation, and the Rotation over Lifetime and Rotation by Speed modules.

use glam::{DQuat, DVec3};

use super::by_speed::share_of_range;
use super::settings::System;
use super::values::{MIRROR_OF_ANGLES, MinMaxCurve, RADIANS, axes, format_angles, is_ticked, share};
use crate::format::{Angle, Channel, Emitter, Terms};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The fastest `birth.spin` of the format, in radians a second.
const SPIN_MAX: f64 = 100.0;
/// A Flip Rotation within this much of a half counts as a half.
const HALF_SLACK: f64 = 0.05;

/// Sets the rotation of an emitter's heads. `base` is the rotation that their alignment gives them, within their axes.
pub(super) fn apply(system: &System<'_>, base: DQuat, emitter: &mut Emitter, notes: &mut Notes) {
    let initial = system.initial();
    let mut starts = MinMaxCurve::read_axes(initial, ["startRotationX", "startRotationY", "startRotation"], 0.0);
    if !is_ticked(initial, "rotation3D", false) {
        starts[..2].fill(MinMaxCurve::constant(0.0));
    }
    let mut rates = angular_velocities(system, notes);

    // A billboard's angle runs clockwise, against that of a mesh or a transform.
    let mut signs = if emitter.draw.mesh.is_some() { MIRROR_OF_ANGLES } else { DVec3::NEG_ONE };
    let flipped = share(initial, "randomizeRotationDirection", 0.0);
    if flipped > 0.5 {
        signs = -signs;
    }
    if flipped > 0.0 && flipped < 1.0 {
        flip_some(flipped, &mut rates, emitter, notes);
    }

    // Angles add up only if each is applied after all those of the particle, and Z comes first.
    let base = DVec3::from(format_angles(base).map(|angle| f64::from(angle.0)));
    let turns_about = |axis: usize| !starts[axis].is_always(0.0) || !rates[axis].is_always(0.0);
    let is_mixed = (turns_about(0) && base.z != 0.0) || (turns_about(1) && (base.x != 0.0 || base.z != 0.0));
    notes.add_if(is_mixed, "a 3D rotation is about other axes than in Unity, because of the render alignment");

    let channel = |axis: usize| {
        let start = starts[axis].map(|angle| angle * signs[axis] + base[axis]);
        angle_channel(system, &start, &rates[axis].scaled(signs[axis]))
    };
    emitter.draw.rotation = axes([0, 1, 2].map(channel));
}

/// Returns the radians a real second about X, Y and Z, over the life.
fn angular_velocities(system: &System<'_>, notes: &mut Notes) -> [MinMaxCurve; 3] {
    let mut rates = system.module("RotationModule").map_or([0.0; 3].map(MinMaxCurve::constant), read_rates);
    if let Some(module) = system.module("RotationBySpeedModule") {
        let by_speed = read_rates(module);
        notes.add_if(!by_speed.iter().all(MinMaxCurve::is_steady), "rotation by speed stays that of the start speed");
        let place = share_of_range(module, system.start_speed().mean().abs());
        for (rate, added) in rates.iter_mut().zip(by_speed) {
            *rate = rate.combined(&MinMaxCurve::between(added.at(place)), |rate, added| rate + added);
        }
    }
    rates.map(|rate| rate.scaled(system.pace))
}

fn read_rates(module: &Element) -> [MinMaxCurve; 3] {
    let mut rates = MinMaxCurve::read_axes(module, ["x", "y", "curve"], 0.0);
    if !is_ticked(module, "separateAxes", false) {
        rates[..2].fill(MinMaxCurve::constant(0.0));
    }
    rates
}

/// Applies a Flip Rotation between 0 and 1. The format reverses half the particles of a `birth.spin` that is negative.
fn flip_some(flipped: f64, rates: &mut [MinMaxCurve; 3], emitter: &mut Emitter, notes: &mut Notes) {
    let is_one_sided = |rate: &MinMaxCurve| *rate != rate.scaled(-1.0) && rate.means().iter().sum::<f64>() != 0.0;
    let [least, most] = rates[2].bounds();
    let fits = rates[2].is_steady() && least * most >= 0.0 && least.abs().max(most.abs()) <= SPIN_MAX;
    if fits && is_one_sided(&rates[2]) {
        emitter.birth.spin = RADIANS.range([-least.abs(), -most.abs()]).into();
        rates[2] = MinMaxCurve::constant(0.0);
        notes.add_if((flipped - 0.5).abs() > HALF_SLACK, "Flip Rotation reverses half of the particles");
    }
    notes.add_if(rates.iter().any(is_one_sided), "Flip Rotation reverses all of the particles or none");
}

fn angle_channel(system: &System<'_>, start: &MinMaxCurve, rate: &MinMaxCurve) -> Channel<Angle> {
    let mut terms = Terms::default();
    if start.is_steady() {
        terms.start = RADIANS.nonzero_range(start.means());
    } else {
        terms.driven = Some(start.value(RADIANS, system.cycle));
    }
    if rate.is_steady() {
        terms.speed = RADIANS.nonzero_range(rate.means());
    } else {
        terms.speed_times = Some(rate.curve_range());
    }
    Channel(Box::new(terms))
}

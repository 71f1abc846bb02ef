//! The start colour, and the Color over Lifetime module.

use glam::DVec4;

use super::settings::System;
use super::values::{ColorSpace, MinMaxCurve, MinMaxGradient, Ramp};
use crate::format::{Birth, Channel, Color, Draw, Emitter, Gradient, Tint};
use crate::import::builders::PLAIN;
use crate::import::notes::Notes;

/// The group of the channels that lie the same share of the way between two gradients.
const GROUP: u8 = 1;

/// Returns a system's start colour.
pub(super) fn start_color(system: &System<'_>) -> MinMaxGradient {
    MinMaxGradient::read(system.initial().get("startColor"))
}

/// Returns what multiplies the colour over a particle's life.
pub(super) fn color_over_life(system: &System<'_>) -> MinMaxGradient {
    system.module("ColorModule").map_or(MinMaxGradient::white(), |module| MinMaxGradient::read(module.get("gradient")))
}

pub(super) fn apply(system: &System<'_>, emitter: &mut Emitter, notes: &mut Notes) {
    let start = start_color(system);
    let over_life = color_over_life(system);
    notes.add_if(start.passes_white() || over_life.passes_white(), "a colour that is brighter than white is cut to it");
    apply_start(system, &start, &mut emitter.birth);
    apply_over_life(&over_life, system.color_space, &mut emitter.draw);
}

fn apply_start(system: &System<'_>, start: &MinMaxGradient, birth: &mut Birth) {
    let space = system.color_space;
    let end = |end: usize| Ramp::sampled(&start.sample_times(), space, |time| start.at(time)[end]);
    let Ramp { color, alpha } = end(0);
    let gradient = match (start.is_steady(), start.has_two_ends()) {
        (true, false) => {
            birth.tints = color.0.iter().map(|key| key.value).filter(|&tint| tint != Color::WHITE).collect();
            birth.alpha = alpha.0[0].value.into();
            return;
        }
        (true, true) => {
            let [first, second] = start.at(0.0);
            let Ramp { color, alpha } = Ramp::sampled(&[0.0, 1.0], space, |share| first.lerp(second, share));
            Gradient { color, alpha, ..Gradient::default() }
        }
        _ if start.is_random_place => Gradient { color, alpha, ..Gradient::default() },
        (false, has_two_ends) => {
            let other = has_two_ends.then(|| end(1));
            let (other_color, other_alpha) = other.map(|other| (other.color, other.alpha)).unzip();
            Gradient { at: MinMaxCurve::rising().value(PLAIN, system.cycle), color, alpha, other_color, other_alpha }
        }
    };
    birth.gradient = Some(gradient);
}

/// Makes a gradient multiply the colour and alpha over the life.
pub(super) fn apply_over_life(gradient: &MinMaxGradient, space: ColorSpace, draw: &mut Draw) {
    let times = gradient.sample_times();
    if !gradient.has_two_ends() {
        let ramp = Ramp::sampled(&times, space, |time| gradient.middle_at(time));
        draw.color = ramp.color;
        draw.alpha = ramp.alpha;
        return;
    }
    let channel = |part: usize| -> Channel {
        let part_of = |color: DVec4| space.encode(color)[part];
        let curve = MinMaxCurve::sampled(times.iter().copied(), |time| gradient.at(time).map(part_of));
        if curve.is_random() { curve.grouped_channel(GROUP) } else { curve.channel(PLAIN, 1.0) }
    };
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(channel);
    draw.tint = Tint { red, green, blue, alpha, ..Tint::default() };
}

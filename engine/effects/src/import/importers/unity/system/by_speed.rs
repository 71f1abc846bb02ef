//! The Size by Speed and Color by Speed modules.

use super::settings::{FACTOR, SIGNED, System, limited};
use super::values::{MinMaxCurve, MinMaxGradient, Ramp, is_ticked, number};
use crate::format::BySpeed;
use crate::import::builders::rounded;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The format needs its two speeds to differ. This is the least gap, in m/s.
const SPEED_GAP_MIN: f64 = 0.01;

/// Reads a module's Speed Range, in the system's units.
fn speed_range(module: &Element) -> [f64; 2] {
    let range = module.get("range").or(module.get("speedRange"));
    let slow = number(range, "x", 0.0).max(0.0);
    [slow, number(range, "y", 1.0).max(slow + f64::from(f32::EPSILON))]
}

/// Returns where a speed lies in a module's Speed Range, from 0 to 1.
pub(super) fn share_of_range(module: &Element, speed: f64) -> f64 {
    let [slow, fast] = speed_range(module);
    ((speed - slow) / (fast - slow)).clamp(0.0, 1.0)
}

/// Converts both modules. The format has one range of speeds for both, so it spans those of each.
pub(super) fn by_speed(system: &System<'_>, notes: &mut Notes) -> Option<BySpeed> {
    let size_module = system.module("SizeBySpeedModule");
    let color_module = system.module("ColorBySpeedModule");
    let ranges = size_module.into_iter().chain(color_module).map(speed_range);
    let [slow, fast] = ranges.reduce(|first, second| [first[0].min(second[0]), first[1].max(second[1])])?;
    let own_place = |module: &Element, place: f64| share_of_range(module, slow + (fast - slow) * place);
    let common_place = |module: &Element, place: f64| {
        let [own_slow, own_fast] = speed_range(module);
        (own_slow + (own_fast - own_slow) * place - slow) / (fast - slow)
    };

    let size = size_module.map(|module| {
        let curve = MinMaxCurve::read(module, "curve", 1.0).map(|size| size.max(0.0));
        notes.add_if(curve.is_random(), "a random size by speed is its mean");
        notes.add_if(is_ticked(module, "separateAxes", false), "size by speed follows its X on all axes");
        let places = curve.times().map(|place| common_place(module, place));
        let spanned = MinMaxCurve::sampled(places, |place| curve.at(own_place(module, place)));
        limited(&spanned, FACTOR, "the size by speed", notes).life_curve()
    });
    let ramp = color_module.map(|module| {
        let gradient = MinMaxGradient::read(module.get("gradient"));
        notes.add_if(gradient.has_two_ends(), "a random colour by speed is its mean");
        let places: Vec<_> = gradient.sample_times().into_iter().map(|place| common_place(module, place)).collect();
        Ramp::sampled(&places, system.color_space, |place| gradient.middle_at(own_place(module, place)))
    });
    let (color, alpha) = ramp.map(|ramp| (ramp.color, ramp.alpha)).unzip();

    let fastest = (fast * system.speed_unit()).clamp(SPEED_GAP_MIN, *SIGNED.end());
    let slowest = (slow * system.speed_unit()).min(fastest - SPEED_GAP_MIN);
    Some(BySpeed { speeds: [slowest, fastest].map(rounded), size, color, alpha })
}

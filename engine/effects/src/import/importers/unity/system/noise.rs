//! The Noise module.

use glam::DVec3;

use super::settings::{SIGNED, System, limited};
use super::values::{MinMaxCurve, is_ticked, number};
use crate::format::Noise;
use crate::import::builders::{PLAIN, bounded, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;
use crate::noise::OCTAVES_MAX;

/// The least frequency of noise that Unity allows.
const FREQUENCY_MIN: f64 = 1e-4;
/// The format's shortest and longest swirls, in metres.
const WAVELENGTH_METRES: [f64; 2] = [0.001, 100_000.0];

/// Converts the module, if it moves the particles.
pub(super) fn convert(system: &System<'_>, module: &Element, notes: &mut Notes) -> Option<Noise> {
    let is_used = |key: &str| !MinMaxCurve::read(module, key, 0.0).is_always(0.0);
    notes.add_if(is_used("rotationAmount") || is_used("sizeAmount"), "noise on rotation and size is left out");
    notes.add_if(is_ticked(module, "remapEnabled", false), "the remapping of noise is left out");

    let keys =
        if is_ticked(module, "separateAxes", false) { ["strength", "strengthY", "strengthZ"] } else { ["strength"; 3] };
    let strengths = MinMaxCurve::read_axes(module, keys, 1.0);
    let means = strengths.each_ref().map(|strength| strength.map(f64::abs).mean());
    let strongest = DVec3::from(means).max_position();
    let frequency = number(module, "frequency", 0.5).max(FREQUENCY_MIN);
    // With damping, a field of twice the size carries particles twice as fast, and so looks the same.
    let unit = system.speed_unit() / if is_ticked(module, "damping", true) { frequency } else { 1.0 };
    let amount = MinMaxCurve::read(module, "positionAmount", 1.0);
    let speed = strengths[strongest].combined(&amount, |strength, amount| strength * amount * unit);
    if speed.is_always(0.0) {
        return None;
    }

    let octaves = module.choice("octaves", 1).clamp(1, OCTAVES_MAX as i32) as u32;
    let has_own_layers = number(module, "octaveMultiplier", 0.5) != 0.5 || number(module, "octaveScale", 2.0) != 2.0;
    notes.add_if(octaves > 1 && has_own_layers, "the octaves of noise keep a multiplier of 0.5 and a scale of 2");
    let scroll = MinMaxCurve::read(module, "scrollSpeed", 0.0);
    notes.add_if(!scroll.is_steady() || scroll.is_random(), "noise scrolls at its mean speed");
    let [shortest, longest] = WAVELENGTH_METRES;
    Some(Noise {
        speed: limited(&speed, SIGNED, "the strength of noise", notes).given_channel(PLAIN),
        axes: means.map(|mean| rounded(mean / means[strongest])),
        wavelength: rounded((system.mean_scale() / frequency).clamp(shortest, longest)),
        scroll: [0.0, 0.0, bounded(scroll.mean() * system.pace)],
        octaves,
        ..Noise::default()
    })
}

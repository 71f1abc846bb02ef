//! The Lights module.

use glam::DVec4;

use super::super::prefab::Prefab;
use super::color;
use super::settings::{LENGTH, System, limited};
use super::values::{ColorSpace, MinMaxCurve, Ramp, is_ticked, number, read_color, share};
use crate::format::{Emit, Light};
use crate::import::builders::rounded;
use crate::import::notes::Notes;

/// The `m_Type` of a point light.
const POINT_LIGHT: i32 = 2;
/// The format's greatest strength of a light.
const STRENGTH_MAX: f64 = 100_000.0;

/// Converts the module, if any particle gets a light. The caller names the light's emitter.
pub(super) fn convert(system: &System<'_>, prefab: &Prefab, emit: &Emit, notes: &mut Notes) -> Option<Light> {
    let module = system.module("LightsModule")?;
    let ratio = share(module, "ratio", 0.0);
    let lights_max = number(module, "maxLights", 20.0);
    if ratio == 0.0 || lights_max < 1.0 || number(module, "light/fileID", 0.0) == 0.0 {
        return None;
    }
    let Some(lamp) = prefab.component(module.get("light")) else {
        notes.add("the light of the Lights module is not in the project, so it is left out");
        return None;
    };
    notes.add_if(lamp.choice("m_Type", POINT_LIGHT) != POINT_LIGHT, "the particles' light shines in all directions");

    let mut range = MinMaxCurve::read(module, "rangeCurve", 1.0).scaled(number(lamp, "m_Range", 10.0));
    let mut strength = MinMaxCurve::read(module, "intensityCurve", 1.0).scaled(number(lamp, "m_Intensity", 1.0));
    notes.add_if(range.is_random() || strength.is_random(), "a light's random range and intensity are their means");
    if is_ticked(module, "range", true) {
        range = range.combined(&system.mean_size_over_life(), |range, size| range * size);
    }

    // The format takes a particle's colour and its alpha together. One alone is an average particle's.
    let uses_color = is_ticked(module, "color", true);
    let uses_alpha = is_ticked(module, "intensity", true);
    let takes_color = uses_color && uses_alpha;
    let start = color::start_color(system).middle_at(0.5);
    let over_life = color::color_over_life(system);
    let particle_at = |time: f64| (start * over_life.middle_at(time)).clamp(DVec4::ZERO, DVec4::ONE);
    if uses_alpha && !takes_color {
        let alpha = MinMaxCurve::sampled(over_life.sample_times(), |time| [particle_at(time).w; 2]);
        strength = strength.combined(&alpha, |strength, alpha| strength * alpha);
    }
    let lamp_color = read_color(lamp.get("m_Color"));
    let color_at = |time: f64| if uses_color && !takes_color { lamp_color * particle_at(time) } else { lamp_color };

    let metres = system.metres_per_unit;
    Some(Light {
        color: Ramp::sampled(&over_life.sample_times(), ColorSpace::Gamma, color_at).color,
        range: limited(&range.scaled(system.mean_scale()), LENGTH, "a light's range", notes).life_curve(),
        // A strength is the light at 1 m, and an intensity that at one unit.
        strength: limited(&strength.scaled(metres * metres), 0.0..=STRENGTH_MAX, "a light's intensity", notes)
            .life_curve(),
        share: rounded(ratio.min(lights_max / usual_count(system, emit))),
        takes_color,
        ..Light::default()
    })
}

/// Returns about how many particles are alive at once, which Maximum Lights are shared among.
fn usual_count(system: &System<'_>, emit: &Emit) -> f64 {
    let rate = emit.rate.over_time.as_ref().map_or(1.0, |curve| curve.bounds()[1]) * emit.rate.range.high;
    let bursts: f32 = emit.bursts.iter().map(|burst| burst.count.range.high).sum();
    let count = f64::from(rate) * system.life().mean() + f64::from(bursts + emit.burst.range.high);
    count.clamp(1.0, emit.max_live.into())
}

//! The light, fog and sky that a time of day and the weather give.

use emberline_proto::{Tick, TickRate, v1};
use glam::Vec3;

use crate::math::sin_turns;

const DUSK: f64 = 0.79;

/// From 0 to 1: how hard it falls at a grade.
pub(crate) fn heaviness(grade: f32) -> f32 {
    ((grade - 0.25) * 4.0 / 3.0).max(0.0)
}

/// Zenith, horizon, glow, ambient and diffuse.
type Colors = [[f32; 3]; 5];

const NIGHT: Colors =
    [[0.008, 0.012, 0.035], [0.05, 0.06, 0.11], [0.01, 0.02, 0.04], [0.3, 0.34, 0.5], [0.16, 0.19, 0.28]];
const TWILIGHT: Colors =
    [[0.022, 0.03, 0.075], [0.135, 0.14, 0.215], [0.2, 0.085, 0.03], [0.62, 0.65, 0.78], [0.5, 0.38, 0.25]];
const LOW_SUN: Colors =
    [[0.11, 0.17, 0.34], [0.47, 0.42, 0.48], [0.5, 0.24, 0.02], [0.66, 0.68, 0.8], [1.0, 0.72, 0.42]];
const DAY: Colors = [[0.22, 0.42, 0.76], [0.68, 0.78, 0.88], [0.1, 0.08, 0.03], [0.82, 0.85, 0.92], [0.85, 0.8, 0.68]];

/// By the day fraction's distance from noon: the colours, and how much the stars show.
const STAGES: [(f32, Colors, f32); 5] =
    [(0.0, DAY, 0.0), (0.15, DAY, 0.0), (0.235, LOW_SUN, 0.0), (0.29, TWILIGHT, 1.0), (0.35, NIGHT, 1.0)];

#[derive(Debug)]
pub(crate) struct Sky {
    /// The time of day at a tick.
    pub(crate) time: (Tick, v1::TimeOfDay),
    /// In place of the time of day's.
    pub(crate) light: Option<v1::Light>,
    pub(crate) fog: v1::Fog,
    pub(crate) weather: v1::Weather,
}

impl Default for Sky {
    fn default() -> Self {
        let (light, fog, weather) = Default::default();
        Self { time: (Tick(0), v1::TimeOfDay { fraction: DUSK, day_seconds: 0.0 }), light, fog, weather }
    }
}

/// A running clock changes a rounded value only now and then, and so costs few bytes.
fn rounded(vector: Vec3, steps: f32) -> Vec3 {
    Vec3::from(vector.to_array().map(|x| (x * steps).round() / steps))
}

impl Sky {
    /// How far through the day a tick is, from midnight.
    pub(crate) fn day_fraction(&self, tick: Tick, rate: TickRate) -> f64 {
        let (since, v1::TimeOfDay { fraction, day_seconds }) = self.time;
        let days = if day_seconds > 0.0 {
            tick.0.saturating_sub(since.0) as f64 * rate.tick_seconds() / day_seconds
        } else {
            0.0
        };
        (fraction + days).fract()
    }

    pub(crate) fn environment(&self, tick: Tick, rate: TickRate) -> v1::Environment {
        let fraction = ((self.day_fraction(tick, rate) * 4096.0).round() / 4096.0) as f32;
        let from_noon = (fraction - 0.5).abs();
        let next = STAGES.iter().position(|stage| stage.0 > from_noon).unwrap_or(STAGES.len() - 1);
        let before = &STAGES[next - 1];
        let after = &STAGES[next];
        let along = ((from_noon - before.0) / (after.0 - before.0)).min(1.0);
        let overcast = heaviness(self.weather.rain.max(self.weather.snow));
        let color = |which: usize, greyed: f32, dimmed: f32| {
            let clear = Vec3::from(before.1[which]) * (1.0 - along) + Vec3::from(after.1[which]) * along;
            let grey = Vec3::new(0.95, 1.0, 1.1) * (clear.element_sum() / 3.0);
            let color = (clear + (grey - clear) * (greyed * overcast)) * (1.0 - dimmed * overcast);
            Some(rounded(color.clamp(Vec3::ZERO, Vec3::ONE), 255.0).into())
        };
        let stars = ((before.2 + (after.2 - before.2) * along) * (1.0 - overcast) * 64.0).round() / 64.0;
        let sky = v1::Sky { zenith: color(0, 0.8, 0.0), horizon: color(1, 0.8, 0.2), glow: color(2, 0.0, 0.85), stars };
        // The sun crosses from +X to −X over −Z, and the moon goes back the same way.
        let direction = Vec3::new(0.6 * sin_turns(fraction), sin_turns(fraction - 0.25).abs().max(0.35), -0.7);
        let direction = Some(rounded(direction, 256.0).into());
        let light =
            self.light.unwrap_or(v1::Light { ambient: color(3, 0.5, 0.05), diffuse: color(4, 0.7, 0.5), direction });
        let fog = (self.fog.end > 0.0).then(|| v1::Fog { color: self.fog.color.or(sky.horizon), ..self.fog });
        v1::Environment { light: Some(light), fog, sky: Some(sky) }
    }
}

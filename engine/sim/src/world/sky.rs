//! The light, fog and sky that a time of day and the weather give.
//!
//! # How it works
//! The day is symmetric about noon, so the colours depend only on the distance from it. At a day fraction of 0.76 that
//! is 0.26, which lies 45% of the way from the low sun's key at 0.235 to twilight's at 0.29. Rain and snow then make
//! the blended colours greyer and dimmer.
//!
//! Every result is rounded, so that a running clock changes it only now and then, and so costs few bytes.

use emberline_proto::{Tick, TickRate, v1};
use glam::Vec3;

use crate::math::sin_turns;

/// The time of day that a stage starts at, as a fraction of the day from midnight.
const DUSK: f64 = 0.79;

/// The steps that a day, a colour channel, the stars' brightness and a part of the light's direction are rounded to.
const DAY_STEPS: f64 = 4096.0;
const COLOR_STEPS: f32 = 255.0;
const STAR_STEPS: f32 = 64.0;
const DIRECTION_STEPS: f32 = 256.0;

/// The slightly blue grey of an overcast sky, at a brightness of 1.
const OVERCAST_GREY: Vec3 = Vec3::new(0.95, 1.0, 1.1);

/// The colours of a clear sky at one time of day.
struct Palette {
    zenith: Vec3,
    horizon: Vec3,
    glow: Vec3,
    ambient: Vec3,
    diffuse: Vec3,
    /// How much the stars show, from 0 to 1.
    stars: f32,
}

const NIGHT: Palette = Palette {
    zenith: Vec3::new(0.008, 0.012, 0.035),
    horizon: Vec3::new(0.05, 0.06, 0.11),
    glow: Vec3::new(0.01, 0.02, 0.04),
    ambient: Vec3::new(0.3, 0.34, 0.5),
    diffuse: Vec3::new(0.16, 0.19, 0.28),
    stars: 1.0,
};

const TWILIGHT: Palette = Palette {
    zenith: Vec3::new(0.022, 0.03, 0.075),
    horizon: Vec3::new(0.135, 0.14, 0.215),
    glow: Vec3::new(0.2, 0.085, 0.03),
    ambient: Vec3::new(0.62, 0.65, 0.78),
    diffuse: Vec3::new(0.5, 0.38, 0.25),
    stars: 1.0,
};

const LOW_SUN: Palette = Palette {
    zenith: Vec3::new(0.11, 0.17, 0.34),
    horizon: Vec3::new(0.47, 0.42, 0.48),
    glow: Vec3::new(0.5, 0.24, 0.02),
    ambient: Vec3::new(0.66, 0.68, 0.8),
    diffuse: Vec3::new(1.0, 0.72, 0.42),
    stars: 0.0,
};

const DAY: Palette = Palette {
    zenith: Vec3::new(0.22, 0.42, 0.76),
    horizon: Vec3::new(0.68, 0.78, 0.88),
    glow: Vec3::new(0.1, 0.08, 0.03),
    ambient: Vec3::new(0.82, 0.85, 0.92),
    diffuse: Vec3::new(0.85, 0.8, 0.68),
    stars: 0.0,
};

/// The palette at a distance from noon, in fractions of the day.
struct PaletteKey {
    from_noon: f32,
    palette: Palette,
}

const PALETTE_KEYS: [PaletteKey; 5] = [
    PaletteKey { from_noon: 0.0, palette: DAY },
    PaletteKey { from_noon: 0.15, palette: DAY },
    PaletteKey { from_noon: 0.235, palette: LOW_SUN },
    PaletteKey { from_noon: 0.29, palette: TWILIGHT },
    PaletteKey { from_noon: 0.35, palette: NIGHT },
];

impl Palette {
    /// Blends the two keys about a time of day. Past the last key, its palette holds.
    fn at(day_fraction: f32) -> Self {
        let from_noon = (day_fraction - 0.5).abs();
        let next = PALETTE_KEYS.iter().position(|key| key.from_noon > from_noon).unwrap_or(PALETTE_KEYS.len() - 1);
        let before = &PALETTE_KEYS[next - 1];
        let after = &PALETTE_KEYS[next];
        let share = ((from_noon - before.from_noon) / (after.from_noon - before.from_noon)).min(1.0);
        before.palette.blended_with(&after.palette, share)
    }

    fn blended_with(&self, other: &Self, share: f32) -> Self {
        let blend = |own: Vec3, others: Vec3| own * (1.0 - share) + others * share;
        Self {
            zenith: blend(self.zenith, other.zenith),
            horizon: blend(self.horizon, other.horizon),
            glow: blend(self.glow, other.glow),
            ambient: blend(self.ambient, other.ambient),
            diffuse: blend(self.diffuse, other.diffuse),
            stars: self.stars + (other.stars - self.stars) * share,
        }
    }
}

/// Returns how hard rain or snow falls at a grade of weather, from 0 to 1. Nothing falls up to a grade of a quarter.
pub(crate) fn heaviness(grade: f32) -> f32 {
    ((grade - 0.25) * 4.0 / 3.0).max(0.0)
}

/// What events have said of the sky.
#[derive(Debug)]
pub(crate) struct Sky {
    /// The time of day at `time_set_at`, and how fast it runs on from there.
    time_of_day: v1::TimeOfDay,
    time_set_at: Tick,
    /// The light that the game has set in place of the time of day's.
    pub(crate) light: Option<v1::Light>,
    pub(crate) fog: v1::Fog,
    pub(crate) weather: v1::Weather,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            time_of_day: v1::TimeOfDay { fraction: DUSK, day_seconds: 0.0 },
            time_set_at: Tick(0),
            light: None,
            fog: v1::Fog::default(),
            weather: v1::Weather::default(),
        }
    }
}

impl Sky {
    /// Says what the time of day is at a tick.
    pub(crate) fn set_time_of_day(&mut self, time_of_day: v1::TimeOfDay, tick: Tick) {
        self.time_of_day = time_of_day;
        self.time_set_at = tick;
    }

    /// Returns how far through the day a tick is, from midnight.
    pub(crate) fn day_fraction(&self, tick: Tick, rate: TickRate) -> f64 {
        let v1::TimeOfDay { fraction, day_seconds } = self.time_of_day;
        let seconds_since = tick.0.saturating_sub(self.time_set_at.0) as f64 * rate.tick_seconds();
        // A day of no length means that time stands still.
        let days_since = if day_seconds > 0.0 { seconds_since / day_seconds } else { 0.0 };
        (fraction + days_since).fract()
    }

    pub(crate) fn is_foggy(&self) -> bool {
        self.fog.end > 0.0
    }

    /// Returns the grade of the rain or of the snow, whichever is higher.
    pub(crate) fn weather_grade(&self) -> f32 {
        self.weather.rain.max(self.weather.snow)
    }

    /// Returns the light, fog and sky that viewers get at a tick.
    pub(crate) fn environment(&self, tick: Tick, rate: TickRate) -> v1::Environment {
        let day_fraction = ((self.day_fraction(tick, rate) * DAY_STEPS).round() / DAY_STEPS) as f32;
        let clear = Palette::at(day_fraction);
        let overcast = heaviness(self.weather_grade());

        // `greying` and `dimming` are the shares that the heaviest weather takes from a colour.
        let clouded = |color: Vec3, greying: f32, dimming: f32| {
            let grey = OVERCAST_GREY * (color.element_sum() / 3.0);
            let color = (color + (grey - color) * (greying * overcast)) * (1.0 - dimming * overcast);
            Some(rounded(color.clamp(Vec3::ZERO, Vec3::ONE), COLOR_STEPS).into())
        };
        let sky = v1::Sky {
            zenith: clouded(clear.zenith, 0.8, 0.0),
            horizon: clouded(clear.horizon, 0.8, 0.2),
            glow: clouded(clear.glow, 0.0, 0.85),
            stars: (clear.stars * (1.0 - overcast) * STAR_STEPS).round() / STAR_STEPS,
        };
        let daylight = v1::Light {
            ambient: clouded(clear.ambient, 0.5, 0.05),
            diffuse: clouded(clear.diffuse, 0.7, 0.5),
            direction: Some(rounded(light_direction(day_fraction), DIRECTION_STEPS).into()),
        };
        let fog = self.is_foggy().then(|| v1::Fog { color: self.fog.color.or(sky.horizon), ..self.fog });
        v1::Environment { light: Some(self.light.unwrap_or(daylight)), fog, sky: Some(sky) }
    }
}

/// Returns the direction towards the sun or the moon, at any length.
fn light_direction(day_fraction: f32) -> Vec3 {
    // The sun crosses from +X to −X over −Z, and the moon goes back the same way. Neither is ever at the horizon.
    let height = sin_turns(day_fraction - 0.25).abs().max(0.35);
    Vec3::new(0.6 * sin_turns(day_fraction), height, -0.7)
}

fn rounded(vector: Vec3, steps: f32) -> Vec3 {
    Vec3::from(vector.to_array().map(|part| (part * steps).round() / steps))
}

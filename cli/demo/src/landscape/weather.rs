//! The wind, the rain, the snow and the fog.

use std::ops::Range;

use emberline_proto::v1::{Event, Fog, Weather, Wind};

use super::curves::smoothstep;
use crate::clock::{UPDATES_PER_SECOND, seconds};

/// The weather repeats after this long: it is clear, then it rains, and then it snows.
const CYCLE_SECONDS: f64 = 26.0;
const RAIN_SECONDS: Range<f64> = 5.5..14.0;
const SNOW_SECONDS: Range<f64> = 12.0..22.0;
/// How long rain or snow takes to set in, and to clear.
const FADE_SECONDS: f64 = 2.0;

/// The wind, in metres a second. It is steady, as a level's usually is, so what it blows plays from the sim cache.
const WIND: [f32; 3] = [0.6, 0.0, -0.1];

const WEATHER_PERIOD_UPDATES: u64 = UPDATES_PER_SECOND / 10;

/// Adds the weather's events of one update.
pub(super) fn add_events(update: u64, events: &mut Vec<Event>) {
    if update == 0 {
        events.push(Wind::new(WIND).into());
    }
    if update.is_multiple_of(WEATHER_PERIOD_UPDATES) {
        let time = seconds(update) % CYCLE_SECONDS;
        let rain = intensity(RAIN_SECONDS, time);
        let snow = intensity(SNOW_SECONDS, time);
        events.push(Weather { rain, snow, ..Weather::default() }.into());
        // The heaviest rain or snow halves how far one can see.
        events.push(Fog { start: 14.0, end: 190.0 - 95.0 * rain.max(snow), color: None }.into());
    }
}

/// How heavy a shower is at `time`, from 0 to 1.
fn intensity(shower: Range<f64>, time: f64) -> f32 {
    let setting_in = smoothstep(shower.start, shower.start + FADE_SECONDS, time);
    let clearing = smoothstep(shower.end, shower.end - FADE_SECONDS, time);
    (setting_in * clearing) as f32
}

//! The events that set a stage's wind, light, fog, weather and time of day.

use std::mem::MaybeUninit;

use emberline_sdk::{Event, Light, WeatherQuality};

use crate::arguments::non_null;
use crate::client::{EmberlineClient, send};
use crate::result::EmberlineResult;

/// One directional light and an ambient term. Colours are a gamma-encoded red, green and blue, from 0 to 1.
#[repr(C)]
pub struct EmberlineLight {
    /// The colour of the light that comes from all sides.
    pub ambient: [f32; 3],
    /// The colour of the directional light.
    pub diffuse: [f32; 3],
    /// The direction that points towards the light.
    pub direction: [f32; 3],
}

/// Fog that is linear over depth.
#[repr(C)]
pub struct EmberlineFog {
    /// The depth at which the fog begins.
    pub start: f32,
    /// The depth at which it hides everything; 0 is clear air.
    pub end: f32,
    /// Its gamma-encoded red, green and blue, from 0 to 1.
    pub color: [f32; 3],
    /// Whether a `color` of all zeros is meant. Otherwise that stands for the horizon's.
    pub has_color: bool,
}

/// Sets the stage's wind, in metres a second.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_wind(
    client: Option<&EmberlineClient>,
    x: f32,
    y: f32,
    z: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::wind([x, y, z])))
}

/// Sets the stage's light or, with null, returns it to that of the time of day.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_light(
    client: Option<&EmberlineClient>,
    light: Option<&EmberlineLight>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let light = light.map(|light| Light::new(light.ambient, light.diffuse, light.direction));
        Ok(Event::light(light))
    })
}

/// Sets the stage's fog.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_fog(
    client: Option<&EmberlineClient>,
    fog: Option<&EmberlineFog>,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || {
        let fog = non_null("fog", fog)?;
        let has_color = fog.has_color || fog.color != [0.0; 3];
        Ok(Event::fog(fog.start, fog.end, has_color.then_some(fog.color)))
    })
}

/// Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_weather(
    client: Option<&EmberlineClient>,
    rain: f32,
    snow: f32,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::weather(rain, snow, WeatherQuality::Full)))
}

/// Sets the time of day, with 0.5 noon, and how long a day takes from now on; 0 stops the clock.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_time_of_day(
    client: Option<&EmberlineClient>,
    fraction: f64,
    day_seconds: f64,
    number: Option<&mut MaybeUninit<u64>>,
) -> EmberlineResult {
    send(client, number, || Ok(Event::time_of_day(fraction, day_seconds)))
}

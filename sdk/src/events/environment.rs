//! Events that set what a stage has just one of: its wind, level ground, light, fog, weather and time of day.

use emberline_proto::v1::{self, weather::Quality};

use super::event::Event;
use super::geometry::{to_color, to_vector};
use crate::json::{JsonForm, Keys, json_forms};

/// The share of raindrops and snowflakes that exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeatherQuality {
    /// All drops and flakes exist.
    #[default]
    Full,
    /// Two thirds of the drops and flakes exist.
    High,
    /// A third of the drops and flakes exist.
    Medium,
    /// A tenth of the drops and flakes exist.
    Low,
}

/// One directional light and an ambient term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light(v1::Light);

impl Light {
    /// Makes a light from two gamma-encoded colours, from 0 to 1, and the direction that points towards the light.
    pub fn new(ambient: [f32; 3], diffuse: [f32; 3], direction: [f32; 3]) -> Self {
        Self(v1::Light {
            ambient: Some(to_color(ambient)),
            diffuse: Some(to_color(diffuse)),
            direction: Some(to_vector(direction)),
        })
    }
}

impl Event {
    /// Sets the stage's wind, in metres a second.
    pub fn wind(velocity: [f32; 3]) -> Self {
        Self(v1::Wind::new(velocity).into())
    }

    /// Sets the height of the stage's endless level ground, or removes that ground.
    pub fn ground(height: Option<f64>) -> Self {
        Self(v1::Ground::at(height).into())
    }

    /// Sets the height of the stage's endless level ground, and has it take footprints.
    pub fn soft_ground(height: f64) -> Self {
        Self(v1::Ground { height: Some(height), soft: true }.into())
    }

    /// Sets the stage's light, or returns it to that of the time of day.
    pub fn light(light: Option<Light>) -> Self {
        Self(v1::SetLight { light: light.map(|light| light.0) }.into())
    }

    /// Sets linear fog between two depths, in a gamma-encoded colour or else the horizon's. An `end` of 0 is clear air.
    pub fn fog(start: f32, end: f32, color: Option<[f32; 3]>) -> Self {
        Self(v1::Fog { start, end, color: color.map(to_color) }.into())
    }

    /// Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25.
    pub fn weather(rain: f32, snow: f32, quality: WeatherQuality) -> Self {
        let quality = match quality {
            WeatherQuality::Full => Quality::Unspecified,
            WeatherQuality::High => Quality::High,
            WeatherQuality::Medium => Quality::Medium,
            WeatherQuality::Low => Quality::Low,
        };
        Self(v1::Weather { rain, snow, quality: quality.into() }.into())
    }

    /// Sets the time of day, with 0.5 noon, and how long a day takes from now on; 0 stops the clock.
    pub fn time_of_day(fraction: f64, day_seconds: f64) -> Self {
        Self(v1::TimeOfDay { fraction, day_seconds }.into())
    }
}

json_forms! {
    Wind { required_some: velocity; }
    // Removing the ground takes an explicit null.
    Ground { required: height; optional_or_null: soft; }
    SetLight { custom: bind_light; }
    Light { optional: ambient, diffuse, direction; }
    Fog { defaulted_or_null: start; required: end; optional: color; }
    Weather { defaulted_or_null: rain, snow; custom: bind_quality; }
    TimeOfDay { required: fraction; defaulted_or_null: day_seconds; }
}

/// The light's keys are the event's own. A line with none returns to the light of the time of day.
fn bind_light(event: &mut v1::SetLight, keys: &mut Keys) {
    let mut light = event.light.unwrap_or_default();
    light.bind(keys);
    event.light = (light != v1::Light::default()).then_some(light);
}

fn bind_quality(weather: &mut v1::Weather, keys: &mut Keys) {
    keys.choice("quality", &mut weather.quality, Quality::as_str_name, Quality::Unspecified);
}

//! The arguments that Python gives in more than one form, or may leave out.

use std::time::Duration;

use emberline_sdk::{Target, WeatherQuality};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// What a parameter is set to: a number, or a red, green and blue.
#[derive(FromPyObject)]
pub(crate) enum ParameterValue {
    Number(f32),
    Color([f32; 3]),
}

/// A point in the world, an owner's id and part, or those and an offset in that part's space.
#[derive(FromPyObject)]
pub(crate) enum Place {
    #[pyo3(annotation = "(x, y, z)")]
    Point([f64; 3]),
    #[pyo3(annotation = "(owner, part)")]
    Part(u64, String),
    #[pyo3(annotation = "(owner, part, offset)")]
    Offset(u64, String, [f64; 3]),
}

impl From<Place> for Target {
    fn from(place: Place) -> Self {
        match place {
            Place::Point(point) => Self::at(point),
            Place::Part(owner, part) => Self::on(owner, &part),
            Place::Offset(owner, part, offset) => Self::offset(owner, &part, offset),
        }
    }
}

/// Where a part is on its owner: an offset, or an offset and a rotation.
#[derive(FromPyObject)]
pub(crate) enum PartPose {
    #[pyo3(annotation = "(x, y, z)")]
    Offset([f32; 3]),
    #[pyo3(annotation = "(offset, rotation)")]
    Turned([f32; 3], [f32; 4]),
}

impl PartPose {
    pub(crate) fn offset_and_rotation(self) -> ([f32; 3], [f32; 4]) {
        match self {
            Self::Offset(offset) => (offset, [0.0, 0.0, 0.0, 1.0]),
            Self::Turned(offset, rotation) => (offset, rotation),
        }
    }
}

pub(crate) fn to_duration(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| PyValueError::new_err("a time must be finite, and 0 or more"))
}

pub(crate) fn to_weather_quality(word: &str) -> PyResult<WeatherQuality> {
    match word {
        "default" => Ok(WeatherQuality::Full),
        "high" => Ok(WeatherQuality::High),
        "medium" => Ok(WeatherQuality::Medium),
        "low" => Ok(WeatherQuality::Low),
        _ => Err(PyValueError::new_err(format!("unknown quality {word:?}; write one of default, high, medium, low"))),
    }
}

/// Applies one of a builder's methods, if its argument was given.
pub(crate) fn set_if_given<Builder, T>(
    builder: Builder,
    set: impl FnOnce(Builder, T) -> Builder,
    argument: Option<T>,
) -> Builder {
    match argument {
        Some(argument) => set(builder, argument),
        None => builder,
    }
}

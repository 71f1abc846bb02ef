//! Single numbers: plain ones, and angles.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::forward::forward_leaves;

/// The decimal digits that are enough for any angle that a person or an importer wrote in degrees.
const DEGREE_DIGITS_MAX: usize = 7;

/// A scalar is a plain number or an [`Angle`].
pub trait Scalar: Copy + PartialEq + Into<f32> + From<f32> + Serialize + DeserializeOwned + JsonSchema {}

impl Scalar for f32 {}
impl Scalar for Angle {}

/// An angle in radians. A file may also give degrees, as `"25deg"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Angle(pub f32);

impl Angle {
    /// Returns the angle that a file means by so many degrees.
    pub fn from_degrees(degrees: f64) -> Self {
        Self(degrees.to_radians() as f32)
    }

    /// Returns the shortest number of degrees that reads back as exactly this angle, if there is a short one.
    fn short_degrees(self) -> Option<f64> {
        let exact = f64::from(self.0).to_degrees();
        let mut roundings = (0..DEGREE_DIGITS_MAX).filter_map(|decimals| format!("{exact:.decimals$e}").parse().ok());
        roundings.find(|&degrees| Self::from_degrees(degrees) == self)
    }
}

impl From<f32> for Angle {
    fn from(radians: f32) -> Self {
        Self(radians)
    }
}

impl From<Angle> for f32 {
    fn from(angle: Angle) -> Self {
        angle.0
    }
}

struct AngleVisitor;

impl Visitor<'_> for AngleVisitor {
    type Value = Angle;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("radians, or degrees as \"25deg\"")
    }

    forward_leaves!(f32, Angle, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Angle, E> {
        let digits = text.strip_suffix("deg").or(text.strip_suffix('°'));
        match digits.and_then(|digits| digits.trim().parse().ok()) {
            Some(degrees) => Ok(Angle::from_degrees(degrees)),
            None => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}

impl<'de> Deserialize<'de> for Angle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AngleVisitor)
    }
}

impl Serialize for Angle {
    /// Writes degrees if a short number of them reads back exactly, and otherwise radians.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.short_degrees() {
            Some(degrees) if degrees != 0.0 => serializer.collect_str(&format_args!("{degrees}deg")),
            _ => serializer.serialize_f32(self.0),
        }
    }
}

impl JsonSchema for Angle {
    fn schema_name() -> Cow<'static, str> {
        "Angle".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An angle is a number of radians, or of degrees written as \"25deg\".",
            "anyOf": [{ "type": "number" }, { "type": "string", "pattern": "^[-+]?[0-9.]+ ?(deg|°)$" }],
        })
    }
}

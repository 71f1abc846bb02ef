//! The numbers that a game sets while an effect plays.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The parameters that every effect has. `opacity` multiplies alpha, and `density` rates and bursts.
pub const BUILT_IN_PARAMETERS: [(&str, Parameter); 2] = [
    ("opacity", Parameter { default: 1.0, min: 0.0, max: 1.0 }),
    ("density", Parameter { default: 1.0, min: 0.0, max: 16.0 }),
];

/// A parameter is a number that a game sets. Its range bounds what the stream must be able to carry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// The parameter has this value until a game sets it.
    pub default: f32,
    /// This is the least that the parameter may be set to.
    pub min: f32,
    /// This is the most that the parameter may be set to.
    pub max: f32,
}

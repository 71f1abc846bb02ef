//! The numbers and colours that a game sets while an effect plays.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::Color;

/// The most parameters that a file may declare, besides the built-in ones.
pub const PARAMETERS_MAX: usize = 30;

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

/// A parameter is a number with a range, or else a colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, try_from = "Declaration")]
#[schemars(!try_from)]
pub enum DeclaredParameter {
    /// The parameter is a number, which values name as their `parameter`.
    Number(Parameter),
    /// The parameter is a colour, which drawables name as their `color_parameter`.
    Color {
        /// The parameter has this colour until a game sets it.
        default: Color,
    },
}

/// The keys of either kind of parameter. Reading these first gives errors that say what is wrong.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declaration {
    default: toml::Value,
    min: Option<f32>,
    max: Option<f32>,
}

impl TryFrom<Declaration> for DeclaredParameter {
    type Error = String;

    fn try_from(Declaration { default, min, max }: Declaration) -> Result<Self, String> {
        if let toml::Value::String(text) = default {
            if min.or(max).is_some() {
                return Err("a colour parameter has no `min` or `max`".into());
            }
            return Ok(Self::Color { default: text.try_into()? });
        }
        Ok(Self::Number(Parameter {
            default: default
                .try_into()
                .map_err(|_| "a parameter's `default` is a number, or a colour as \"#rrggbb\"")?,
            min: min.ok_or("missing field `min`")?,
            max: max.ok_or("missing field `max`")?,
        }))
    }
}

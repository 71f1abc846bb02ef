//! What an effect file holds. The doc comments here are the JSON Schema's descriptions.
//!
//! Metres, seconds and radians; +Y is up.

mod color;
mod curve;
mod draw;
mod emitter;
mod motion;
mod shape;
mod value;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use color::Color;
pub use curve::{Curve, Ease, Key};
pub use draw::{Blend, BySpeed, Cells, Draw, Facing, Fog, Order, Tail, Twinkle};
pub use emitter::{Birth, Emit, Emitter, Inherit, Space, When};
pub use motion::{Collision, Follow, Motion, Turbulence};
pub use shape::{CircleDirection, Shape};
pub use value::{Angle, Range, Scalar, Value};

/// The newest version of the format.
pub const VERSION: u32 = 1;

/// The parameters that every effect has. `opacity` multiplies alpha, and `density` rates and bursts.
pub const BUILT_IN_PARAMETERS: [(&str, Parameter); 2] = [
    ("opacity", Parameter { default: 1.0, min: 0.0, max: 1.0 }),
    ("density", Parameter { default: 1.0, min: 0.0, max: 16.0 }),
];

/// An Emberline effect: a tree of emitters with named parameters.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Emberline effect")]
pub struct EffectFile {
    /// The version of the format: 1.
    #[schemars(range(min = 1, max = VERSION))]
    pub version: u32,
    /// For people.
    #[serde(default)]
    pub description: String,
    /// How far a streamed position may be from the simulated one. The default is 8 mm, and less for sizes under 5 cm.
    pub tolerance: Option<f32>,
    /// Numbers that a game sets while the effect plays.
    #[serde(default)]
    pub parameters: BTreeMap<String, Parameter>,
    /// The roots of the tree.
    #[serde(rename = "emitter")]
    pub emitters: Vec<Emitter>,
}

impl EffectFile {
    /// The format's JSON Schema, as text.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<Self>().as_value())
    }

    /// The table of an emitter that has this key, for a message about one that is misplaced.
    pub(crate) fn home_of(key: &str) -> Option<String> {
        let schema = schemars::schema_for!(Emitter);
        let has_key = |path: &str| schema.pointer(&format!("{path}/properties/{key}")).is_some();
        let tables =
            ["Emit", "Birth", "Motion", "Draw"].into_iter().filter(|table| has_key(&format!("/$defs/{table}")));
        let homes = tables.map(|table| format!("{}.{key}", table.to_lowercase()));
        homes.chain(has_key("").then(|| "the emitter itself".into())).reduce(|a, b| format!("{a} or {b}"))
    }

    /// The built-in parameters, and then the file's own.
    pub fn all_parameters(&self) -> impl Iterator<Item = (&str, Parameter)> {
        BUILT_IN_PARAMETERS
            .into_iter()
            .chain(self.parameters.iter().map(|(name, parameter)| (name.as_str(), *parameter)))
    }
}

/// A number that a game sets. Its range bounds what the stream must be able to carry.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Its value until it is set.
    pub default: f32,
    /// The least that it may be set to.
    pub min: f32,
    /// The most that it may be set to.
    pub max: f32,
}

//! How ribbons, beams, decals, footprints and foam look.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Blend, Color, Curve, Fog, Value};

/// How something other than particles looks. Each family has its own default texture, blend and fog.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paint {
    /// A built-in texture's name, or the path of a PNG file from the effect's folder.
    pub texture: Option<String>,
    /// How it combines with what is behind it.
    pub blend: Option<Blend>,
    /// What distance fades it towards.
    pub fog: Option<Fog>,
    /// The scene's light applies.
    pub lit: bool,
    /// Whether nearer things hide it. The default is true.
    pub depth_test: Option<bool>,
    /// Sorts it as if it were this many metres nearer.
    pub sort_bias: f32,
    /// The metres by which the `distort` blend shifts what is behind, at most. The default is 0.05.
    pub distortion: f32,
    /// Over the life fraction: of each edge in a ribbon, and else of the whole.
    pub color: Curve<Color>,
    /// Over the life fraction.
    pub alpha: Option<Curve>,
    /// Multiplies its width, over the life fraction.
    pub size: Curve,
    /// Multiplies the colour of all of it, over the effect's seconds.
    pub tint: Curve<Color>,
    /// The seconds after which `tint` repeats.
    pub tint_period: Option<f32>,
    /// Multiplies the alpha of all of it. The default is 1.
    pub opacity: Value,
}

impl Default for Paint {
    fn default() -> Self {
        Self {
            texture: None,
            blend: None,
            fog: None,
            lit: false,
            depth_test: None,
            sort_bias: 0.0,
            distortion: 0.05,
            color: Curve::constant(Color::WHITE),
            alpha: None,
            size: Curve::constant(1.0),
            tint: Curve::constant(Color::WHITE),
            tint_period: None,
            opacity: 1.0.into(),
        }
    }
}

impl Paint {
    /// Its texture's name, given the family's default.
    pub fn texture_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.texture.as_deref().unwrap_or(default)
    }
}

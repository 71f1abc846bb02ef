//! How ribbons, beams, decals, footprints and foam look.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Blend, Color, Curve, Fog, Material, Value};

/// This table says how something other than particles looks. Each family has its own default texture, blend and fog.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paint {
    /// This is a built-in texture's name, or the path of a texture file from the effect's folder.
    pub texture: Option<String>,
    /// This says how the texture combines with what is behind it.
    pub blend: Option<Blend>,
    /// This says what distance fades the drawable towards.
    pub fog: Option<Fog>,
    /// If true, the scene's light applies.
    pub lit: bool,
    /// If true, nearer things hide the drawable. The default is true.
    pub depth_test: Option<bool>,
    /// The drawable is sorted as if it were this many metres nearer.
    pub sort_bias: f32,
    /// The `distort` blend shifts what is behind by at most this many metres. The default is 0.05.
    pub distortion: f32,
    /// This makes the drawable more than its texture times its colour.
    pub material: Box<Material>,
    /// This curve gives the colour over the life fraction: that of each edge in a ribbon, and otherwise that of the
    /// whole.
    pub color: Curve<Color>,
    /// The colour parameter of this name tints the drawable.
    pub color_parameter: Option<String>,
    /// This curve gives alpha over the life fraction.
    pub alpha: Option<Curve>,
    /// This curve multiplies the width, over the life fraction.
    pub size: Curve,
    /// This curve multiplies the colour of the whole drawable, over the effect's seconds.
    pub tint: Curve<Color>,
    /// The `tint` curve repeats after this many seconds.
    pub tint_period: Option<f32>,
    /// This multiplies the alpha of the whole drawable. The default is 1.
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
            material: Box::default(),
            color: Curve::constant(Color::WHITE),
            color_parameter: None,
            alpha: None,
            size: Curve::constant(1.0),
            tint: Curve::constant(Color::WHITE),
            tint_period: None,
            opacity: 1.0.into(),
        }
    }
}

impl Paint {
    /// Returns the texture's name, or the family's `default` if the file gives none.
    pub fn texture_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.texture.as_deref().unwrap_or(default)
    }
}

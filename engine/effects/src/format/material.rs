//! What makes a drawable more than its texture times its colour.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Channel, Color, Curve};

/// A material computes each pixel. Its short keys apply in the order that they are listed in, and formulas can then change the result.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    /// This says how the drawable's own texture is read.
    pub sampler: Sampler,
    /// The drawable's own texture moves left and up by this many of its widths and heights in a second.
    pub scroll: [f32; 2],
    /// This bends the drawable's own texture by a second one.
    pub warp: Option<Warp>,
    /// If true, each cell of a flipbook fades into the next.
    pub blend_cells: bool,
    /// This combines a second texture with the drawable's own.
    pub layer: Option<Layer>,
    /// This replaces the texture's colour by one that depends on how bright it is.
    pub ramp: Option<ColorRamp>,
    /// This curve multiplies the colour over the life fraction. What it takes past white feeds the viewer's bloom. The default is 1.
    pub emissive: Curve,
    /// This changes a surface where it turns away from the camera.
    pub rim: Option<Rim>,
    /// This eats the drawable away.
    pub dissolve: Option<Dissolve>,
    /// The drawable is this many metres nearer to the camera, at the same size on the screen.
    pub depth_offset: f32,
    /// Formulas can sample these textures by name, and the drawable's own as `own`.
    pub textures: BTreeMap<String, MaterialTexture>,
    /// Formulas can read up to eight numbers of each particle, as the components of `data1` and `data2`.
    pub data: Vec<Channel>,
    /// Each of these names a formula, which other formulas can use.
    pub nodes: BTreeMap<String, String>,
    /// This formula gives the colour and alpha. The default is `base`, which is what the short keys give.
    pub color: Option<String>,
    /// A pixel is drawn only where this formula is above 0.
    pub keep: Option<String>,
    /// This formula moves each vertex, in metres along the world's axes.
    pub offset: Option<String>,
    /// If true, what the formula of `color` takes past white feeds the viewer's bloom.
    pub glows: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            sampler: Sampler::default(),
            scroll: [0.0; 2],
            warp: None,
            blend_cells: false,
            layer: None,
            ramp: None,
            emissive: Curve::constant(1.0),
            rim: None,
            dissolve: None,
            depth_offset: 0.0,
            textures: BTreeMap::new(),
            data: Vec::new(),
            nodes: BTreeMap::new(),
            color: None,
            keep: None,
            offset: None,
            glows: false,
        }
    }
}

impl Material {
    /// The most numbers that `data` may have.
    pub const DATA_MAX: usize = 8;

    /// Returns whether it changes nothing, so that its drawable shares the plain material with all others.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// Returns what its drawable's own texture shows past its edges, given whether the drawable itself asks it to repeat.
    pub fn own_wrap(&self, repeats: bool) -> Wrap {
        let default = if repeats || self.scroll != [0.0; 2] { Wrap::Repeat } else { Wrap::Clamp };
        self.sampler.wrap.unwrap_or(default)
    }

    /// Returns the path of the key, from this table, and the name of each texture that it names.
    pub(crate) fn named_textures(&self) -> Vec<(String, &str)> {
        let mut named = Vec::new();
        named.extend(self.warp.iter().map(|warp| ("warp.texture".into(), warp.texture.as_str())));
        named.extend(self.layer.iter().map(|layer| ("layer.texture".into(), layer.texture.as_str())));
        named.extend(self.dissolve.iter().map(|dissolve| ("dissolve.texture".into(), dissolve.texture.as_str())));
        named.extend(self.textures.iter().map(|(name, texture)| (format!("textures.{name}"), texture.file.as_str())));
        named
    }
}

/// A sampler says how a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sampler {
    /// This says how the texture is read between its texels.
    pub filter: Filter,
    /// This says what the texture shows past its edges. By default a drawable's own texture repeats if it scrolls, if it is on a mesh or a beam, or with `draw.repeat`, and is otherwise clamped. Any other texture repeats.
    pub wrap: Option<Wrap>,
    /// If true, smaller copies of the texture are read where it is drawn small. The default is true.
    pub mipmaps: bool,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { filter: Filter::Linear, wrap: None, mipmaps: true }
    }
}

/// A filter says how a texture is read between its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The four nearest texels are blended. This is the default.
    Linear,
    /// The nearest texel is taken, which keeps pixel art sharp.
    Nearest,
}

/// This says what a texture shows past its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    /// The texture starts again.
    Repeat,
    /// The texels at the edge go on.
    Clamp,
    /// The texture goes back and forth.
    Mirror,
}

/// This is a texture that formulas can sample.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MaterialTexture {
    /// This is a built-in texture's name, or the path of a texture file from the effect's folder. The default is `clouds`.
    pub file: String,
    /// This says how the texture is read.
    pub sampler: Sampler,
}

impl Default for MaterialTexture {
    fn default() -> Self {
        Self { file: "clouds".into(), sampler: Sampler::default() }
    }
}

/// A warp shifts where a texture is read, by the red and green of another, about mid-grey.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Warp {
    /// This texture gives the shifts. The default is `currents`.
    pub texture: String,
    /// The texture repeats this many times across the drawable, and down it. The default is `[1, 1]`.
    pub tiles: [f32; 2],
    /// The texture moves left and up by this many of its widths and heights in a second.
    pub scroll: [f32; 2],
    /// If true, each particle starts at another place in the texture. The default is true.
    pub shuffle: bool,
    /// The largest shift is this share of the drawable's side. The default is 0.1.
    pub strength: f32,
}

impl Default for Warp {
    fn default() -> Self {
        Self { texture: "currents".into(), tiles: [1.0; 2], scroll: [0.0; 2], shuffle: true, strength: 0.1 }
    }
}

/// A layer is a second texture.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    /// This is a built-in texture's name, or the path of a texture file. The default is `clouds`.
    pub texture: String,
    /// The texture repeats this many times across the drawable, and down it. The default is `[1, 1]`.
    pub tiles: [f32; 2],
    /// The texture moves left and up by this many of its widths and heights in a second.
    pub scroll: [f32; 2],
    /// If true, each particle starts at another place in the texture.
    pub shuffle: bool,
    /// This says how the layer combines with the drawable's own texture.
    pub blend: LayerBlend,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            texture: "clouds".into(),
            tiles: [1.0; 2],
            scroll: [0.0; 2],
            shuffle: false,
            blend: LayerBlend::Multiply,
        }
    }
}

/// This says how a layer combines with the texture below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LayerBlend {
    /// The layer multiplies the colour and the alpha. This is the default.
    Multiply,
    /// The layer's colour, times its alpha, is added.
    Add,
    /// The layer's colour covers in proportion to its alpha.
    Alpha,
    /// The layer's red, times its alpha, multiplies the alpha.
    Mask,
}

/// A colour ramp turns a grey texture into fire, ice or poison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ColorRamp {
    /// This curve gives the colour, from the darkest texels at 0 to the brightest at 1.
    pub colors: Curve<Color>,
    /// If true, a texel's alpha has no part in how bright it counts as being.
    #[serde(default, skip_serializing_if = "super::defaults::is_default")]
    pub ignore_alpha: bool,
}

/// A rim makes the outline of a shield, or softens that of a beam of light.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rim {
    /// A higher power gives a thinner rim. The default is 2.
    pub power: f32,
    /// This colour is added at the rim.
    pub color: Option<Color>,
    /// This multiplies that colour, and feeds the viewer's bloom past white. The default is 1.
    pub emissive: f32,
    /// These multiply alpha where the surface faces the camera, and at the rim. The default is `[0, 1]`.
    pub alpha: [f32; 2],
}

impl Default for Rim {
    fn default() -> Self {
        Self { power: 2.0, color: None, emissive: 1.0, alpha: [0.0, 1.0] }
    }
}

/// A dissolve eats a drawable away, first where a texture is darkest.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dissolve {
    /// The red of this texture says how late each point goes. The default is `clouds`.
    pub texture: String,
    /// The texture repeats this many times across the drawable, and down it. The default is `[1, 1]`.
    pub tiles: [f32; 2],
    /// The texture moves left and up by this many of its widths and heights in a second.
    pub scroll: [f32; 2],
    /// If true, each particle starts at another place in the texture. The default is true.
    pub shuffle: bool,
    /// This curve says how much is gone, from 0 to 1, over the life fraction. The default is `[0, 1]`.
    pub amount: Curve,
    /// Alpha rises over this much of the texture's range, so that the cut is not jagged. The default is 0.02.
    pub softness: f32,
    /// This colour shows along the cut.
    pub edge_color: Option<Color>,
    /// That colour covers this much of the texture's range. The default is 0.1.
    pub edge_width: f32,
    /// This multiplies that colour, and feeds the viewer's bloom past white. The default is 1.
    pub edge_emissive: f32,
}

impl Default for Dissolve {
    fn default() -> Self {
        Self {
            texture: "clouds".into(),
            tiles: [1.0; 2],
            scroll: [0.0; 2],
            shuffle: true,
            amount: Curve::spread_evenly(vec![0.0, 1.0]),
            softness: 0.02,
            edge_color: None,
            edge_width: 0.1,
            edge_emissive: 1.0,
        }
    }
}

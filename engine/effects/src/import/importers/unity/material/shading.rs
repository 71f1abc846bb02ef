//! What a shader does with a material, in terms that are the same for all shaders.

use glam::{DVec3, DVec4};

use super::properties::TextureSlot;
use crate::import::importers::unity::reference::Reference;
use crate::import::mesh::Culling;

/// The exponent that turns a factor on linear light into one on gamma-encoded colour.
pub(super) const ENCODING_EXPONENT: f64 = 1.0 / 2.2;
/// The most that a colour is brightened by, gamma-encoded. Unity's HDR colours reach the hundreds, and rely on its tone
/// mapping.
const GAIN_MAX: f64 = 4.0;

/// The names of Unity's blend factors, in the order of their numbers in a material.
pub(super) const BLEND_FACTORS: [&str; 11] = [
    "Zero",
    "One",
    "DstColor",
    "SrcColor",
    "OneMinusDstColor",
    "SrcAlpha",
    "OneMinusSrcColor",
    "DstAlpha",
    "OneMinusDstAlpha",
    "SrcAlphaSaturate",
    "OneMinusSrcAlpha",
];

/// How a pixel combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Compositing {
    Opaque,
    Alpha,
    /// The colour is added as it is, and alpha only darkens what is behind.
    Premultiplied,
    /// The same, but the particle's alpha also multiplies the whole pixel first, as in the legacy shader.
    PremultipliedAndFaded,
    Add,
    Subtract,
    Multiply,
    /// Twice the colour multiplies what is behind, and alpha fades the colour to mid-grey.
    DoubleMultiply,
    Distort,
}

impl Compositing {
    /// Returns the nearest to a blend's two factors, as numbers in [`BLEND_FACTORS`].
    pub(super) fn of_factors(source: i32, destination: i32) -> Self {
        let name = |factor: i32| BLEND_FACTORS.get(factor as usize).copied().unwrap_or_default();
        match (name(source), name(destination)) {
            ("One", "Zero") => Self::Opaque,
            ("One", "OneMinusSrcAlpha") => Self::Premultiplied,
            ("DstColor", "SrcColor") => Self::DoubleMultiply,
            (_, "One" | "OneMinusSrcColor" | "DstAlpha") => Self::Add,
            ("DstColor", _) | ("Zero", "SrcColor") => Self::Multiply,
            _ => Self::Alpha,
        }
    }
}

/// How the particle's colour combines with the texture's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ColorMode {
    /// The shader reads neither the particle's colour nor its alpha.
    Ignored,
    Multiply,
    Add,
    Subtract,
    Difference,
    Overlay,
    /// The particle gives the hue and the saturation, and the texture the brightness.
    Hue,
    /// The texture gives only alpha, as for text.
    Replace,
}

/// Light that a material adds to its colour.
#[derive(Clone)]
pub(super) struct Emission {
    /// The gamma-encoded colour, which may pass white.
    pub(super) color: DVec3,
    /// A texture that multiplies the colour.
    pub(super) map: Option<Reference>,
}

/// A material and its shader together.
#[derive(Clone)]
pub(super) struct Shading {
    pub(super) texture: Option<TextureSlot>,
    /// Whether a dot stands in for the texture, so that it has none of the cells that a system may expect.
    pub(super) is_texture_replaced: bool,
    /// The gamma-encoded colour and the alpha that multiply the texture. Both may pass 1.
    pub(super) tint: DVec4,
    pub(super) color_space: ColorSpace,
    pub(super) color_mode: ColorMode,
    pub(super) emission: Option<Emission>,
    pub(super) compositing: Compositing,
    /// A pixel whose alpha is below this is left out.
    pub(super) cutoff: Option<f64>,
    /// For [`Compositing::Distort`], the normal map that shifts what is behind.
    pub(super) distortion_map: Option<Reference>,
    pub(super) is_lit: bool,
    /// Particles fade over this distance in front of what is solid.
    pub(super) soft_distance: f64,
    /// Whether each cell of a flipbook fades into the next.
    pub(super) blends_cells: bool,
    /// Whether nearer things hide the particles.
    pub(super) tests_depth: bool,
    pub(super) culling: Culling,
    /// Whether the shader is a custom one that is likely to give its particles an outline by means of its own.
    pub(super) has_unknown_outline: bool,
    /// What could not be carried over, each as the end of a sentence that starts with the material's name.
    pub(super) losses: Vec<String>,
}

impl Shading {
    /// Returns what the simplest particle shader does, which is to draw its texture times the particle's colour.
    pub(super) fn new(texture: Option<TextureSlot>, compositing: Compositing) -> Self {
        Self {
            texture,
            is_texture_replaced: false,
            tint: DVec4::ONE,
            color_space: ColorSpace::Gamma,
            color_mode: ColorMode::Multiply,
            emission: None,
            compositing,
            cutoff: None,
            distortion_map: None,
            is_lit: false,
            soft_distance: 0.0,
            blends_cells: false,
            tests_depth: true,
            culling: Culling::DoubleSided,
            has_unknown_outline: false,
            losses: Vec::new(),
        }
    }

    /// Returns whether alpha has any part in what is drawn.
    pub(super) fn reads_alpha(&self) -> bool {
        self.compositing != Compositing::Opaque || self.cutoff.is_some()
    }

    /// Dims a tint or an emission that passes [`GAIN_MAX`], and keeps its hue.
    pub(super) fn limit_gain(&mut self) {
        let mut tint = self.tint.truncate();
        let emission = self.emission.as_mut().map(|emission| &mut emission.color);
        for color in emission.into_iter().chain([&mut tint]) {
            if color.max_element() > GAIN_MAX {
                *color *= GAIN_MAX / color.max_element();
                self.losses.push(format!("has an HDR colour that is dimmed to {GAIN_MAX} times white"));
            }
        }
        self.tint = tint.extend(self.tint.w);
    }
}

/// Returns the culling that Unity's `CullMode` numbers.
pub(super) fn culling_of(cull_mode: i32) -> Culling {
    match cull_mode {
        0 => Culling::DoubleSided,
        1 => Culling::ShowBacks,
        _ => Culling::ShowFronts,
    }
}

/// The space that a project's shaders compute in. Emberline's is always gamma.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColorSpace {
    Gamma,
    Linear,
}

impl ColorSpace {
    /// Gamma-encodes a factor or an HDR colour, which a shader takes as it is: in linear light, 2 is worth 1.37.
    pub(super) fn encoded(self, factor: DVec3) -> DVec3 {
        match self {
            Self::Gamma => factor,
            Self::Linear => factor.map(|channel| libm::pow(channel, ENCODING_EXPONENT)),
        }
    }

    /// Converts a tint. One that passes white must be an HDR colour, and any other is saved gamma-encoded.
    pub(super) fn tint(self, color: DVec4) -> DVec4 {
        if color.truncate().max_element() > 1.0 { self.encoded(color.truncate()).extend(color.w) } else { color }
    }

    /// Converts the tint of a legacy particle shader, which doubles it so that mid-grey changes nothing.
    pub(super) fn doubled_tint(self, color: DVec4) -> DVec4 {
        self.tint(color) * self.encoded(DVec3::splat(2.0)).extend(2.0)
    }
}

//! How a part's surface looks.

use glam::{Vec3, Vec4};

/// How a part's surface looks. The default is glTF's: white, lit, opaque and one-sided.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Material {
    /// The base colour and alpha, which are linear and run from 0 to 1.
    pub color: Vec4,
    /// The light that the surface gives off, which is linear and may be above 1.
    pub emissive: Vec3,
    /// The index in [`Model::images`](crate::Model::images) of the material's one texture.
    pub image: Option<usize>,
    /// What the material's texture multiplies.
    pub image_use: ImageUse,
    /// What the texture does past its edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether the texture is magnified as sharp squares, rather than smoothly.
    pub nearest: bool,
    /// What the surface's alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the surface ignores lights.
    pub unlit: bool,
    /// The share of light that passes through the surface, from 0 to 1.
    pub transmission: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            emissive: Vec3::ZERO,
            image: None,
            image_use: ImageUse::Color,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            transmission: 0.0,
        }
    }
}

/// What a material's texture multiplies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageUse {
    /// The texture multiplies the base colour and alpha.
    Color,
    /// The texture multiplies the light that the surface gives off.
    Emissive,
    /// The texture multiplies both the base colour and the light that the surface gives off.
    Both,
}

/// What a texture does past an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    /// The texture starts again.
    Repeat,
    /// The texture goes back and forth.
    Mirror,
    /// The texture's last texel goes on.
    Clamp,
}

/// What a material's alpha means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alpha {
    /// Alpha is ignored.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// Alpha is coverage, by which the surface is blended over what is behind it.
    Blend,
}

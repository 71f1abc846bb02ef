//! How a fragment combines with what is behind it.

use emberline_proto::v1::material;

/// How a fragment combines with what is behind it.
///
/// In each formula `(c, α)` is the texel times the vertex colour, and `dst` is what is behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// Adds light: `dst + c·α`.
    Add,
    /// Covers in proportion to alpha: `mix(dst, c, α)`.
    #[default]
    Alpha,
    /// Covers wholly: `c`.
    Opaque,
    /// Covers wholly where `α` is at least [`Blend::ALPHA_KEY_CUTOFF`], and nowhere else.
    AlphaKey,
    /// Tints what is behind: `dst·mix(1, c, α)`.
    Multiply,
    /// Darkens or brightens about mid-grey: `2·c·dst`.
    Mod2x,
    /// Darkens by a share: `dst·(1 − c·α)`.
    Subtract,
    /// Darkens by an amount: `max(dst − c·α, 0)`.
    Minus,
    /// Bends what is behind: `mix(dst, dst′, α)`, where `dst′` lies behind a point that the texel's red and green shift
    /// to.
    Distort,
}

impl Blend {
    /// Every blend of a fragment with what is directly behind it: all but [`Blend::Distort`].
    pub const ALL: [Self; 8] = [
        Self::Add,
        Self::Alpha,
        Self::Opaque,
        Self::AlphaKey,
        Self::Multiply,
        Self::Mod2x,
        Self::Subtract,
        Self::Minus,
    ];

    /// [`Blend::AlphaKey`] discards a fragment whose alpha is below this, and keeps one that equals it.
    pub const ALPHA_KEY_CUTOFF: f32 = 224.0 / 255.0;

    /// Whether the blend's result depends on the background's colour in a way that alpha cannot carry. Such a draw
    /// cannot be made apart from the background and laid over it afterwards.
    pub fn filters_background(self) -> bool {
        matches!(self, Self::Multiply | Self::Mod2x | Self::Subtract | Self::Minus | Self::Distort)
    }

    /// Whether a draw with this blend writes depth unless it says otherwise.
    pub fn writes_depth(self) -> bool {
        matches!(self, Self::Opaque | Self::AlphaKey)
    }
}

impl From<material::Blend> for Blend {
    fn from(blend: material::Blend) -> Self {
        match blend {
            material::Blend::Unspecified | material::Blend::Alpha => Self::Alpha,
            material::Blend::Add => Self::Add,
            material::Blend::Opaque => Self::Opaque,
            material::Blend::AlphaKey => Self::AlphaKey,
            material::Blend::Multiply => Self::Multiply,
            material::Blend::Mod2x => Self::Mod2x,
            material::Blend::Subtract => Self::Subtract,
            material::Blend::Minus => Self::Minus,
            material::Blend::Distort => Self::Distort,
        }
    }
}

/// The blend mode of a mesh's or a decal's material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialMode {
    /// The material covers what is behind it.
    Opaque,
    /// The material is opaque, but for the parts that its alpha cuts out.
    AlphaTested,
    /// The material is translucent.
    Blended,
    /// The material multiplies, and so darkens, what is behind it.
    Modulate,
    /// The material darkens or brightens what is behind it, about mid-grey.
    DoubleModulate,
    /// The material darkens what is behind it by its own brightness.
    Subtractive,
}

/// The properties of a material that decide its [`Blend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialBlend {
    /// The material's own blend mode.
    pub mode: MaterialMode,
    /// Whether the material adds light, whatever its mode. It has no default, since glow art on black shows as a black
    /// tile without it.
    pub additive: bool,
    /// Whether the material is a decal on the ground, which keeps its soft edge instead of being cut out.
    pub ground_decal: bool,
}

impl From<MaterialBlend> for Blend {
    fn from(material: MaterialBlend) -> Self {
        if material.additive {
            return Self::Add;
        }
        match material.mode {
            MaterialMode::Opaque => Self::Opaque,
            MaterialMode::AlphaTested if material.ground_decal => Self::Alpha,
            MaterialMode::AlphaTested => Self::AlphaKey,
            MaterialMode::Blended => Self::Alpha,
            MaterialMode::Modulate => Self::Multiply,
            MaterialMode::DoubleModulate => Self::Mod2x,
            MaterialMode::Subtractive => Self::Subtract,
        }
    }
}

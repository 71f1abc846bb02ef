//! How a fragment combines with what is behind it.

use emberline_proto::v1::material;

/// With `(c, α)` the texel times the vertex colour, and `dst` what is behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// `dst + c·α`
    Add,
    /// `mix(dst, c, α)`
    #[default]
    Alpha,
    /// `c`
    Opaque,
    /// `c`, where `α` is at least [`Blend::ALPHA_KEY_CUTOFF`]
    AlphaKey,
    /// `dst·mix(1, c, α)`
    Multiply,
    /// `2·c·dst`
    Mod2x,
    /// `dst·(1 − c·α)`
    Subtract,
    /// `max(dst − c·α, 0)`
    Minus,
    /// `mix(dst, dst′, α)`, where `dst′` is what lies behind a point that the texel's red and green shift to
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

    /// [`Blend::AlphaKey`] discards alpha below this; equality survives.
    pub const ALPHA_KEY_CUTOFF: f32 = 224.0 / 255.0;

    /// Whether its result depends on the background's colour in a way that alpha cannot carry, so that it cannot be drawn
    /// apart from the background and laid over it afterwards.
    pub fn filters_background(self) -> bool {
        matches!(self, Self::Multiply | Self::Mod2x | Self::Subtract | Self::Minus | Self::Distort)
    }

    /// Whether a draw writes depth unless it says otherwise.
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

/// The blend mode of a mesh or decal material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialMode {
    /// Covers what is behind.
    Opaque,
    /// Opaque with a cut-out.
    AlphaTested,
    /// Translucent.
    Blended,
    /// Darkens.
    Modulate,
    /// Darkens or brightens about mid-grey.
    DoubleModulate,
    /// Darkens by its own brightness.
    Subtractive,
}

/// What decides a material's [`Blend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialBlend {
    /// The material's own mode.
    pub mode: MaterialMode,
    /// Wins over the mode. It has no default, since glow art on black shows as a black tile without it.
    pub additive: bool,
    /// A decal on the ground keeps its soft edge instead of a cut-out.
    pub ground_decal: bool,
}

impl From<MaterialBlend> for Blend {
    fn from(material: MaterialBlend) -> Self {
        match material.mode {
            _ if material.additive => Self::Add,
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

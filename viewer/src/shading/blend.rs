//! The fixed-function state of each blend, and the form in which it wants its fragments.

use emberline_lane::Blend;

/// Interpolation and filtering round a little, and alpha that equals the cut-off must survive.
const CUTOFF_SLACK: f32 = 0.25 / 255.0;

// These say how a blend filters its background. The shaders have the first three.
const MULTIPLIES: f32 = 1.0;
const DOUBLES: f32 = 2.0;
const SUBTRACTS: f32 = 3.0;
const LESSENS: f32 = 4.0;
const BENDS: f32 = 5.0;

/// What multiplies one side of a blend. Each has the value of OpenGL's constant for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum BlendFactor {
    /// `GL_ZERO`
    Zero = 0,
    /// `GL_ONE`
    One = 1,
    /// `GL_SRC_COLOR`
    Source = 0x0300,
    /// `GL_ONE_MINUS_SRC_COLOR`
    OneMinusSource = 0x0301,
    /// `GL_SRC_ALPHA`
    SourceAlpha = 0x0302,
    /// `GL_ONE_MINUS_SRC_ALPHA`
    OneMinusSourceAlpha = 0x0303,
    /// `GL_DST_COLOR`
    Destination = 0x0306,
}

/// How the two sides of a blend are combined. Each has the value of OpenGL's constant for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum BlendOperation {
    /// `GL_FUNC_ADD`
    Add = 0x8006,
    /// `GL_FUNC_REVERSE_SUBTRACT`, which takes the source from the destination.
    ReverseSubtract = 0x800b,
}

/// How a blend treats colour, or how it treats alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendComponent {
    /// What multiplies the fragment.
    pub source: BlendFactor,
    /// What multiplies that which is in the target.
    pub destination: BlendFactor,
    /// How the two products are combined.
    pub operation: BlendOperation,
}

/// How a shader's fragments combine with the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendState {
    /// The blend of red, green and blue.
    pub color: BlendComponent,
    /// The blend of alpha.
    pub alpha: BlendComponent,
}

impl BlendState {
    /// How a blend combines its [`FragmentOutput`] with the target. `None` replaces what is there.
    pub(crate) fn of(blend: Blend) -> Option<Self> {
        use BlendFactor::{Destination, One, OneMinusSource, OneMinusSourceAlpha, Source, SourceAlpha, Zero};
        let sum = |source, destination| BlendComponent { source, destination, operation: BlendOperation::Add };
        let over = sum(One, OneMinusSourceAlpha);
        let keep = sum(Zero, One);
        let subtract = BlendComponent { operation: BlendOperation::ReverseSubtract, ..sum(One, One) };
        Some(match blend {
            Blend::Opaque | Blend::AlphaKey => return None,
            // An additive fragment's alpha is 0, so laying it over the target hides nothing.
            Blend::Add => Self { color: over, alpha: over },
            Blend::Alpha => Self { color: sum(SourceAlpha, OneMinusSourceAlpha), alpha: over },
            Blend::Distort => Self { color: sum(SourceAlpha, OneMinusSourceAlpha), alpha: keep },
            Blend::Multiply => Self { color: sum(Destination, OneMinusSourceAlpha), alpha: over },
            Blend::Mod2x => Self { color: sum(Destination, Source), alpha: keep },
            Blend::Subtract => Self { color: sum(Zero, OneMinusSource), alpha: keep },
            Blend::Minus => Self { color: subtract, alpha: keep },
        })
    }
}

/// The form in which a blend wants its fragments.
pub(crate) struct FragmentOutput {
    /// Whether colour is multiplied by alpha.
    pub(crate) is_premultiplied: bool,
    /// The alpha that is written in place of the fragment's own, if there is one.
    pub(crate) fixed_alpha: Option<f32>,
    /// A fragment with less alpha than this is discarded.
    pub(crate) alpha_cutoff: f32,
    /// How the blend filters its background, or 0 if it does not.
    pub(crate) filtering: f32,
}

impl FragmentOutput {
    pub(crate) fn of(blend: Blend) -> Self {
        let fixed_alpha = match blend {
            Blend::Add | Blend::Minus => Some(0.0),
            Blend::Opaque | Blend::AlphaKey | Blend::Mod2x => Some(1.0),
            Blend::Alpha | Blend::Distort | Blend::Multiply | Blend::Subtract => None,
        };
        let filtering = match blend {
            Blend::Multiply => MULTIPLIES,
            Blend::Mod2x => DOUBLES,
            Blend::Subtract => SUBTRACTS,
            Blend::Minus => LESSENS,
            Blend::Distort => BENDS,
            Blend::Add | Blend::Alpha | Blend::Opaque | Blend::AlphaKey => 0.0,
        };
        Self {
            filtering,
            is_premultiplied: matches!(blend, Blend::Add | Blend::Minus | Blend::Multiply | Blend::Subtract),
            fixed_alpha,
            // Only alpha keying discards, so every other blend gets a cut-off that no alpha is below.
            alpha_cutoff: if blend == Blend::AlphaKey { Blend::ALPHA_KEY_CUTOFF - CUTOFF_SLACK } else { f32::MIN },
        }
    }
}

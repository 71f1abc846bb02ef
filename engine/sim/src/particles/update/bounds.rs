//! What is known of a node's transforms before any particle is born.

use emberline_codec::Interval;

/// What holds for the transform of every particle of a node, at every age. The encoder chooses its forms and steps by
/// this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TransformBounds {
    /// Whether its position can change after the birth.
    pub(crate) moves: bool,
    /// Whether its rotation can change after the birth.
    pub(crate) rotates: bool,
    /// Whether its scale can change after the birth.
    pub(crate) rescales: bool,
    /// Whether its colour can change after the birth.
    pub(crate) recolors: bool,
    /// Whether its rotation can be other than none.
    pub(crate) is_turned: bool,
    /// Whether its axes can be other than at right angles.
    pub(crate) is_sheared: bool,
    /// Whether its scale is the same along all three axes.
    pub(crate) is_uniform: bool,
    /// The ranges that hold its scale along each axis.
    pub(crate) scale: [Interval; 3],
    /// The most that its axes lengthen any vector by.
    pub(crate) stretch: f32,
    /// The ranges that hold its red, green, blue and alpha.
    pub(crate) color: [Interval; 4],
}

impl TransformBounds {
    /// The bounds of the identity.
    pub(crate) const STILL: Self = Self {
        moves: false,
        rotates: false,
        rescales: false,
        recolors: false,
        is_turned: false,
        is_sheared: false,
        is_uniform: true,
        scale: [Interval::ONE; 3],
        stretch: 1.0,
        color: [Interval::ONE; 4],
    };

    /// Whether a scale can be negative.
    pub(crate) fn mirrors(&self) -> bool {
        self.scale.iter().any(|axis| axis.low < 0.0)
    }

    /// Whether its axes can change after the birth.
    pub(crate) fn axes_change(&self) -> bool {
        self.rotates || self.rescales
    }

    /// Returns the bounds of a transform that has the `own` rotation, scale and colour within this one.
    pub(crate) fn compose(&self, own: &Self) -> Self {
        let mut whole = Self {
            moves: self.moves || own.moves,
            rotates: self.rotates || own.rotates,
            rescales: self.rescales || own.rescales,
            recolors: self.recolors || own.recolors,
            is_turned: self.is_turned || own.is_turned,
            is_sheared: self.is_sheared || (own.is_turned && !self.is_uniform),
            is_uniform: self.is_uniform && own.is_uniform,
            scale: [0, 1, 2].map(|axis| self.scale[axis] * own.scale[axis]),
            stretch: self.stretch * own.stretch,
            color: [0, 1, 2, 3].map(|part| self.color[part] * own.color[part]),
        };
        if whole.is_sheared {
            // Sheared axes are no rotation times a scale, so a change of either changes both.
            whole.rotates = whole.axes_change();
            whole.rescales = whole.rotates;
            whole.is_uniform = false;
            whole.scale = own.scale.map(|axis| [0.0, self.stretch * axis.magnitude()].into());
        } else {
            whole.stretch = longest(whole.scale);
        }
        whole
    }
}

/// Returns the furthest that any of three scales is from 0.
pub(super) fn longest(scale: [Interval; 3]) -> f32 {
    scale.map(Interval::magnitude).into_iter().fold(0.0, f32::max)
}

//! The point that a painter is given, and the simple shapes that painters are made of.

/// A colour has gamma-encoded red, green and blue, and alpha. Each is clamped to 0 to 1 when it is stored.
pub(super) type Rgba = [f32; 4];

/// A point of one cell of a texture.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// The place from the cell's left edge, at −1, to its right, at 1.
    pub(super) x: f32,
    /// The place from the cell's bottom edge, at −1, to its top, at 1.
    pub(super) y: f32,
    /// The cell's number, counted row by row from the top left.
    pub(super) cell: u32,
}

impl Texel {
    /// Returns the distance from the cell's centre.
    pub(super) fn radius(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// Returns the distance from the centre, kept far enough from zero to divide by.
    pub(super) fn nonzero_radius(self) -> f32 {
        const RADIUS_MIN: f32 = 0.01;
        self.radius().max(RADIUS_MIN)
    }

    /// Returns the distance from the centre along the further axis, which is 1 all round the cell's edge.
    pub(super) fn square_radius(self) -> f32 {
        self.x.abs().max(self.y.abs())
    }
}

pub(super) fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

/// Returns the value that is `share` of the way from one number to another.
pub(super) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Eases from 0 where `value` is `zero_at` to 1 where it is `one_at`, which may be the lower of the two.
pub(super) fn smoothstep(zero_at: f32, one_at: f32, value: f32) -> f32 {
    let share = saturate((value - zero_at) / (one_at - zero_at));
    share * share * (3.0 - 2.0 * share)
}

/// Returns a Gaussian that is 1 at a distance of zero, and about a third at `width`.
pub(super) fn bell(distance: f32, width: f32) -> f32 {
    libm::expf(-(distance * distance) / (width * width))
}

pub(super) fn white(alpha: f32) -> Rgba {
    [1.0, 1.0, 1.0, alpha]
}

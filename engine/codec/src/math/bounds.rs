//! A box aligned with the world's axes.

use glam::DVec3;
use rstar::AABB;

/// A box aligned with the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The middle.
    pub centre: DVec3,
    /// Half the size on each axis.
    pub half_size: DVec3,
}

impl Bounds {
    /// The box from its least corner to its greatest.
    pub fn between(low: DVec3, high: DVec3) -> Self {
        Self { centre: low.midpoint(high), half_size: (high - low) / 2.0 }
    }

    /// A box of no size.
    pub fn point(centre: DVec3) -> Self {
        Self { centre, half_size: DVec3::ZERO }
    }

    /// The least corner.
    pub fn low(&self) -> DVec3 {
        self.centre - self.half_size
    }

    /// The greatest corner.
    pub fn high(&self) -> DVec3 {
        self.centre + self.half_size
    }

    /// This much larger on every side.
    #[must_use]
    pub fn grown(self, metres: f64) -> Self {
        Self { half_size: self.half_size + metres, ..self }
    }

    /// Whether the two share a point.
    pub fn touches(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs().cmple(self.half_size + other.half_size).all()
    }

    /// The same box, as an R-tree takes it.
    pub fn envelope(&self) -> AABB<[f64; 3]> {
        AABB::from_corners(self.low().into(), self.high().into())
    }
}

//! Axis-aligned bounding boxes in the world.

use glam::DVec3;
use rstar::AABB;

/// A box aligned with the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The middle of the box, in the world.
    pub centre: DVec3,
    /// Half of the box's size on each axis, in metres.
    pub half_size: DVec3,
}

impl Bounds {
    /// The box that reaches from its least corner, `low`, to its greatest, `high`.
    pub fn between(low: DVec3, high: DVec3) -> Self {
        Self { centre: low.midpoint(high), half_size: (high - low) / 2.0 }
    }

    /// The box of no size at `centre`.
    pub fn point(centre: DVec3) -> Self {
        Self { centre, half_size: DVec3::ZERO }
    }

    /// The corner of the box that is least on every axis.
    pub fn low(&self) -> DVec3 {
        self.centre - self.half_size
    }

    /// The corner of the box that is greatest on every axis.
    pub fn high(&self) -> DVec3 {
        self.centre + self.half_size
    }

    /// The box with a margin of `metres` added on every side.
    #[must_use]
    pub fn grown(self, metres: f64) -> Self {
        Self { half_size: self.half_size + metres, ..self }
    }

    /// Whether the two boxes share a point.
    pub fn touches(&self, other: &Self) -> bool {
        let distance = (self.centre - other.centre).abs();
        distance.cmple(self.half_size + other.half_size).all()
    }

    /// Whether the two boxes share a point as they are seen from above.
    pub fn touches_from_above(&self, other: &Self) -> bool {
        self.touches(&Self { centre: other.centre.with_y(self.centre.y), ..*other })
    }

    /// Whether all of `inner` lies within this box.
    pub(crate) fn contains(&self, inner: &Self) -> bool {
        let distance = (self.centre - inner.centre).abs();
        (distance + inner.half_size).cmple(self.half_size).all()
    }

    /// The box in the form that an R-tree takes.
    pub fn envelope(&self) -> AABB<[f64; 3]> {
        AABB::from_corners(self.low().into(), self.high().into())
    }
}

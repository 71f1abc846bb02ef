//! What a particle's step meets.

use glam::DVec3;

/// A step that starts further than this under a surface is under a roof, and not sunk into the ground.
pub(super) const SUNK_METRES_MAX: f64 = 0.25;

/// A particle stays this far from a face that stops it on both sides, so that rounding cannot put it through.
pub(super) const CLEARANCE_METRES: f64 = 0.001;

/// Where a step has ended inside a solid, or beyond its surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The point on the surface that the step ends at instead.
    pub(crate) point: DVec3,
    /// A unit vector out of the solid.
    pub(crate) normal: DVec3,
}

impl Contact {
    /// Ends a step that has crossed a face `clearance` before that, as far along it as the step would have gone.
    pub(super) fn sliding(from: DVec3, to: DVec3, fraction: f64, normal: DVec3, clearance: f64) -> Self {
        let depth = (from - to).dot(normal) * (1.0 - fraction);
        Self { point: to + normal * (depth + clearance), normal }
    }

    /// Returns how far a point is under the surface.
    pub(crate) fn depth_of(&self, point: DVec3) -> f64 {
        (self.point - point).dot(self.normal)
    }
}

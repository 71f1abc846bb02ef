//! What a particle's step meets.

use glam::DVec3;

/// A step that starts further than this under a surface is under a roof, and not sunk into the ground.
pub(super) const SUNK_METRES_MAX: f64 = 0.25;

/// Where a step has ended inside a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The point on the surface that the step ends at instead.
    pub(crate) point: DVec3,
    /// A unit vector out of the solid.
    pub(crate) normal: DVec3,
}

impl Contact {
    /// Returns how far a point is under the surface.
    pub(super) fn depth_of(&self, point: DVec3) -> f64 {
        (self.point - point).dot(self.normal)
    }
}

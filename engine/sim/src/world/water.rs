//! A level rectangle of water, and the grid of cells that its shore is cut to.

use emberline_codec::Bounds;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

/// The side of a cell, unless the water is so large that it would have too many.
const CELL_METRES: f64 = 0.5;
const SIDE_CELLS_MAX: f64 = 96.0;

/// A rectangle of water that a game has put in the world.
#[derive(Debug)]
pub(crate) struct Water {
    /// The water's surface, as a box of no height.
    pub(crate) bounds: Bounds,
    pub(crate) color: Vec3,
    /// Whether viewers are not sent the water. Foam still forms on it.
    pub(crate) is_hidden: bool,
}

impl Water {
    /// Returns the height of the water's surface.
    pub(crate) fn surface(&self) -> f64 {
        self.bounds.centre.y
    }

    /// Returns how many cells the water has along X and Z.
    pub(crate) fn cell_counts(&self) -> UVec2 {
        let wanted = (self.size() / CELL_METRES).ceil();
        wanted.clamp(DVec2::ONE, DVec2::splat(SIDE_CELLS_MAX)).as_uvec2()
    }

    /// Returns the least corner of a cell, which may be one past the last.
    pub(crate) fn corner(&self, cell: UVec2) -> DVec3 {
        // This goes from −1 at one edge to 1 at the other.
        let across = cell.as_dvec2() / self.cell_counts().as_dvec2() * 2.0 - 1.0;
        self.bounds.centre + self.bounds.half_size * DVec3::new(across.x, 0.0, across.y)
    }

    /// Returns the cell nearest to a point.
    pub(crate) fn cell_at(&self, point: DVec3) -> UVec2 {
        let counts = self.cell_counts();
        let fraction = (point - self.bounds.low()).xz() / self.size();
        // The conversion takes what is negative to 0.
        (fraction * counts.as_dvec2()).as_uvec2().min(counts - 1)
    }

    fn size(&self) -> DVec2 {
        2.0 * self.bounds.half_size.xz()
    }
}

//! A level rectangle of water.

use emberline_codec::Bounds;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::Scenery;

const CELL_METRES_MIN: f64 = 0.5;
const SIDE_CELLS_MAX: f64 = 96.0;
/// The depth where there is no ground, and the most that is told apart.
const DEPTH_METRES_MAX: f64 = 16.0;

#[derive(Debug)]
pub(crate) struct Water {
    /// Of no height.
    pub(crate) bounds: Bounds,
    pub(crate) color: Vec3,
    pub(crate) hidden: bool,
}

impl Water {
    pub(crate) fn surface(&self) -> f64 {
        self.bounds.centre.y
    }

    /// How many cells it has along X and Z.
    pub(crate) fn cells(&self) -> UVec2 {
        (2.0 * self.bounds.half_size.xz() / CELL_METRES_MIN)
            .ceil()
            .clamp(DVec2::ONE, DVec2::splat(SIDE_CELLS_MAX))
            .as_uvec2()
    }

    /// The least corner of a cell, which may be one past the last.
    pub(crate) fn corner(&self, cell: UVec2) -> DVec3 {
        let along = cell.as_dvec2() / self.cells().as_dvec2() * 2.0 - 1.0;
        self.bounds.centre + self.bounds.half_size * DVec3::new(along.x, 0.0, along.y)
    }

    /// The cell nearest to a point.
    pub(crate) fn cell_at(&self, point: DVec3) -> UVec2 {
        let along = (point - self.bounds.low()).xz() / (2.0 * self.bounds.half_size.xz());
        (along * self.cells().as_dvec2()).as_uvec2().min(self.cells() - 1)
    }

    /// The depth at a point; negative on a bank. Terrain under the surface wins over terrain above it, which may be a
    /// bridge, and any terrain over the level ground.
    pub(crate) fn depth(&self, scenery: &Scenery, point: DVec3) -> f64 {
        let depths = || scenery.terrain_heights(point.x, point.z).map(|height| self.surface() - height);
        let bed = depths().filter(|&depth| depth > 0.0).reduce(f64::min).or_else(|| depths().reduce(f64::max));
        let level = scenery.level_at(point.x, point.z).map(|level| self.surface() - level.height);
        bed.or(level).map_or(DEPTH_METRES_MAX, |depth| depth.clamp(-DEPTH_METRES_MAX, DEPTH_METRES_MAX))
    }

    /// Whether any corner of a cell is under water.
    pub(crate) fn is_wet(&self, scenery: &Scenery, cell: UVec2) -> bool {
        [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y]
            .iter()
            .any(|&corner| self.depth(scenery, self.corner(cell + corner)) > 0.0)
    }
}

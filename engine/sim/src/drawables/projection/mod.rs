//! Clips the ground to a box, so that a decal drapes over it exactly.
//!
//! # How it works
//! Each piece of ground near the box is cut by the box's six sides in turn, and what is left is pushed as a fan of
//! triangles. Seen from above:
//!
//! ```text
//!    ┌───────┐             ┌───────┐
//!    │    ╱╲ │             │    ╱╲ │      a row is x, y, z and alpha;
//!    │  ╱    ╲      ─▶     │  ╱    │      the viewer works out texture coordinates from the `Projector`
//!    │╱______│_╲           │╱______│
//!    └───────┘             └───────┘
//! ```

mod clip;
mod level_remains;

use emberline_codec::{Bounds, Projector};
use emberline_proto::limits;
use emberline_proto::v1::{self, vertices::Form};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use self::clip::clip_polygon;
use self::level_remains::level_remains;
use super::retained::RowStaging;
use crate::world::{LevelGround, Scenery, Terrain};

/// The rows of anything projected. The step is fine enough that the raster bias covers its rounding from a low eye.
pub(super) const PROJECTED_ROWS: v1::Vertices = v1::Vertices {
    form: Form::Projected as i32,
    step: 1.0 / (1 << 14) as f64,
    uv_step: 0.0,
    face_camera: false,
    rise: 0.0,
    half_width: 0.0,
    scroll_period: 0.0,
};

/// The most corners that a polygon is clipped with. A quad gains at most one from each of six sides, and the rest is
/// room for what rounding makes of a sliver.
const CORNERS_MAX: usize = 12;

/// Whether more projected rows have been pushed than a source may hold, so that their commit will be dropped.
pub(super) fn is_over_row_limit(rows: &RowStaging) -> bool {
    const COLUMNS: usize = 4;
    rows.value_count() > COLUMNS * limits::SOURCE_ROWS_MAX
}

/// Returns a rotation's −Z as seen from above, as a unit vector of (x, z).
pub(super) fn heading(rotation: DQuat) -> DVec2 {
    let forward = (rotation * DVec3::NEG_Z).xz();
    // What looks straight up or down takes its heading from its right-hand side.
    forward.try_normalize().unwrap_or_else(|| -(rotation * DVec3::X).xz().perp().normalize_or(DVec2::Y))
}

/// Makes a level vector of one of (x, z).
pub(super) fn level_vector(vector: DVec2) -> DVec3 {
    DVec3::new(vector.x, 0.0, vector.y)
}

/// The ground that a projection lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Receivers {
    AllGround,
    /// Only the ground that takes footprints.
    SoftGround,
}

/// A box that is rotated only about +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProjectionBox {
    pub(super) centre: DVec3,
    /// The unit vector of (x, z) towards the texture's top.
    pub(super) ahead: DVec2,
    /// Half its width across `ahead`, and half its length along it.
    pub(super) half_size: DVec2,
    /// The height of its bottom from the centre, which is negative.
    pub(super) bottom: f64,
    /// The height of its top from the centre.
    pub(super) top: f64,
}

/// One of a box's six sides.
#[derive(Clone, Copy)]
struct Side {
    outward: DVec3,
    /// How far the side is from the box's centre.
    distance: f64,
}

impl ProjectionBox {
    /// Returns the box about this one in the world's axes.
    pub(super) fn bounds(&self) -> Bounds {
        let right = level_vector(self.ahead.perp());
        let ahead = level_vector(self.ahead);
        let extent = right.abs() * self.half_size.x + ahead.abs() * self.half_size.y;
        Bounds::between(self.centre - extent + DVec3::Y * self.bottom, self.centre + extent + DVec3::Y * self.top)
    }

    /// Returns what lays a texture of this half-size in the box's middle. A negative width mirrors the texture.
    pub(super) fn projector(&self, half_size: DVec2) -> Projector {
        let u = self.ahead.perp() / (2.0 * half_size.x);
        let v = -self.ahead / (2.0 * half_size.y);
        Projector { centre: self.centre.xz(), u, v, growth: 0.0 }
    }

    fn sides(&self) -> [Side; 6] {
        let right = level_vector(self.ahead.perp());
        let ahead = level_vector(self.ahead);
        [
            Side { outward: right, distance: self.half_size.x },
            Side { outward: -right, distance: self.half_size.x },
            Side { outward: ahead, distance: self.half_size.y },
            Side { outward: -ahead, distance: self.half_size.y },
            Side { outward: DVec3::Y, distance: self.top },
            Side { outward: DVec3::NEG_Y, distance: -self.bottom },
        ]
    }

    fn contains_all(&self, points: &[DVec3]) -> bool {
        let are_within =
            |side: &Side| points.iter().all(|&point| side.outward.dot(point - self.centre) <= side.distance);
        self.sides().iter().all(are_within)
    }

    /// Pushes the part of a triangle or a convex quad that is inside the box.
    ///
    /// `alpha` gives a row's alpha from its height over the box's centre.
    pub(super) fn push_clipped(&self, corners: &[DVec3], alpha: &impl Fn(f64) -> f64, rows: &mut RowStaging) {
        let mut polygon = Polygon::default();
        for &corner in corners {
            polygon.push(corner);
        }
        for side in self.sides() {
            polygon = polygon.clipped(|point| side.outward.dot(point - self.centre) - side.distance);
        }
        for last in 2..polygon.count {
            for corner in [polygon.corners[0], polygon.corners[last - 1], polygon.corners[last]] {
                let alpha = alpha(corner.y - self.centre.y).clamp(0.0, 1.0);
                rows.push([corner.x, corner.y, corner.z, alpha]);
            }
        }
    }

    /// Pushes the ground that is inside the box.
    pub(super) fn push_ground(
        &self,
        scenery: &Scenery,
        receivers: Receivers,
        alpha: impl Fn(f64) -> f64,
        rows: &mut RowStaging,
    ) {
        let bounds = self.bounds();
        let receives = |is_soft: bool| is_soft || receivers == Receivers::AllGround;
        if let Some(ground) = scenery.level_ground
            && receives(ground.is_soft)
            && (bounds.low().y..=bounds.high().y).contains(&ground.height)
        {
            self.push_level_ground(scenery, ground, &alpha, rows);
        }
        for terrain in scenery.terrains(&bounds) {
            if receives(terrain.is_soft) {
                self.push_terrain(terrain, &alpha, rows);
            }
        }
    }

    fn push_level_ground(
        &self,
        scenery: &Scenery,
        ground: LevelGround,
        alpha: &impl Fn(f64) -> f64,
        rows: &mut RowStaging,
    ) {
        for piece in level_remains(scenery, ground, self.bounds()) {
            if piece.len() <= 4 {
                self.push_clipped(&piece, alpha, rows);
                continue;
            }
            // Clipping has room for few corners, so a piece with more goes as triangles.
            for edge in piece[1..].windows(2) {
                self.push_clipped(&[piece[0], edge[0], edge[1]], alpha, rows);
            }
        }
    }

    fn push_terrain(&self, terrain: &Terrain, alpha: &impl Fn(f64) -> f64, rows: &mut RowStaging) {
        let mut triangles: Vec<_> = terrain.triangles_near(&self.bounds()).collect();
        // Whole triangles go first, since they stay the same rows while the box moves.
        triangles.sort_by_cached_key(|&triangle| (!self.contains_all(&terrain.corners(triangle)), triangle));
        for triangle in triangles {
            if is_over_row_limit(rows) {
                return;
            }
            self.push_clipped(&terrain.corners(triangle), alpha, rows);
        }
    }
}

/// A convex polygon that needs no allocation.
#[derive(Default)]
struct Polygon {
    /// A cut makes at most two corners of each one.
    corners: [DVec3; 2 * CORNERS_MAX],
    count: usize,
}

impl Polygon {
    fn push(&mut self, corner: DVec3) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    /// Returns the part where `distance_outside` is not positive.
    fn clipped(&self, distance_outside: impl Fn(DVec3) -> f64) -> Self {
        let corners = &self.corners[..self.count.min(CORNERS_MAX)];
        let mut kept = Self::default();
        clip_polygon(corners, distance_outside, |corner| kept.push(corner));
        kept
    }
}

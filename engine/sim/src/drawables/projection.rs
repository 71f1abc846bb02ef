//! Cuts the triangles of marks, which are footprints and foam, from what they lie on.
//!
//! A mark never moves, and keeps the ground that it was made on. So it travels as its few triangles, once, where a
//! decal travels as its box.

use emberline_codec::ProjectionBox;
use emberline_proto::limits;
use emberline_proto::v1::{self, vertices::Form};
use glam::DVec3;

use super::retained::RowStaging;
use crate::world::Scenery;

/// The rows of a mark. The step is fine enough that the raster bias covers its rounding from a low eye.
pub(super) const PROJECTED_ROWS: v1::Vertices = v1::Vertices {
    form: Form::Projected as i32,
    step: 1.0 / (1 << 14) as f64,
    uv_step: 0.0,
    face_camera: false,
    rise: 0.0,
    half_width: 0.0,
    scroll_period: 0.0,
};

/// Whether more projected rows have been pushed than a source may hold, so that their commit will be dropped.
fn is_over_row_limit(rows: &RowStaging) -> bool {
    const COLUMNS: usize = 4;
    rows.value_count() > COLUMNS * limits::SOURCE_ROWS_MAX
}

/// Pushes the part of a convex polygon that is inside a box, with an alpha of 1.
pub(super) fn push_clipped(projection: &ProjectionBox, corners: &[DVec3], rows: &mut RowStaging) {
    projection.clip(corners, |corner| rows.push([corner.x, corner.y, corner.z, 1.0]));
}

/// Pushes the ground inside a box that takes footprints.
pub(super) fn push_soft_ground(projection: &ProjectionBox, scenery: &Scenery, rows: &mut RowStaging) {
    let bounds = projection.bounds();
    // Only level ground that the game has set can be soft, and that has no openings.
    if let Some(ground) = scenery.level_ground.filter(|ground| ground.is_soft) {
        let low = bounds.low().with_y(ground.height);
        let high = bounds.high().with_y(ground.height);
        push_clipped(projection, &[low, low.with_x(high.x), high, low.with_z(high.z)], rows);
    }
    for terrain in scenery.terrains(&bounds).into_iter().filter(|terrain| terrain.is_soft) {
        // The index gives them in no order, and the rows must be the same on every machine.
        let mut triangles: Vec<_> = terrain.triangles_near(&bounds).collect();
        triangles.sort_unstable();
        for triangle in triangles {
            if is_over_row_limit(rows) {
                return;
            }
            push_clipped(projection, &terrain.corners(triangle), rows);
        }
    }
}

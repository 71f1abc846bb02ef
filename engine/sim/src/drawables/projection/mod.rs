//! Clips receiving triangles to a yawed box, so that a decal drapes exactly.

use emberline_codec::{Bounds, Projector};
use emberline_proto::limits;
use emberline_proto::v1::{self, vertices::Form};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::Canvas;
use super::level_remains::level_remains;
use crate::world::{Level, Scenery};

/// The rows of anything projected. The step is fine enough that the raster bias covers its rounding from a low eye.
pub(super) const PROJECTED: v1::Vertices = v1::Vertices {
    form: Form::Projected as i32,
    step: 1.0 / (1 << 14) as f64,
    uv_step: 0.0,
    face_camera: false,
    rise: 0.0,
    half_width: 0.0,
    scroll_period: 0.0,
};

/// A rotation's −Z as seen from above: a unit vector of (x, z).
pub(super) fn heading(rotation: DQuat) -> DVec2 {
    let by_right = || -(rotation * DVec3::X).xz().perp().normalize_or(DVec2::Y);
    (rotation * DVec3::NEG_Z).xz().try_normalize().unwrap_or_else(by_right)
}

/// A box that is turned only about +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Patch {
    pub(super) centre: DVec3,
    /// Towards the texture's top.
    pub(super) ahead: DVec2,
    /// Across, and along.
    pub(super) half_size: DVec2,
    /// Its bottom and top, from the centre.
    pub(super) heights: [f64; 2],
}

impl Patch {
    /// Level unit vectors towards the texture's right and top.
    fn axes(&self) -> [DVec3; 2] {
        [self.ahead.perp(), self.ahead].map(|axis| DVec3::new(axis.x, 0.0, axis.y))
    }

    pub(super) fn bounds(&self) -> Bounds {
        let [right, ahead] = self.axes();
        let level = right.abs() * self.half_size.x + ahead.abs() * self.half_size.y;
        Bounds::between(
            self.centre - level + DVec3::Y * self.heights[0],
            self.centre + level + DVec3::Y * self.heights[1],
        )
    }

    /// Lays a texture of this half-size on it. A negative width mirrors the texture.
    pub(super) fn projector(&self, half_size: DVec2) -> Projector {
        let u = self.ahead.perp() / (2.0 * half_size.x);
        let v = -self.ahead / (2.0 * half_size.y);
        Projector { centre: self.centre.xz(), u, v, growth: 0.0 }
    }

    /// Each side as its outward normal and its distance from the centre.
    fn sides(&self) -> [(DVec3, f64); 6] {
        let [right, ahead] = self.axes();
        let DVec2 { x, y } = self.half_size;
        let [bottom, top] = self.heights;
        [(right, x), (-right, x), (ahead, y), (-ahead, y), (DVec3::Y, top), (DVec3::NEG_Y, -bottom)]
    }

    fn holds(&self, polygon: &[DVec3]) -> bool {
        self.sides()
            .iter()
            .all(|(normal, reach)| polygon.iter().all(|&point| normal.dot(point - self.centre) <= *reach))
    }

    /// Pushes the part of a convex polygon that is inside, as a fan. `alpha` is of the height from the centre.
    pub(super) fn push_clipped(&self, polygon: &[DVec3], alpha: &impl Fn(f64) -> f64, canvas: &mut Canvas) {
        // Each side adds a corner at most, and the rest is room for what rounding makes of a sliver.
        let mut corners = [DVec3::ZERO; 24];
        let mut count = polygon.len();
        corners[..count].copy_from_slice(polygon);
        for (normal, reach) in self.sides() {
            let before = corners;
            let total = std::mem::take(&mut count).min(12);
            for at in 0..total {
                let from = before[at];
                let to = before[(at + 1) % total];
                let [out_from, out_to] = [from, to].map(|point| normal.dot(point - self.centre) - reach);
                let crossing = (out_from * out_to < 0.0).then(|| from + (to - from) * (out_from / (out_from - out_to)));
                for corner in (out_from <= 0.0).then_some(from).into_iter().chain(crossing) {
                    corners[count] = corner;
                    count += 1;
                }
            }
        }
        for at in 2..count {
            for DVec3 { x, y, z } in [corners[0], corners[at - 1], corners[at]] {
                canvas.push([x, y, z, alpha(y - self.centre.y).clamp(0.0, 1.0)]);
            }
        }
    }

    /// Pushes the ground inside it, or with `only_soft` what of that takes footprints.
    pub(super) fn push_ground(
        &self,
        scenery: &Scenery,
        only_soft: bool,
        alpha: impl Fn(f64) -> f64,
        canvas: &mut Canvas,
    ) {
        let bounds = self.bounds();
        let is_reached = |level: &Level| (bounds.low().y..=bounds.high().y).contains(&level.height);
        if let Some(level) = scenery.level.filter(|level| level.soft || !only_soft).filter(is_reached) {
            for piece in level_remains(scenery, level, bounds) {
                // Clipping has room for few corners, so a piece with more goes as triangles.
                if piece.len() <= 4 {
                    self.push_clipped(&piece, &alpha, canvas);
                    continue;
                }
                for edge in piece[1..].windows(2) {
                    self.push_clipped(&[piece[0], edge[0], edge[1]], &alpha, canvas);
                }
            }
        }
        for terrain in scenery.terrains(&bounds).into_iter().filter(|terrain| terrain.soft || !only_soft) {
            // Whole triangles go first, since they stay the same rows while the box moves.
            let mut near: Vec<_> = terrain.near(&bounds).map(|at| (!self.holds(&terrain.corners(at)), at)).collect();
            near.sort_unstable();
            for (_, at) in near {
                // Past the limit the commit is dropped, so more would be wasted.
                if canvas.pushed() <= 4 * limits::SOURCE_ROWS_MAX {
                    self.push_clipped(&terrain.corners(at), &alpha, canvas);
                }
            }
        }
    }
}

//! Clips the ground to a box, so that a decal drapes over it exactly.
//!
//! # How it works
//! Each piece of ground near the box is cut by the box's six sides in turn, and what is left becomes a fan of
//! triangles. Seen from above:
//!
//! ```text
//!    ┌───────┐             ┌───────┐
//!    │    ╱╲ │             │    ╱╲ │
//!    │  ╱    ╲      ─▶     │  ╱    │
//!    │╱______│_╲           │╱______│
//!    └───────┘             └───────┘
//! ```

mod clip;
mod level_remains;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use self::clip::clip_polygon;
pub(crate) use self::level_remains::LevelOpenings;
use super::uniforms::Projector;
use crate::math::Bounds;

/// A triangle whose unit normal has less Y than this is a wall: it is drawn, but nothing lies or lands on it.
const NORMAL_Y_MIN: f64 = 0.02;
/// The most corners that a polygon is clipped with. A quad gains at most one from each of six sides, and the rest is
/// room for what rounding makes of a sliver.
const CORNERS_MAX: usize = 12;

/// Returns a triangle's upward normal, whose length is twice its area.
pub fn upward_normal([first, second, third]: [DVec3; 3]) -> DVec3 {
    let normal = (second - first).cross(third - first);
    if normal.y < 0.0 { -normal } else { normal }
}

/// Whether things lie and land on a triangle of terrain, which they do unless it is a wall.
pub fn is_floor(corners: [DVec3; 3]) -> bool {
    upward_normal(corners).normalize_or_zero().y >= NORMAL_Y_MIN
}

/// Returns a rotation's −Z as seen from above, as a unit vector of (x, z).
pub fn heading(rotation: DQuat) -> DVec2 {
    let forward = (rotation * DVec3::NEG_Z).xz();
    // What looks straight up or down takes its heading from its right-hand side.
    forward.try_normalize().unwrap_or_else(|| -(rotation * DVec3::X).xz().perp().normalize_or(DVec2::Y))
}

/// Makes a level vector of one of (x, z).
pub fn level_vector(vector: DVec2) -> DVec3 {
    DVec3::new(vector.x, 0.0, vector.y)
}

/// A box that is rotated only about +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProjectionBox {
    /// The point of the world that the box's other numbers are measured from.
    pub centre: DVec3,
    /// The unit vector of (x, z) towards the texture's top.
    pub ahead: DVec2,
    /// Half its width across `ahead`, and half its length along it.
    pub half_size: DVec2,
    /// The height of its bottom from the centre, which is negative.
    pub bottom: f64,
    /// The height of its top from the centre.
    pub top: f64,
}

/// One of a box's six sides.
#[derive(Clone, Copy)]
struct Side {
    outward: DVec3,
    /// How far the side is from the box's centre.
    distance: f64,
}

impl ProjectionBox {
    /// Returns the box about this one whose top is towards −Z.
    pub(super) fn in_world_axes(&self) -> Self {
        let half_size = self.ahead.perp().abs() * self.half_size.x + self.ahead.abs() * self.half_size.y;
        Self { ahead: DVec2::NEG_Y, half_size, ..*self }
    }

    /// Returns the bounds of the box.
    pub fn bounds(&self) -> Bounds {
        let extent = level_vector(self.in_world_axes().half_size);
        Bounds::between(self.centre - extent + DVec3::Y * self.bottom, self.centre + extent + DVec3::Y * self.top)
    }

    /// Returns what lays a texture of this half-size in the box's middle. A negative width mirrors the texture.
    pub fn projector(&self, half_size: DVec2) -> Projector {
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

    /// Hands `keep` the part of a convex polygon that is inside the box, as three corners for each triangle.
    pub fn clip(&self, corners: &[DVec3], mut keep: impl FnMut(DVec3)) {
        if corners.len() <= 4 {
            return self.clip_quad(corners, &mut keep);
        }
        // Clipping has room for few corners, so a polygon with more goes as triangles.
        for edge in corners[1..].windows(2) {
            self.clip_quad(&[corners[0], edge[0], edge[1]], &mut keep);
        }
    }

    /// Does the same for a polygon of at most four corners.
    fn clip_quad(&self, corners: &[DVec3], keep: &mut impl FnMut(DVec3)) {
        let mut polygon = Polygon::default();
        for &corner in corners {
            polygon.push(corner);
        }
        for side in self.sides() {
            polygon = polygon.clipped(|point| side.outward.dot(point - self.centre) - side.distance);
        }
        for last in 2..polygon.count {
            for index in [0, last - 1, last] {
                keep(polygon.corners[index]);
            }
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

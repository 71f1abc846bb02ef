//! A strip of quads between edges, which is what both ribbons and beams become.

use glam::{DVec3, Vec2, Vec4};

use super::rows::{Age, Corner};

/// One line across a strip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The edge's middle, in the world.
    pub(super) middle: DVec3,
    /// The vector from its middle to the end where `v` is least.
    pub(super) reach: DVec3,
    /// The texture coordinate along the strip.
    pub(super) u: f32,
    /// How far the texture coordinate `v` is from a half at either end.
    pub(super) half_v: f32,
    pub(super) color: Vec4,
    pub(super) age: Age,
}

impl Edge {
    /// One of its ends: `side` is 1 for the one that `reach` points to, and −1 for the other.
    fn corner(&self, side: f32) -> Corner {
        Corner {
            position: self.middle + self.reach * f64::from(side),
            uv: Vec2::new(self.u, 0.5 - side * self.half_v),
            color: self.color,
            age: self.age,
        }
    }
}

/// Adds the corners of a quad between each edge and the next.
pub(super) fn join(edges: &[Edge], corners: &mut Vec<Corner>) {
    for [edge, next] in edges.array_windows() {
        corners.extend([edge.corner(1.0), next.corner(1.0), next.corner(-1.0), edge.corner(-1.0)]);
    }
}

//! What remains of the level ground under a decal, once its openings are cut out.
//!
//! # How it works
//! The ground starts as one rectangle, and each opening is a convex polygon: a water's rectangle, or the low part of
//! one triangle of terrain. Cutting a convex piece along each edge of an opening in turn leaves convex pieces outside
//! that edge, and in the end the part within the opening, which is dropped:
//!
//! ```text
//! ┌───────────┐
//! │     1     │
//! ├───┬───┬───┤
//! │ 4 │ × │ 2 │
//! ├───┴───┤   │
//! │   3   │   │
//! └───────┴───┘
//! ```

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::clip::{clip_polygon, edges};
use crate::math::Bounds;

/// A convex polygon of (x, z).
type Polygon = Vec<DVec2>;

/// An area of fewer square metres is what rounding leaves between two openings that share an edge.
const AREA_MIN: f64 = 1e-8;
/// Past this many triangles under one decal, the decal is taken to lie on the terrain alone, since cutting takes time
/// that grows with their square.
const OPENINGS_MAX: usize = 4096;

/// The places where level ground gives way to what lies as low.
pub(crate) struct LevelOpenings {
    /// The height of the level ground.
    height: f64,
    openings: Vec<Polygon>,
}

impl LevelOpenings {
    /// Starts with unbroken ground at a height.
    pub(crate) fn at_height(height: f64) -> Self {
        Self { height, openings: Vec::new() }
    }

    /// Opens the ground over a water's surface, unless that is higher.
    pub(crate) fn add_water(&mut self, surface: Bounds) {
        if surface.low().y <= self.height {
            self.add(outline(surface));
        }
    }

    /// Opens the ground over the part of a triangle of terrain that is no higher.
    pub(crate) fn add_terrain(&mut self, corners: [DVec3; 3]) {
        let mut low_part = Polygon::new();
        clip_polygon(&corners, |corner| corner.y - self.height, |corner| low_part.push(corner.xz()));
        self.add(low_part);
    }

    fn add(&mut self, opening: Polygon) {
        if self.openings.len() <= OPENINGS_MAX && has_area(&opening) {
            self.openings.push(opening);
        }
    }

    /// Returns the convex pieces of level ground that remain over or under a box.
    pub(crate) fn remains(&self, bounds: Bounds) -> Vec<Vec<DVec3>> {
        if self.openings.len() > OPENINGS_MAX {
            return Vec::new();
        }
        let mut pieces = vec![outline(bounds)];
        for opening in &self.openings {
            pieces = pieces.into_iter().flat_map(|piece| cut_out(piece, opening)).collect();
        }
        let on_ground = |corner: DVec2| DVec3::new(corner.x, self.height, corner.y);
        pieces.into_iter().map(|piece| piece.into_iter().map(on_ground).collect()).collect()
    }
}

/// Returns a box as seen from above.
fn outline(bounds: Bounds) -> Polygon {
    let low = bounds.low().xz();
    let high = bounds.high().xz();
    vec![low, low.with_x(high.x), high, low.with_y(high.y)]
}

/// Returns a polygon's area, which is positive if the inside is to the left of each edge.
fn signed_area(polygon: &[DVec2]) -> f64 {
    // It is measured from a corner, so that it is exact far from the world's origin too.
    let origin = polygon.first().copied().unwrap_or_default();
    edges(polygon).map(|(from, to)| (from - origin).perp_dot(to - origin)).sum::<f64>() / 2.0
}

fn has_area(polygon: &[DVec2]) -> bool {
    signed_area(polygon).abs() > AREA_MIN
}

/// Returns the part of a polygon where `excess` is not positive.
fn clipped(polygon: &[DVec2], excess: impl Fn(DVec2) -> f64) -> Polygon {
    let mut kept = Polygon::new();
    clip_polygon(polygon, excess, |corner| kept.push(corner));
    kept
}

/// Returns the convex pieces of `piece` that are outside `opening`.
fn cut_out(piece: Polygon, opening: &[DVec2]) -> Vec<Polygon> {
    let winding = signed_area(opening).signum();
    let mut outside = Vec::new();
    let mut inside = piece.clone();
    for (from, to) in edges(opening).filter(|(from, to)| from != to) {
        let inwards = |corner: DVec2| winding * (to - from).perp_dot(corner - from);
        outside.push(clipped(&inside, inwards));
        inside = clipped(&inside, |corner| -inwards(corner));
        if !has_area(&inside) {
            // They do not overlap, so the piece stays whole.
            return vec![piece];
        }
    }
    outside.retain(|part| has_area(part));
    outside
}

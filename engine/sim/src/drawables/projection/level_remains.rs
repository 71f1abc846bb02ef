//! What remains of the level ground under a decal, once its openings are cut out.
//!
//! # How it works
//! The ground starts as one rectangle, and each opening is a convex polygon: a water's rectangle, or the low part of one
//! triangle of terrain. Cutting a convex piece along each edge of an opening in turn leaves convex pieces outside that
//! edge, and in the end the part within the opening, which is dropped.

use emberline_codec::Bounds;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::world::{Feature, Level, Scenery};

/// A convex polygon of (x, z).
type Polygon = Vec<DVec2>;

/// In square metres. Anything smaller is what rounding leaves between two openings that share an edge.
const AREA_MIN: f64 = 1e-8;
/// Past this many triangles under one decal, the decal is taken to lie on the terrain alone, since cutting takes time
/// that grows with their square.
const OPENINGS_MAX: usize = 4096;

/// The convex pieces of level ground over or under a box.
pub(super) fn level_remains(scenery: &Scenery, level: Level, bounds: Bounds) -> Vec<Vec<DVec3>> {
    let openings = openings_in(scenery, level, bounds);
    if openings.len() > OPENINGS_MAX {
        return Vec::new();
    }
    let mut pieces = vec![outline(bounds)];
    for opening in &openings {
        pieces = pieces.into_iter().flat_map(|piece| cut_out(piece, opening)).collect();
    }
    let on_level = |corner: DVec2| DVec3::new(corner.x, level.height, corner.y);
    pieces.into_iter().map(|piece| piece.into_iter().map(on_level).collect()).collect()
}

fn openings_in(scenery: &Scenery, level: Level, bounds: Bounds) -> Vec<Polygon> {
    let mut openings = Vec::new();
    for feature in scenery.openers(bounds) {
        match feature {
            Feature::Water(water) => openings.push(outline(water.bounds)),
            Feature::Terrain(terrain) => {
                // The index gives them in no order, and the pieces must be the same on every machine.
                let mut triangles: Vec<_> = terrain.near(&bounds).collect();
                triangles.sort_unstable();
                for triangle in triangles {
                    let low_part = clip(&terrain.corners(triangle), |corner| corner.y - level.height);
                    openings.push(low_part.iter().map(|corner| corner.xz()).collect());
                }
            }
            Feature::Collider(_) | Feature::Interior(_) => {}
        }
    }
    openings.retain(|opening| signed_area(opening).abs() > AREA_MIN);
    openings
}

fn outline(bounds: Bounds) -> Polygon {
    let low = bounds.low().xz();
    let high = bounds.high().xz();
    vec![low, low.with_x(high.x), high, low.with_y(high.y)]
}

/// Each corner with the next.
fn edges<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Positive if the inside is to the left of each edge.
fn signed_area(polygon: &[DVec2]) -> f64 {
    // Measured from a corner, so that it is exact far from the world's origin too.
    let origin = polygon.first().copied().unwrap_or_default();
    edges(polygon).map(|(from, to)| (from - origin).perp_dot(to - origin)).sum::<f64>() / 2.0
}

/// The part of a convex polygon where `excess`, which must be linear, is not positive.
fn clip<T>(polygon: &[T], excess: impl Fn(T) -> f64) -> Vec<T>
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        let from_excess = excess(from);
        let to_excess = excess(to);
        if from_excess <= 0.0 {
            kept.push(from);
        }
        if from_excess * to_excess < 0.0 {
            kept.push(from + (to - from) * (from_excess / (from_excess - to_excess)));
        }
    }
    kept
}

/// The convex pieces of `piece` that are outside `opening`.
fn cut_out(piece: Polygon, opening: &[DVec2]) -> Vec<Polygon> {
    let winding = signed_area(opening).signum();
    let mut outside = Vec::new();
    let mut inside = piece.clone();
    for (from, to) in edges(opening).filter(|(from, to)| from != to) {
        let inwards = |corner: DVec2| winding * (to - from).perp_dot(corner - from);
        outside.push(clip(&inside, inwards));
        inside = clip(&inside, |corner| -inwards(corner));
        // They do not overlap, so the piece stays whole.
        if signed_area(&inside).abs() <= AREA_MIN {
            return vec![piece];
        }
    }
    outside.retain(|part| signed_area(part).abs() > AREA_MIN);
    outside
}

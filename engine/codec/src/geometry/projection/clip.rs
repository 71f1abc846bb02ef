//! Cuts a convex polygon along a line or a plane, as Sutherland and Hodgman do.

use std::ops::{Add, Mul, Sub};

/// Returns each corner of a polygon with the next.
pub(super) fn edges<Point: Copy>(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let next_corners = polygon.iter().copied().cycle().skip(1);
    polygon.iter().copied().zip(next_corners)
}

/// Hands `keep` the corners of the part of a convex polygon where `excess`, which must be linear, is not positive.
pub(super) fn clip_polygon<Point>(polygon: &[Point], excess: impl Fn(Point) -> f64, mut keep: impl FnMut(Point))
where
    Point: Copy + Add<Output = Point> + Sub<Output = Point> + Mul<f64, Output = Point>,
{
    for (from, to) in edges(polygon) {
        let from_excess = excess(from);
        let to_excess = excess(to);
        if from_excess <= 0.0 {
            keep(from);
        }
        let crosses = from_excess * to_excess < 0.0;
        if crosses {
            keep(from + (to - from) * (from_excess / (from_excess - to_excess)));
        }
    }
}

//! Draws a birth's position and direction from a shape.

use std::f32::consts::TAU;

use emberline_effects::format::{CircleDirection, Range, Shape};
use glam::{Mat3, Vec3};

use super::places::{self, Place, Surface};
use crate::math::{Random, sin_cos};

/// The level unit vector at `heading` from +X, anticlockwise from above.
#[inline(always)]
fn level(heading: f32) -> Vec3 {
    let (sin, cos) = sin_cos(heading);
    Vec3::new(cos, 0.0, -sin)
}

/// A direction, evenly among those whose Y is at least `lowest`.
#[inline(always)]
fn within_cap(lowest: f32, random: &mut Random) -> Vec3 {
    let y = random.between([lowest, 1.0]);
    level(TAU * random.unit()) * (1.0 - y * y).max(0.0).sqrt() + Vec3::Y * y
}

/// Where a birth is on its shape, in the emitter's axes.
pub(super) struct Birthplace {
    pub(super) position: Vec3,
    pub(super) direction: Vec3,
    /// The way that the shape faces there, for the shapes that say.
    axes: Option<Mat3>,
}

impl Birthplace {
    /// The way that the shape faces there.
    pub(super) fn axes(&self) -> Mat3 {
        self.axes.unwrap_or_else(|| places::about_y(self.direction))
    }
}

/// Whether all of a shape's births are at its emitter.
pub(crate) fn is_point(shape: &Shape) -> bool {
    let is_zero = |range: &Range| range.ends() == [0.0; 2];
    match shape {
        Shape::Point => true,
        Shape::Cone { radius, .. } => *radius == 0.0,
        Shape::Scatter(ranges) => ranges.iter().all(is_zero),
        Shape::Circle { radius, .. }
        | Shape::Sphere { radius, .. }
        | Shape::Spoke { radius, .. }
        | Shape::Arc { radius, .. } => is_zero(radius),
        _ => false,
    }
}

/// The place of an emitter's birth number `index`.
#[inline(always)]
pub(super) fn sample(shape: &Shape, surface: &Surface, index: u32, random: &mut Random) -> Birthplace {
    let (position, direction) = match *shape {
        Shape::Point => (Vec3::ZERO, within_cap(-1.0, random)),
        Shape::Cone { angle, radius } => {
            let position =
                if radius > 0.0 { level(TAU * random.unit()) * radius * random.unit().sqrt() } else { Vec3::ZERO };
            (position, within_cap(sin_cos(angle.0).1 / sin_cos(0.0).1, random))
        }
        Shape::Circle { radius, direction, places } => {
            let turn = index.checked_rem(places).map_or_else(|| random.unit(), |place| place as f32 / places as f32);
            let outward = level(TAU * turn);
            let direction = match direction {
                CircleDirection::Outward => outward,
                CircleDirection::Up => Vec3::Y,
                CircleDirection::Around => Vec3::Y.cross(outward),
            };
            (outward * random.between(radius.ends()), direction)
        }
        Shape::Line { length } => (Vec3::X * (random.signed() * length / 2.0), Vec3::Y),
        Shape::Box { size } => (Vec3::from(size.map(|side| random.signed() * side / 2.0)), Vec3::Y),
        Shape::Plane { length, width, v_range, h_range } => {
            let position = Vec3::new(random.signed() * length / 2.0, 0.0, random.signed() * -width / 2.0);
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            (position, level(random.signed() * h_range.0) * sin + Vec3::Y * cos)
        }
        Shape::Sphere { radius, v_range, h_range, up } => {
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            let normal = level(random.signed() * h_range.0) * cos + Vec3::Y * sin;
            (normal * random.between(radius.ends()), if up { Vec3::Y } else { normal })
        }
        Shape::Spline { ref points, along, scatter, v_range } => {
            let (point, tangent) = bezier(points, random.between(along.ends()));
            if v_range.0 == 0.0 {
                return Birthplace { position: point, direction: Vec3::ZERO, axes: None };
            }
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            let direction = Vec3::Y * cos + tangent.cross(Vec3::Y) * sin + tangent * (tangent.y * (1.0 - cos));
            (point + direction * (random.unit() * scatter), direction)
        }
        _ => match places::sample(shape, surface, index, random) {
            Some(Place { position, outward, axes }) => {
                return Birthplace { position, direction: outward, axes: Some(axes) };
            }
            None => (Vec3::ZERO, Vec3::Y),
        },
    };
    Birthplace { position, direction, axes: None }
}

/// The point and unit tangent `along` a path, on which each piece takes an equal share.
fn bezier(points: &[[f32; 3]], along: f32) -> (Vec3, Vec3) {
    let pieces = points.len() / 3;
    let piece = ((along * pieces as f32) as usize).min(pieces - 1);
    let t = along * pieces as f32 - piece as f32;
    let between = |a: Vec3, b: Vec3| a + (b - a) * t;
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| Vec3::from(points[piece * 3 + at]));
    let middle = between(b, c);
    let from = between(between(a, b), middle);
    let to = between(middle, between(c, d));
    (between(from, to), (to - from).normalize_or_zero())
}

//! Draws a birth's position and direction from a shape.

use std::f32::consts::TAU;

use emberline_effects::format::{CircleDirection, Emitter, Range, Shape};
use glam::Vec3;

use super::birthplace::{Birthplace, level, within_cap};
use super::places::{self, Place, Surface};
use super::releases::BirthOrder;
use super::solids;
use crate::math::{Random, sin_cos};

/// Whether all of an emitter's births are at its own position.
pub(crate) fn is_point(Emitter { shape, shape_transform, .. }: &Emitter) -> bool {
    if shape_transform.position != [0.0; 3] || shape_transform.jitter > 0.0 {
        return false;
    }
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

/// Draws the place of one birth.
#[inline(always)]
pub(super) fn sample(shape: &Shape, surface: &Surface, order: BirthOrder, random: &mut Random) -> Birthplace {
    let index = order.index;
    match *shape {
        Shape::Point => Birthplace::new(Vec3::ZERO, within_cap(-1.0, random)),
        Shape::Cone { angle, radius } => {
            // The square root spreads births evenly over the disc.
            let position =
                if radius > 0.0 { level(TAU * random.unit()) * radius * random.unit().sqrt() } else { Vec3::ZERO };
            // The polynomial's cosine of 0 is not quite 1, so dividing by it keeps a cone of no angle a line.
            let (_, cos) = sin_cos(angle.0);
            let (_, cos_of_zero) = sin_cos(0.0);
            Birthplace::new(position, within_cap(cos / cos_of_zero, random))
        }
        Shape::Circle { radius, direction, places } => {
            let turns = if places == 0 { random.unit() } else { (index % places) as f32 / places as f32 };
            let outward = level(TAU * turns);
            let direction = match direction {
                CircleDirection::Outward => outward,
                CircleDirection::Up => Vec3::Y,
                CircleDirection::Around => Vec3::Y.cross(outward),
            };
            Birthplace::new(outward * random.between(radius.ends()), direction)
        }
        Shape::Line { length, sweep } => {
            let along = solids::swept(sweep, false, order, random) * 2.0 - 1.0;
            Birthplace::new(Vec3::X * (along * length / 2.0), Vec3::Y)
        }
        Shape::Box { size } => Birthplace::new(Vec3::from(size.map(|side| random.signed() * side / 2.0)), Vec3::Y),
        Shape::Plane { length, width, v_range, h_range } => {
            let position = Vec3::new(random.signed() * length / 2.0, 0.0, random.signed() * -width / 2.0);
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            Birthplace::new(position, level(random.signed() * h_range.0) * sin + Vec3::Y * cos)
        }
        Shape::Sphere { radius, v_range, h_range, up } => {
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            let normal = level(random.signed() * h_range.0) * cos + Vec3::Y * sin;
            Birthplace::new(normal * random.between(radius.ends()), if up { Vec3::Y } else { normal })
        }
        Shape::Spline { ref points, along, scatter, v_range } => {
            let PathPoint { position, tangent } = point_on_path(points, random.between(along.ends()));
            if v_range.0 == 0.0 {
                return Birthplace::new(position, Vec3::ZERO);
            }
            // Rodrigues' formula, which rotates +Y about the tangent.
            let (sin, cos) = sin_cos(random.signed() * v_range.0);
            let direction = Vec3::Y * cos + tangent.cross(Vec3::Y) * sin + tangent * (tangent.y * (1.0 - cos));
            Birthplace::new(position + direction * (random.unit() * scatter), direction)
        }
        Shape::Ball(ref ball) => solids::in_ball(ball, order, random),
        Shape::Cylinder(ref cylinder) => solids::in_cylinder(cylinder, order, random),
        Shape::Funnel(ref funnel) => solids::in_funnel(funnel, order, random),
        Shape::Torus(ref torus) => solids::in_torus(torus, order, random),
        Shape::Shell(ref shell) => solids::on_shell(shell, random),
        Shape::Points { ref positions, ref directions } => solids::among_points(positions, directions, random),
        _ => match places::sample(shape, surface, index, random) {
            Some(Place { position, outward, axes }) => Birthplace { position, direction: outward, axes: Some(axes) },
            None => Birthplace::new(Vec3::ZERO, Vec3::Y),
        },
    }
}

/// A point on a spline shape.
struct PathPoint {
    position: Vec3,
    /// The unit vector along the path, or zero where it has none.
    tangent: Vec3,
}

/// Returns the point `along` a path of cubic Bézier pieces, each of which takes an equal share.
fn point_on_path(points: &[[f32; 3]], along: f32) -> PathPoint {
    let pieces = points.len() / 3;
    let piece = ((along * pieces as f32) as usize).min(pieces - 1);
    let share = along * pieces as f32 - piece as f32;
    let [start, start_handle, end_handle, end] = [0, 1, 2, 3].map(|nth| Vec3::from(points[piece * 3 + nth]));
    // De Casteljau's construction, whose last two points lie along the tangent.
    let between = |from: Vec3, to: Vec3| from + (to - from) * share;
    let middle = between(start_handle, end_handle);
    let from = between(between(start, start_handle), middle);
    let to = between(middle, between(end_handle, end));
    PathPoint { position: between(from, to), tangent: (to - from).normalize_or_zero() }
}

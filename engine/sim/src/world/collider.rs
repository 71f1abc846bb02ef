//! Planes, spheres and boxes that particles bounce off.
//!
//! A step is tested as a line in the collider's own space, so that a fast particle cannot pass through a thin shape.

use emberline_codec::Bounds;
use glam::{DQuat, DVec3};

use super::contact::Contact;

/// A collider's shape, in its own space.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// Everything under the XZ plane.
    Plane,
    Sphere {
        radius: f64,
    },
    Box {
        half_size: DVec3,
    },
}

/// A solid shape at a place in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) shape: Shape,
}

impl Collider {
    /// Returns the box about the collider, in the world's axes; `None` for a plane.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let half_size = match self.shape {
            Shape::Plane => return None,
            Shape::Sphere { radius } => DVec3::splat(radius),
            Shape::Box { half_size } => rotated_half_size(self.rotation, half_size),
        };
        Some(Bounds { centre: self.position, half_size })
    }

    /// Whether any of a box may be inside the collider.
    pub(crate) fn touches(&self, other: &Bounds) -> bool {
        if let Some(bounds) = self.bounds() {
            return bounds.touches(other);
        }
        let normal = self.rotation * DVec3::Y;
        let height_over_plane = normal.dot(other.centre - self.position);
        height_over_plane <= normal.abs().dot(other.half_size)
    }

    /// Returns what a step from `from` to `to` meets.
    pub(super) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let start = self.local_point(from);
        let end = self.local_point(to);
        // Where the step meets it, the surface is taken to be a plane with this normal.
        let local_normal = match self.shape {
            Shape::Plane => DVec3::Y,
            Shape::Sphere { radius } => sphere_normal(start, end, radius)?,
            Shape::Box { half_size } => box_normal(start, end, half_size)?,
        };
        let surface_distance = match self.shape {
            Shape::Plane => 0.0,
            Shape::Sphere { radius } => radius,
            Shape::Box { half_size } => local_normal.abs().dot(half_size),
        };
        let depth = surface_distance - local_normal.dot(end);
        let normal = self.rotation * local_normal;
        (depth > 0.0).then(|| Contact { point: to + normal * depth, normal })
    }

    /// Returns the height of the collider's top over a point. A plane has none.
    pub(super) fn top(&self, x: f64, z: f64) -> Option<f64> {
        // A line straight down, from a metre above the collider to a metre below it.
        let bounds = self.bounds()?.grown(1.0);
        let high = bounds.high().y;
        let low = bounds.low().y;
        let start = self.local_point(DVec3::new(x, high, z));
        let end = self.local_point(DVec3::new(x, low, z));
        let fraction = match self.shape {
            Shape::Plane => return None,
            Shape::Sphere { radius } => sphere_entry(start, end, radius)?,
            Shape::Box { half_size } => box_entry(start, end, half_size)?.fraction,
        };
        Some(high + (low - high) * fraction)
    }

    fn local_point(&self, world: DVec3) -> DVec3 {
        self.rotation.conjugate() * (world - self.position)
    }
}

/// Returns the half size, in the world's axes, of the box about a rotated one.
pub(super) fn rotated_half_size(rotation: DQuat, half_size: DVec3) -> DVec3 {
    let extent_of = |axis: &DVec3| (rotation * (*axis * half_size)).abs();
    DVec3::AXES.iter().map(extent_of).sum()
}

/// Returns the fraction of a step from outside at which it enters a sphere about the origin.
fn sphere_entry(start: DVec3, end: DVec3, radius: f64) -> Option<f64> {
    // The lesser root of |start + step·t|² = radius². A miss gives NaN, which no range contains.
    let step = end - start;
    let length_squared = step.length_squared();
    let approach = -start.dot(step);
    let discriminant = approach * approach - length_squared * (start.length_squared() - radius * radius);
    let fraction = (approach - discriminant.sqrt()) / length_squared;
    (0.0..=1.0).contains(&fraction).then_some(fraction)
}

/// Returns the normal where a step enters a sphere or, if it was inside already, nearest to its end.
fn sphere_normal(start: DVec3, end: DVec3, radius: f64) -> Option<DVec3> {
    let point = match sphere_entry(start, end, radius) {
        Some(fraction) => start + (end - start) * fraction,
        None if end.length() < radius => end,
        None => return None,
    };
    Some(point.normalize_or(DVec3::Y))
}

/// Where a step enters a box.
struct BoxEntry {
    /// How far along the step it is, from 0 to 1.
    fraction: f64,
    /// The axis of the face that it crosses.
    axis: usize,
}

/// Finds where a step from outside enters a box about the origin.
///
/// It is inside from when it has crossed the near face of all three axes until it crosses any far face.
fn box_entry(start: DVec3, end: DVec3, half_size: DVec3) -> Option<BoxEntry> {
    let mut entry = BoxEntry { fraction: -1.0, axis: 0 };
    let mut exit_fraction = 1.0_f64;
    for axis in 0..3 {
        let step = end[axis] - start[axis];
        if step == 0.0 {
            let is_between_faces = start[axis].abs() < half_size[axis];
            if !is_between_faces {
                return None;
            }
            continue;
        }
        let far_face = half_size[axis].copysign(step);
        let fraction = (-far_face - start[axis]) / step;
        if fraction > entry.fraction {
            entry = BoxEntry { fraction, axis };
        }
        exit_fraction = exit_fraction.min((far_face - start[axis]) / step);
    }
    (entry.fraction >= 0.0 && entry.fraction < exit_fraction).then_some(entry)
}

/// Returns the normal of the face that a step enters a box by. One that starts inside leaves by the nearest face.
fn box_normal(start: DVec3, end: DVec3, half_size: DVec3) -> Option<DVec3> {
    let gaps = half_size - start.abs();
    let starts_inside = gaps.min_element() > 0.0;
    let axis = if starts_inside { gaps.min_position() } else { box_entry(start, end, half_size)?.axis };
    Some(DVec3::AXES[axis] * start[axis].signum())
}

//! Planes, spheres and boxes that particles bounce off.

use emberline_codec::Bounds;
use glam::{DQuat, DVec3};

/// Where a step has ended inside a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The point on the surface that the step ends at instead.
    pub(crate) point: DVec3,
    /// A unit vector out of the solid.
    pub(crate) normal: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Plane,
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) shape: Shape,
}

impl Collider {
    /// `None` for a plane.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let half_size = match self.shape {
            Shape::Plane => return None,
            Shape::Sphere { radius } => DVec3::splat(radius),
            Shape::Box { half_size } => {
                DVec3::AXES.iter().map(|&axis| (self.rotation * (axis * half_size)).abs()).sum()
            }
        };
        Some(Bounds { centre: self.position, half_size })
    }

    /// Whether any of a box may be in it.
    pub(crate) fn touches(&self, other: &Bounds) -> bool {
        let normal = self.rotation * DVec3::Y;
        let below = || normal.dot(other.centre - self.position) <= normal.abs().dot(other.half_size);
        self.bounds().map_or_else(below, |bounds| bounds.touches(other))
    }

    /// What a step from `from` to `to` meets.
    pub(crate) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let [start, end] = [from, to].map(|point| self.rotation.conjugate() * (point - self.position));
        // The surface as a plane in its own frame: a normal, and the distance along that from its middle.
        let (normal, offset) = match self.shape {
            Shape::Plane => (DVec3::Y, 0.0),
            Shape::Sphere { radius } => (sphere_normal(start, end, radius)?, radius),
            Shape::Box { half_size } => {
                box_normal(start, end, half_size).map(|normal| (normal, normal.abs().dot(half_size)))?
            }
        };
        let depth = offset - normal.dot(end);
        let normal = self.rotation * normal;
        (depth > 0.0).then(|| Contact { point: to + normal * depth, normal })
    }

    /// The height of its top over a point. A plane has none.
    pub(crate) fn top(&self, x: f64, z: f64) -> Option<f64> {
        let bounds = self.bounds()?.grown(1.0);
        let ends = [bounds.high().y, bounds.low().y].map(|y| DVec3::new(x, y, z));
        let [start, end] = ends.map(|point| self.rotation.conjugate() * (point - self.position));
        let along = match self.shape {
            Shape::Plane => return None,
            Shape::Sphere { radius } => sphere_entry(start, end, radius)?,
            Shape::Box { half_size } => box_entry(start, end, half_size)?.0,
        };
        Some(ends[0].y + (ends[1].y - ends[0].y) * along)
    }
}

/// How far along a step from outside it enters the sphere.
fn sphere_entry(start: DVec3, end: DVec3, radius: f64) -> Option<f64> {
    let step = end - start;
    let length = step.length_squared();
    let towards = -start.dot(step);
    let along = (towards - (towards * towards - length * (start.length_squared() - radius * radius)).sqrt()) / length;
    (0.0..=1.0).contains(&along).then_some(along)
}

fn sphere_normal(start: DVec3, end: DVec3, radius: f64) -> Option<DVec3> {
    let entered = sphere_entry(start, end, radius).map(|along| start + (end - start) * along);
    entered.or((end.length() < radius).then_some(end)).map(|point| point.normalize_or(DVec3::Y))
}

/// How far along a step from outside it enters the box, and across which axis.
fn box_entry(start: DVec3, end: DVec3, half_size: DVec3) -> Option<(f64, usize)> {
    let mut entry = (-1.0, 0);
    let mut exit = 1.0_f64;
    for axis in 0..3 {
        let step = end[axis] - start[axis];
        let side = half_size[axis].copysign(end[axis] - start[axis]);
        if step == 0.0 {
            exit = if start[axis].abs() < half_size[axis] { exit } else { -1.0 };
            continue;
        }
        let near = (-side - start[axis]) / step;
        entry = if near > entry.0 { (near, axis) } else { entry };
        exit = exit.min((side - start[axis]) / step);
    }
    (entry.0 >= 0.0 && entry.0 < exit).then_some(entry)
}

/// A step that starts inside leaves by the face nearest to its start.
fn box_normal(start: DVec3, end: DVec3, half_size: DVec3) -> Option<DVec3> {
    let gaps = half_size - start.abs();
    let axis = if gaps.min_element() > 0.0 { gaps.min_position() } else { box_entry(start, end, half_size)?.1 };
    Some(DVec3::AXES[axis] * start[axis].signum())
}

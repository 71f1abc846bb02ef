//! Modelling: every surface is a stack of rings, joined by bands of flat triangles.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, DVec4};

use crate::color::shade;
use crate::noise::random;

/// One corner of a triangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub(crate) position: DVec3,
    /// The corner's linear colour, with its alpha.
    pub(crate) color: DVec4,
    pub(crate) uv: DVec2,
    /// The corner's normal on a smooth surface. Without one, it has its triangle's.
    pub(crate) normal: Option<DVec3>,
    /// The two joints that move the corner, in a model that has any.
    pub(crate) joints: [u8; 2],
    /// The second joint's weight, from 0 to 1. The first has the rest.
    pub(crate) second_weight: f64,
}

/// An ellipse across a surface. Its colour is that of the band that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Ring {
    /// The ring's centre, whose colour and joints all its corners take.
    centre: Corner,
    side_radius: f64,
    front_radius: f64,
    /// The unit vector that the ring lies across.
    axis: DVec3,
}

/// Returns a level circle.
pub(crate) fn ring(centre: impl Into<DVec3>, radius: f64, color: DVec4) -> Ring {
    let centre = Corner { position: centre.into(), color, ..Corner::default() };
    Ring { centre, side_radius: radius, front_radius: radius, axis: DVec3::Y }
}

/// Returns a level circle about the Y axis.
pub(crate) fn ring_at_height(height: f64, radius: f64, color: DVec4) -> Ring {
    ring([0.0, height, 0.0], radius, color)
}

impl Ring {
    /// Scales the ring from front to back.
    pub(crate) fn scale_depth(self, factor: f64) -> Self {
        Self { front_radius: self.front_radius * factor, ..self }
    }

    /// Rotates the ring to lie across `axis`, which must not be X.
    pub(crate) fn across(self, axis: impl Into<DVec3>) -> Self {
        Self { axis: axis.into().normalize(), ..self }
    }

    /// Binds the ring to one joint.
    pub(crate) fn on_joint(self, joint: u8) -> Self {
        self.between_joints(joint, joint, 0.0)
    }

    /// Binds the ring to two joints.
    pub(crate) fn between_joints(mut self, first: u8, second: u8, second_weight: f64) -> Self {
        self.centre.joints = [first, second];
        self.centre.second_weight = second_weight;
        self
    }

    /// Returns the ring's corners, anticlockwise about its axis. The side from the last to the first faces the front.
    pub(crate) fn corners(self, sides: usize) -> Vec<Corner> {
        let to_front = DVec3::X.cross(self.axis).normalize();
        let to_side = self.axis.cross(to_front);
        let corner = |index| {
            let (sin, cos) = libm::sincos(TAU * (index as f64 + 0.5) / sides as f64);
            let position = self.centre.position + to_side * sin * self.side_radius + to_front * cos * self.front_radius;
            Corner { position, ..self.centre }
        };
        (0..sides).map(corner).collect()
    }
}

/// A list of triangles, each anticlockwise as seen from outside.
#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) triangles: Vec<[Corner; 3]>,
}

impl Shape {
    /// Joins rings that advance along their axes, with faces of one colour each. A ring of radius 0 closes an end.
    pub(crate) fn loft(&mut self, sides: usize, rings: &[Ring]) {
        let loops: Vec<_> = rings.iter().map(|ring| ring.corners(sides)).collect();
        self.join_faceted(&loops);
    }

    /// Joins loops of corners with faces of one colour each: that of the face's first corner.
    pub(crate) fn join_faceted(&mut self, loops: &[Vec<Corner>]) {
        self.join(loops, |quad| quad.map(|corner| Corner { color: quad[0].color, ..corner }));
    }

    /// Joins loops of corners with faces that blend the corners' colours.
    pub(crate) fn join_blended(&mut self, loops: &[Vec<Corner>]) {
        self.join(loops, |quad| quad);
    }

    fn join(&mut self, loops: &[Vec<Corner>], recolor: impl Fn([Corner; 4]) -> [Corner; 4]) {
        for (from, to) in loops.iter().zip(&loops[1..]) {
            for side in 0..from.len() {
                let next = (side + 1) % from.len();
                self.add_quad(recolor([from[side], from[next], to[next], to[side]]));
            }
        }
    }

    pub(crate) fn add_quad(&mut self, quad: [Corner; 4]) {
        self.add_if_it_has_area([quad[0], quad[1], quad[2]]);
        self.add_if_it_has_area([quad[0], quad[2], quad[3]]);
    }

    /// Adds a triangle, unless it is the empty half of a quad at a closed end.
    fn add_if_it_has_area(&mut self, triangle: [Corner; 3]) {
        if normal(&triangle) != DVec3::ZERO {
            self.triangles.push(triangle);
        }
    }

    /// Lightens or darkens each triangle by up to the share `amount`, so that facets show even in flat light.
    pub(crate) fn mottle(&mut self, amount: f64) {
        for (index, triangle) in self.triangles.iter_mut().enumerate() {
            let factor = 1.0 + amount * random([index, 0, 0]);
            for corner in triangle {
                corner.color = shade(corner.color, factor);
            }
        }
    }
}

/// Returns a triangle's outward normal, of unit length, or zero if it has no area.
pub(crate) fn normal([first, second, third]: &[Corner; 3]) -> DVec3 {
    (second.position - first.position).cross(third.position - first.position).normalize_or_zero()
}

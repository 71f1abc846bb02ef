//! Modelling: every surface is a stack of rings, joined by bands of flat triangles.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, DVec4};

use crate::noise::scatter;

/// One corner of a triangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub(crate) position: DVec3,
    /// Linear, with alpha.
    pub(crate) color: DVec4,
    pub(crate) uv: DVec2,
    /// The joints that move it, in a figure that has any.
    pub(crate) joints: [u8; 2],
    /// The second joint's share.
    pub(crate) share: f64,
}

/// An ellipse across a surface. Its colour is that of the band that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Ring {
    centre: Corner,
    /// To the side, and to the front.
    radii: [f64; 2],
    axis: DVec3,
}

/// A level circle.
pub(crate) fn ring(centre: impl Into<DVec3>, radius: f64, color: DVec4) -> Ring {
    Ring { centre: Corner { position: centre.into(), color, ..Corner::default() }, radii: [radius; 2], axis: DVec3::Y }
}

impl Ring {
    /// Scales it from front to back.
    pub(crate) fn deep(mut self, factor: f64) -> Self {
        self.radii[1] *= factor;
        self
    }

    /// Turns it to lie across `axis`, which must not be X.
    pub(crate) fn across(self, axis: impl Into<DVec3>) -> Self {
        Self { axis: axis.into().normalize(), ..self }
    }

    pub(crate) fn on(self, joint: u8) -> Self {
        self.between(joint, joint, 0.0)
    }

    pub(crate) fn between(mut self, first: u8, second: u8, share: f64) -> Self {
        (self.centre.joints, self.centre.share) = ([first, second], share);
        self
    }

    /// Anticlockwise about the axis. The last side, from the last corner to the first, faces the front.
    pub(crate) fn corners(self, sides: usize) -> Vec<Corner> {
        let front = DVec3::X.cross(self.axis).normalize();
        let side = self.axis.cross(front);
        let corner = |index| {
            let (sin, cos) = libm::sincos(TAU * (index as f64 + 0.5) / sides as f64);
            let position = self.centre.position + side * sin * self.radii[0] + front * cos * self.radii[1];
            Corner { position, ..self.centre }
        };
        (0..sides).map(corner).collect()
    }
}

/// The linear colour of `0xRRGGBB` in sRGB.
pub(crate) fn rgb(hex: u32) -> DVec4 {
    let channel = |shift: u32| libm::pow(f64::from(hex >> shift & 255) / 255.0, 2.2);
    DVec4::new(channel(16), channel(8), channel(0), 1.0)
}

pub(crate) fn shade(color: DVec4, factor: f64) -> DVec4 {
    (color.truncate() * factor).min(DVec3::ONE).extend(color.w)
}

/// Triangles, anticlockwise seen from outside.
#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) triangles: Vec<[Corner; 3]>,
}

impl Shape {
    /// Joins rings that advance along their axes. A ring of radius 0 closes an end.
    pub(crate) fn loft(&mut self, sides: usize, rings: &[Ring]) {
        self.facets(&rings.iter().map(|ring| ring.corners(sides)).collect::<Vec<_>>());
    }

    /// Joins loops of corners with faces of one colour each: that of the face's first corner.
    pub(crate) fn facets(&mut self, loops: &[Vec<Corner>]) {
        self.join(loops, |quad| quad.map(|corner| Corner { color: quad[0].color, ..corner }));
    }

    /// Joins loops of corners, blending their colours.
    pub(crate) fn blend(&mut self, loops: &[Vec<Corner>]) {
        self.join(loops, |quad| quad);
    }

    fn join(&mut self, loops: &[Vec<Corner>], paint: impl Fn([Corner; 4]) -> [Corner; 4]) {
        for (from, to) in loops.iter().zip(&loops[1..]) {
            for side in 0..from.len() {
                let next = (side + 1) % from.len();
                let [a, b, c, d] = paint([from[side], from[next], to[next], to[side]]);
                let has_area = |triangle: &[Corner; 3]| normal(triangle) != DVec3::ZERO;
                self.triangles.extend([[a, b, c], [a, c, d]].into_iter().filter(has_area));
            }
        }
    }

    /// Lightens or darkens each triangle by up to `amount`, so that facets show even in flat light.
    pub(crate) fn mottle(&mut self, amount: f64) {
        for (index, triangle) in self.triangles.iter_mut().enumerate() {
            let factor = 1.0 + amount * scatter([index, 0, 0]);
            triangle.iter_mut().for_each(|corner| corner.color = shade(corner.color, factor));
        }
    }
}

/// Of unit length, or zero if the triangle has no area.
pub(crate) fn normal([a, b, c]: &[Corner; 3]) -> DVec3 {
    (b.position - a.position).cross(c.position - a.position).normalize_or_zero()
}

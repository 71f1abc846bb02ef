//! The mage's staff, upright through the grip.

use glam::DVec3;

use super::Look;
use super::rig::{GEM, GRIP, place};
use crate::shape::{Shape, rgb, ring};

pub(super) fn add_shaft(shape: &mut Shape, look: &Look) {
    let (wood, metal) = (rgb(0x8A5E38), rgb(look.trim));
    // To the side of the gem and below it, the radius, and the colour.
    let shaft = [
        (0.0, 1.67, 0.0, metal),
        (0.0, 1.58, 0.02, wood),
        (0.012, 1.15, 0.02, wood),
        (0.0, 0.72, 0.022, wood),
        (-0.016, 0.42, 0.022, wood),
        (0.0, 0.22, 0.027, metal),
        (0.0, 0.16, 0.045, metal),
        (0.0, 0.13, 0.0, metal),
    ];
    let below_gem =
        |(x, drop, radius, color): (f64, f64, _, _)| ring(place(GEM) + DVec3::new(x, -drop, 0.0), radius, color);
    shape.loft(5, &shaft.map(|level| below_gem(level).on(GRIP)));
    for outward in ring([0.0; 3], 1.0, metal).corners(3) {
        let prong = [(0.02, -0.18, 0.016), (0.085, -0.09, 0.018), (0.1, -0.01, 0.013), (0.075, 0.07, 0.0)];
        let at = |out: f64, up: f64| place(GEM) + outward.position * out + DVec3::Y * up;
        shape.loft(3, &prong.map(|(out, up, radius)| ring(at(out, up), radius, metal).on(GRIP)));
    }
}

pub(super) fn gem(look: &Look) -> Shape {
    let levels = [(-0.1, 0.0), (-0.025, 0.058), (0.035, 0.052), (0.12, 0.0)];
    let mut shape = Shape::default();
    shape.loft(6, &levels.map(|(up, radius)| ring(place(GEM) + DVec3::Y * up, radius, rgb(look.gem)).on(GRIP)));
    shape
}

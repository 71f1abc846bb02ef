//! The mage's staff, which stands upright through the grip. It is measured from the centre of its gem.

use glam::DVec3;

use super::skeleton::{GEM, GRIP, rest_position};
use super::style::Style;
use crate::color::rgb;
use crate::shape::{Shape, ring};

/// Adds all of the staff but its gem, which has a material of its own.
pub(super) fn add_staff(shape: &mut Shape, style: &Style) {
    add_shaft(shape, style);
    add_prongs(shape, style);
}

fn add_shaft(shape: &mut Shape, style: &Style) {
    const SIDES: usize = 5;
    const WOOD: u32 = 0x8A5E38;

    let wood = rgb(WOOD);
    let metal = rgb(style.trim);
    let level = |[x, y]: [f64; 2], radius, color| {
        ring(rest_position(GEM) + DVec3::new(x, y, 0.0), radius, color).on_joint(GRIP)
    };
    let spike = level([0.0, -1.67], 0.0, metal);
    let foot = level([0.0, -1.58], 0.02, wood);
    let lower_bend = level([0.012, -1.15], 0.02, wood);
    let grip = level([0.0, -0.72], 0.022, wood);
    let upper_bend = level([-0.016, -0.42], 0.022, wood);
    let collar = level([0.0, -0.22], 0.027, metal);
    let cup = level([0.0, -0.16], 0.045, metal);
    let top = level([0.0, -0.13], 0.0, metal);
    shape.loft(SIDES, &[spike, foot, lower_bend, grip, upper_bend, collar, cup, top]);
}

/// Adds the claws that curve around the gem.
fn add_prongs(shape: &mut Shape, style: &Style) {
    const PRONG_COUNT: usize = 3;
    const SIDES: usize = 3;

    let metal = rgb(style.trim);
    // The corners of a unit ring give evenly spread directions.
    for corner in ring(DVec3::ZERO, 1.0, metal).corners(PRONG_COUNT) {
        let level = |outward: f64, upward: f64, radius| {
            ring(rest_position(GEM) + corner.position * outward + DVec3::Y * upward, radius, metal).on_joint(GRIP)
        };
        let root = level(0.02, -0.18, 0.016);
        let bend = level(0.085, -0.09, 0.018);
        let widest = level(0.1, -0.01, 0.013);
        let tip = level(0.075, 0.07, 0.0);
        shape.loft(SIDES, &[root, bend, widest, tip]);
    }
}

pub(super) fn gem(style: &Style) -> Shape {
    const SIDES: usize = 6;

    let level =
        |upward: f64, radius| ring(rest_position(GEM) + DVec3::Y * upward, radius, rgb(style.gem)).on_joint(GRIP);
    let lower_tip = level(-0.1, 0.0);
    let girdle = level(-0.025, 0.058);
    let shoulder = level(0.035, 0.052);
    let upper_tip = level(0.12, 0.0);
    let mut shape = Shape::default();
    shape.loft(SIDES, &[lower_tip, girdle, shoulder, upper_tip]);
    shape
}

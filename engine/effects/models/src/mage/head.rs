//! The mage's face, hair and hat.

use std::ops::Range;

use glam::DVec3;

use super::skeleton::{CHEST, HAT_TIP, HEAD};
use super::style::Style;
use crate::color::{rgb, shade};
use crate::shape::{Shape, ring};

/// A pointed tuft of hair on the mage's left. The one on the right is its mirror image.
struct Tuft {
    root: [f64; 3],
    middle: [f64; 3],
    tip: [f64; 3],
    /// The tuft's radius at its middle.
    radius: f64,
}

const EYEBROW: Tuft =
    Tuft { root: [0.015, 1.468, 0.14], middle: [0.05, 1.478, 0.14], tip: [0.115, 1.485, 0.115], radius: 0.018 };
const MOUSTACHE: Tuft =
    Tuft { root: [0.0, 1.385, 0.165], middle: [0.04, 1.368, 0.175], tip: [0.115, 1.325, 0.175], radius: 0.028 };

pub(super) fn add_head(shape: &mut Shape, style: &Style) {
    add_skull(shape, style);
    add_beard(shape, style);
    add_nose(shape, style);
    for x_sign in [-1.0, 1.0] {
        add_eye(shape, x_sign);
        add_tuft(shape, style, &EYEBROW, x_sign);
        add_tuft(shape, style, &MOUSTACHE, x_sign);
    }
    add_hat(shape, style);
}

fn add_skull(shape: &mut Shape, style: &Style) {
    const SIDES: usize = 8;
    /// Hair covers these sides, which leaves three for the face.
    const HAIR_SIDES: Range<usize> = 1..6;

    let level = |height, radius| {
        let mut corners = ring([0.0, height, 0.01], radius, rgb(style.skin)).on_joint(HEAD).corners(SIDES);
        for corner in &mut corners[HAIR_SIDES] {
            corner.color = rgb(style.hair);
        }
        corners
    };
    let jaw = level(1.29, 0.09);
    let cheeks = level(1.35, 0.135);
    let temples = level(1.45, 0.14);
    let under_hat = level(1.56, 0.115);
    shape.join_faceted(&[jaw, cheeks, temples, under_hat]);
}

fn add_beard(shape: &mut Shape, style: &Style) {
    const SIDES: usize = 8;
    const CHIN_HEIGHT: f64 = 1.3;
    const TOP_CENTRE: [f64; 3] = [0.0, 1.385, 0.045];

    let hair = rgb(style.hair);
    // The lower a ring hangs, the more it lies on the chest instead of following the head.
    let tip = ring([0.0, CHIN_HEIGHT - style.beard_metres, 0.235], 0.0, hair).between_joints(HEAD, CHEST, 0.8);
    let middle_height = CHIN_HEIGHT - 0.45 * style.beard_metres;
    let middle = ring([0.0, middle_height, 0.17], 0.085, hair).scale_depth(0.7).between_joints(HEAD, CHEST, 0.5);
    let jaw = ring([0.0, 1.32, 0.085], 0.135, hair).scale_depth(0.8).on_joint(HEAD);
    let cheeks = ring(TOP_CENTRE, 0.135, hair).scale_depth(0.8).across([0.0, 1.0, 0.2]).on_joint(HEAD);
    let inside = ring(TOP_CENTRE, 0.0, hair).on_joint(HEAD);
    shape.loft(SIDES, &[tip, middle, jaw, cheeks, inside]);
}

fn add_nose(shape: &mut Shape, style: &Style) {
    const SIDES: usize = 5;
    /// This multiplies the skin's colour, to redden it.
    const FLUSH: u32 = 0xFFE0D8;

    let color = rgb(style.skin) * rgb(FLUSH);
    let underside = ring([0.0, 1.38, 0.15], 0.0, color);
    let nostrils = ring([0.0, 1.395, 0.155], 0.034, color);
    let bridge = ring([0.0, 1.46, 0.135], 0.0, color);
    shape.loft(SIDES, &[underside, nostrils, bridge].map(|ring| ring.on_joint(HEAD)));
}

fn add_eye(shape: &mut Shape, x_sign: f64) {
    const SIDES: usize = 6;
    const COLOR: u32 = 0x201820;
    const FROM_MIDDLE: f64 = 0.055;
    const HEIGHT: f64 = 1.44;
    /// An eye is this tall for its width.
    const TALLNESS: f64 = 1.3;

    let level = |z, radius| {
        ring([x_sign * FROM_MIDDLE, HEIGHT, z], radius, rgb(COLOR))
            .scale_depth(TALLNESS)
            .across(DVec3::Z)
            .on_joint(HEAD)
    };
    let socket = level(0.125, 0.017);
    let front = level(0.144, 0.015);
    let centre = level(0.146, 0.0);
    shape.loft(SIDES, &[socket, front, centre]);
}

fn add_tuft(shape: &mut Shape, style: &Style, tuft: &Tuft, x_sign: f64) {
    const SIDES: usize = 4;
    /// A tuft is a little lighter than the beard, so that it shows against it.
    const LIGHTNESS: f64 = 1.1;

    let mirrored = |[x, y, z]: [f64; 3]| DVec3::new(x_sign * x, y, z);
    let axis = mirrored(tuft.tip) - mirrored(tuft.root);
    let color = shade(rgb(style.hair), LIGHTNESS);
    let level = |centre, radius| ring(mirrored(centre), radius, color).across(axis).on_joint(HEAD);
    shape.loft(SIDES, &[level(tuft.root, 0.0), level(tuft.middle, tuft.radius), level(tuft.tip, 0.0)]);
}

fn add_hat(shape: &mut Shape, style: &Style) {
    const SIDES: usize = 10;
    const BRIM_CENTRE: DVec3 = DVec3::new(0.0, 1.505, 0.0);
    /// The hat is tipped back, so that a camera above still sees the face.
    const UP: DVec3 = DVec3::new(0.0, 1.0, -0.24);

    let cloak = rgb(style.cloak);
    let level = |height: f64, radius, color| ring(BRIM_CENTRE + UP * height, radius, color).across(UP).on_joint(HEAD);
    let underside = level(0.0, 0.1, shade(cloak, 0.6));
    let lower_rim = level(-0.015, 0.27, shade(cloak, 1.3));
    let upper_rim = level(0.0, 0.275, cloak);
    let band = level(0.03, 0.15, rgb(style.trim));
    let above_band = level(0.075, 0.135, cloak);
    let cone = level(0.18, 0.085, cloak).between_joints(HEAD, HAT_TIP, 0.4);
    // The top flops over backwards.
    let bend = ring([0.01, 1.785, -0.09], 0.052, cloak).across([0.1, 1.0, -0.8]).on_joint(HAT_TIP);
    let flop = ring([0.03, 1.815, -0.17], 0.028, cloak).across([0.2, 0.0, -1.0]).on_joint(HAT_TIP);
    let tip = ring([0.06, 1.76, -0.26], 0.0, cloak).on_joint(HAT_TIP);
    shape.loft(SIDES, &[underside, lower_rim, upper_rim, band, above_band, cone, bend, flop, tip]);
}

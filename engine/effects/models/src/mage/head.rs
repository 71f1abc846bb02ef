//! The mage's face, hair and hat.

use glam::DVec3;

use super::Look;
use super::rig::{CHEST, HAT_TIP, HEAD};
use crate::shape::{Shape, rgb, ring, shade};

pub(super) fn add(shape: &mut Shape, look: &Look) {
    skull(shape, look);
    face(shape, look);
    hat(shape, look);
}

fn skull(shape: &mut Shape, look: &Look) {
    let levels = [(1.29, 0.09), (1.35, 0.135), (1.45, 0.14), (1.56, 0.115)];
    shape.facets(&levels.map(|(height, radius)| {
        let mut corners = ring([0.0, height, 0.01], radius, rgb(look.skin)).on(HEAD).corners(8);
        corners[1..6].iter_mut().for_each(|corner| corner.color = rgb(look.hair));
        corners
    }));
}

fn face(shape: &mut Shape, look: &Look) {
    let (hair, skin) = (rgb(look.hair), rgb(look.skin));
    let beard = [
        ring([0.0, 1.3 - look.beard_metres, 0.235], 0.0, hair).between(HEAD, CHEST, 0.8),
        ring([0.0, 1.3 - 0.45 * look.beard_metres, 0.17], 0.085, hair).deep(0.7).between(HEAD, CHEST, 0.5),
        ring([0.0, 1.32, 0.085], 0.135, hair).deep(0.8).on(HEAD),
        ring([0.0, 1.385, 0.045], 0.135, hair).deep(0.8).across([0.0, 1.0, 0.2]).on(HEAD),
        ring([0.0, 1.385, 0.045], 0.0, hair).on(HEAD),
    ];
    shape.loft(8, &beard);
    let nose = [(1.38, 0.15, 0.0), (1.395, 0.155, 0.034), (1.46, 0.135, 0.0)];
    shape.loft(5, &nose.map(|(y, z, radius)| ring([0.0, y, z], radius, skin * rgb(0xFFE0D8)).on(HEAD)));
    for side in [-1.0, 1.0] {
        let eye = [(0.125, 0.017), (0.144, 0.015), (0.146, 0.0)];
        shape.loft(
            6,
            &eye.map(|(z, radius)| {
                ring([side * 0.055, 1.44, z], radius, rgb(0x201820)).deep(1.3).across(DVec3::Z).on(HEAD)
            }),
        );
        let mut tuft = |points: [[f64; 3]; 3], radius: f64| {
            let [from, middle, to] = points.map(|[x, y, z]| DVec3::new(side * x, y, z));
            let rings = [(from, 0.0), (middle, radius), (to, 0.0)];
            shape.loft(4, &rings.map(|(at, radius)| ring(at, radius, shade(hair, 1.1)).across(to - from).on(HEAD)));
        };
        tuft([[0.015, 1.468, 0.14], [0.05, 1.478, 0.14], [0.115, 1.485, 0.115]], 0.018);
        tuft([[0.0, 1.385, 0.165], [0.04, 1.368, 0.175], [0.115, 1.325, 0.175]], 0.028);
    }
}

fn hat(shape: &mut Shape, look: &Look) {
    const SIDES: usize = 10;
    // Tipped back, so that a camera above still sees the face.
    const UP: [f64; 3] = [0.0, 1.0, -0.24];
    let (cloak, trim) = (rgb(look.cloak), rgb(look.trim));
    let level = |height: f64, radius, color| {
        ring(DVec3::new(0.0, 1.505, 0.0) + DVec3::from(UP) * height, radius, color).across(UP).on(HEAD)
    };
    let rings = [
        level(0.0, 0.1, shade(cloak, 0.6)),
        level(-0.015, 0.27, shade(cloak, 1.3)),
        level(0.0, 0.275, cloak),
        level(0.03, 0.15, trim),
        level(0.075, 0.135, cloak),
        level(0.18, 0.085, cloak).between(HEAD, HAT_TIP, 0.4),
        ring([0.01, 1.785, -0.09], 0.052, cloak).across([0.1, 1.0, -0.8]).on(HAT_TIP),
        ring([0.03, 1.815, -0.17], 0.028, cloak).across([0.2, 0.0, -1.0]).on(HAT_TIP),
        ring([0.06, 1.76, -0.26], 0.0, cloak).on(HAT_TIP),
    ];
    shape.loft(SIDES, &rings);
}

//! The mage from the neck down.

use glam::DVec3;

use super::rig::{CHEST, FREE_ARM, HIPS, LEGS, STAFF_ARM, place};
use super::{LEATHER, Look};
use crate::shape::{Shape, rgb, ring, shade};

const SIDES: usize = 12;

pub(super) fn add(shape: &mut Shape, look: &Look) {
    skirt(shape, look);
    torso(shape, look);
    belt(shape, look);
    [FREE_ARM, STAFF_ARM].into_iter().for_each(|joints| arm(shape, look, joints));
    LEGS.into_iter().for_each(|joints| boot(shape, joints));
}

fn skirt(shape: &mut Shape, look: &Look) {
    let (robe, trim, cloak) = (rgb(look.robe), rgb(look.trim), rgb(look.cloak));
    // Height, radius, colour, the front panel's colour, and how far it follows the legs.
    let levels = [
        (0.3, 0.0, shade(cloak, 0.3), shade(cloak, 0.3), 0.0),
        (0.15, 0.335, trim, trim, 0.5),
        (0.21, 0.32, shade(robe, 0.85), cloak, 0.46),
        (0.55, 0.25, robe, cloak, 0.22),
        (0.88, 0.175, robe, cloak, 0.0),
    ];
    let loops = levels.map(|(height, radius, color, panel, follow)| {
        let mut corners = ring([0.0, height, 0.0], radius, color).deep(0.85).corners(SIDES);
        corners[SIDES - 1].color = panel;
        for (side, corner) in corners.iter_mut().enumerate() {
            let pleat = if side.min(SIDES - 1 - side) % 2 == 1 { 1.0 - 0.2 * follow } else { 1.0 };
            corner.position *= DVec3::new(pleat, 1.0, pleat);
            corner.joints = [HIPS, LEGS[usize::from(corner.position.x < 0.0)][0]];
            corner.share = follow * (0.4 + 3.0 * corner.position.x.abs()).min(1.0);
        }
        corners
    });
    shape.facets(&loops);
}

fn torso(shape: &mut Shape, look: &Look) {
    let (robe, trim, cloak) = (rgb(look.robe), rgb(look.trim), rgb(look.cloak));
    let level = |height, radius, color| ring([0.0, height, 0.0], radius, color).deep(0.8);
    shape.loft(
        SIDES,
        &[level(0.92, 0.18, robe).on(HIPS), level(1.05, 0.2, robe).on(CHEST), level(1.22, 0.19, robe).on(CHEST)],
    );

    let mantle = [
        (1.2, 0.0, shade(cloak, 0.4)),
        (1.11, 0.315, trim),
        (1.14, 0.305, cloak),
        (1.26, 0.245, cloak),
        (1.33, 0.08, cloak),
    ];
    shape.facets(&mantle.map(|(height, radius, color)| {
        let mut corners = level(height, radius, color).deep(0.85).on(CHEST).corners(SIDES);
        // The hem rides up over the arms, and hangs lower behind.
        for corner in corners.iter_mut().filter(|_| height < 1.2) {
            let DVec3 { x, z, .. } = corner.position;
            corner.position.y += 0.25 * x.abs() - 0.05 + 0.4 * z.min(0.0);
        }
        corners
    }));
}

fn belt(shape: &mut Shape, look: &Look) {
    let (leather, trim) = (rgb(LEATHER), rgb(look.trim));
    let strap = [(0.86, 0.17), (0.86, 0.195), (0.94, 0.195), (0.94, 0.17)];
    shape.loft(SIDES, &strap.map(|(height, radius)| ring([0.0, height, 0.0], radius, leather).deep(0.85).on(HIPS)));
    let buckle = [(0.155, 0.065), (0.18, 0.055), (0.18, 0.0)];
    shape.loft(6, &buckle.map(|(z, radius)| ring([0.0, 0.9, z], radius, trim).across(DVec3::Z).on(HIPS)));
    let pouch = [(0.7, 0.0), (0.72, 0.055), (0.79, 0.06), (0.85, 0.025), (0.88, 0.0)];
    shape.loft(5, &pouch.map(|(height, radius)| ring([0.14, height, 0.15], radius, rgb(0x9A6A3C)).on(HIPS)));
}

fn arm(shape: &mut Shape, look: &Look, [shoulder, elbow, hand]: [u8; 3]) {
    let (robe, trim, skin) = (rgb(look.robe), rgb(look.trim), rgb(look.skin));
    let (upper, lower) = ((place(elbow) - place(shoulder)).normalize(), (place(hand) - place(elbow)).normalize());
    let from_hand = |metres: f64, radius, color| ring(place(hand) + lower * metres, radius, color).across(lower);
    let sleeve = [
        ring(place(shoulder), 0.06, robe).across(upper).between(shoulder, CHEST, 0.3),
        ring(place(elbow), 0.072, robe).across(upper + lower).between(shoulder, elbow, 0.5),
        from_hand(-0.095, 0.095, trim).on(elbow),
        from_hand(-0.06, 0.102, shade(robe, 0.25)).on(elbow),
        from_hand(-0.11, 0.0, robe).on(elbow),
    ];
    shape.loft(7, &sleeve);
    let fist = [
        from_hand(-0.11, 0.03, skin).on(elbow),
        from_hand(-0.025, 0.052, skin).on(hand),
        from_hand(0.035, 0.05, skin).on(hand),
        from_hand(0.062, 0.0, skin).on(hand),
    ];
    shape.loft(6, &fist);
}

fn boot(shape: &mut Shape, [leg, foot]: [u8; 2]) {
    let (leather, x) = (rgb(LEATHER), place(foot).x);
    let rings = [
        ring([x, 0.0, 0.06], 0.0, shade(leather, 0.4)).on(foot),
        ring([x, 0.0, 0.06], 0.072, shade(leather, 0.4)).deep(2.1).on(foot),
        ring([x, 0.025, 0.06], 0.075, leather).deep(2.1).on(foot),
        ring([x, 0.08, 0.045], 0.065, leather).deep(1.9).on(foot),
        ring([x, 0.13, 0.0], 0.055, leather).between(foot, leg, 0.5),
        ring([x * 0.8, 0.36, 0.0], 0.06, leather).between(leg, HIPS, 0.5),
    ];
    shape.loft(7, &rings);
}

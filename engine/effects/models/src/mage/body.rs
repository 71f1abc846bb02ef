//! The mage from the neck down.

use glam::{DVec3, DVec4};

use super::skeleton::{Arm, CHEST, FREE_ARM, HIPS, LEFT_LEG, Leg, RIGHT_LEG, STAFF_ARM, rest_position};
use super::style::Style;
use crate::color::{rgb, shade};
use crate::shape::{Corner, Shape, ring, ring_at_height};

/// The sides of the robe, the mantle and the belt.
const SIDES: usize = 12;
/// The skirt and the belt are this deep for their width.
const SKIRT_DEPTH: f64 = 0.85;
/// The torso is this deep for its width.
const TORSO_DEPTH: f64 = 0.8;
/// The colour of the belt and the boots.
const LEATHER: u32 = 0x5E3D28;

pub(super) fn add_body(shape: &mut Shape, style: &Style) {
    add_skirt(shape, style);
    add_torso(shape, style);
    add_mantle(shape, style);
    add_belt(shape, style);
    add_pouch(shape);
    add_arm(shape, style, &FREE_ARM);
    add_arm(shape, style, &STAFF_ARM);
    add_boot(shape, &LEFT_LEG);
    add_boot(shape, &RIGHT_LEG);
}

/// One ring of the robe's skirt.
struct SkirtRing {
    height: f64,
    radius: f64,
    color: DVec4,
    /// The colour of the front panel.
    panel: DVec4,
    /// The weight with which the ring's sides follow the legs.
    follow: f64,
}

impl SkirtRing {
    fn corners(self) -> Vec<Corner> {
        /// The pleats are deeper where the skirt moves more.
        const PLEAT_DEPTH: f64 = 0.2;
        /// The skirt's middle follows a leg by only this share of what its sides do.
        const MIDDLE_FOLLOW: f64 = 0.4;
        const FOLLOW_GAIN_PER_METRE: f64 = 3.0;

        let mut corners = ring_at_height(self.height, self.radius, self.color).scale_depth(SKIRT_DEPTH).corners(SIDES);
        corners[SIDES - 1].color = self.panel;
        for (side, corner) in corners.iter_mut().enumerate() {
            // Counting from the front on both sides keeps the pleats symmetrical.
            let is_pleat = side.min(SIDES - 1 - side) % 2 == 1;
            let reach = if is_pleat { 1.0 - PLEAT_DEPTH * self.follow } else { 1.0 };
            corner.position *= DVec3::new(reach, 1.0, reach);
            let leg = if corner.position.x < 0.0 { RIGHT_LEG } else { LEFT_LEG };
            corner.joints = [HIPS, leg.slide];
            corner.second_weight =
                self.follow * (MIDDLE_FOLLOW + FOLLOW_GAIN_PER_METRE * corner.position.x.abs()).min(1.0);
        }
        corners
    }
}

fn add_skirt(shape: &mut Shape, style: &Style) {
    let robe = rgb(style.robe);
    let trim = rgb(style.trim);
    let cloak = rgb(style.cloak);
    let lining = shade(cloak, 0.3);
    let inside = SkirtRing { height: 0.3, radius: 0.0, color: lining, panel: lining, follow: 0.0 };
    let hem = SkirtRing { height: 0.15, radius: 0.335, color: trim, panel: trim, follow: 0.5 };
    let shins = SkirtRing { height: 0.21, radius: 0.32, color: shade(robe, 0.85), panel: cloak, follow: 0.46 };
    let knees = SkirtRing { height: 0.55, radius: 0.25, color: robe, panel: cloak, follow: 0.22 };
    let waist = SkirtRing { height: 0.88, radius: 0.175, color: robe, panel: cloak, follow: 0.0 };
    shape.join_faceted(&[inside, hem, shins, knees, waist].map(SkirtRing::corners));
}

fn add_torso(shape: &mut Shape, style: &Style) {
    let robe = rgb(style.robe);
    let waist = ring_at_height(0.92, 0.18, robe).on_joint(HIPS);
    let chest = ring_at_height(1.05, 0.2, robe).on_joint(CHEST);
    let shoulders = ring_at_height(1.22, 0.19, robe).on_joint(CHEST);
    shape.loft(SIDES, &[waist, chest, shoulders].map(|ring| ring.scale_depth(TORSO_DEPTH)));
}

fn add_mantle(shape: &mut Shape, style: &Style) {
    /// The mantle is this deep for its width, against the torso.
    const DEPTH: f64 = 0.85;

    let cloak = rgb(style.cloak);
    let level = |height, radius, color| {
        ring_at_height(height, radius, color).scale_depth(TORSO_DEPTH).scale_depth(DEPTH).on_joint(CHEST).corners(SIDES)
    };
    let inside = level(1.2, 0.0, shade(cloak, 0.4));
    let hem = draped(level(1.11, 0.315, rgb(style.trim)));
    let above_hem = draped(level(1.14, 0.305, cloak));
    let shoulders = level(1.26, 0.245, cloak);
    let collar = level(1.33, 0.08, cloak);
    shape.join_faceted(&[inside, hem, above_hem, shoulders, collar]);
}

/// Makes a hem ride up over the arms, and hang lower behind.
fn draped(mut hem: Vec<Corner>) -> Vec<Corner> {
    const SIDE_SLOPE: f64 = 0.25;
    const FRONT_DROP_METRES: f64 = 0.05;
    const BACK_SLOPE: f64 = 0.4;

    for corner in &mut hem {
        let DVec3 { x, z, .. } = corner.position;
        corner.position.y += SIDE_SLOPE * x.abs() - FRONT_DROP_METRES + BACK_SLOPE * z.min(0.0);
    }
    hem
}

fn add_belt(shape: &mut Shape, style: &Style) {
    const BOTTOM: f64 = 0.86;
    const TOP: f64 = 0.94;
    const INNER_RADIUS: f64 = 0.17;
    const OUTER_RADIUS: f64 = 0.195;
    const BUCKLE_HEIGHT: f64 = 0.9;
    const BUCKLE_SIDES: usize = 6;

    let strap = |height, radius| ring_at_height(height, radius, rgb(LEATHER)).scale_depth(SKIRT_DEPTH).on_joint(HIPS);
    shape.loft(
        SIDES,
        &[strap(BOTTOM, INNER_RADIUS), strap(BOTTOM, OUTER_RADIUS), strap(TOP, OUTER_RADIUS), strap(TOP, INNER_RADIUS)],
    );

    let buckle = |z, radius| ring([0.0, BUCKLE_HEIGHT, z], radius, rgb(style.trim)).across(DVec3::Z).on_joint(HIPS);
    let back = buckle(0.155, 0.065);
    let front = buckle(0.18, 0.055);
    let centre = buckle(0.18, 0.0);
    shape.loft(BUCKLE_SIDES, &[back, front, centre]);
}

fn add_pouch(shape: &mut Shape) {
    const COLOR: u32 = 0x9A6A3C;
    const POUCH_SIDES: usize = 5;

    let level = |height, radius| ring([0.14, height, 0.15], radius, rgb(COLOR)).on_joint(HIPS);
    let bottom = level(0.7, 0.0);
    let base = level(0.72, 0.055);
    let belly = level(0.79, 0.06);
    let neck = level(0.85, 0.025);
    let knot = level(0.88, 0.0);
    shape.loft(POUCH_SIDES, &[bottom, base, belly, neck, knot]);
}

fn add_arm(shape: &mut Shape, style: &Style, &Arm { shoulder, elbow, hand }: &Arm) {
    const SLEEVE_SIDES: usize = 7;
    const FIST_SIDES: usize = 6;

    let robe = rgb(style.robe);
    let upper_arm = (rest_position(elbow) - rest_position(shoulder)).normalize();
    let forearm = (rest_position(hand) - rest_position(elbow)).normalize();
    let past_hand =
        |metres: f64, radius, color| ring(rest_position(hand) + forearm * metres, radius, color).across(forearm);

    let top = ring(rest_position(shoulder), 0.06, robe).across(upper_arm).between_joints(shoulder, CHEST, 0.3);
    let bend = ring(rest_position(elbow), 0.072, robe).across(upper_arm + forearm).between_joints(shoulder, elbow, 0.5);
    let cuff = past_hand(-0.095, 0.095, rgb(style.trim)).on_joint(elbow);
    let opening = past_hand(-0.06, 0.102, shade(robe, 0.25)).on_joint(elbow);
    let inside = past_hand(-0.11, 0.0, robe).on_joint(elbow);
    shape.loft(SLEEVE_SIDES, &[top, bend, cuff, opening, inside]);

    let skin = rgb(style.skin);
    let wrist = past_hand(-0.11, 0.03, skin).on_joint(elbow);
    let palm = past_hand(-0.025, 0.052, skin).on_joint(hand);
    let knuckles = past_hand(0.035, 0.05, skin).on_joint(hand);
    let tip = past_hand(0.062, 0.0, skin).on_joint(hand);
    shape.loft(FIST_SIDES, &[wrist, palm, knuckles, tip]);
}

fn add_boot(shape: &mut Shape, &Leg { slide, foot }: &Leg) {
    const BOOT_SIDES: usize = 7;
    /// The sole is this long for its width.
    const SOLE_DEPTH: f64 = 2.1;

    let leather = rgb(LEATHER);
    let dark_leather = shade(leather, 0.4);
    let x = rest_position(foot).x;
    let underside = ring([x, 0.0, 0.06], 0.0, dark_leather).on_joint(foot);
    let sole = ring([x, 0.0, 0.06], 0.072, dark_leather).scale_depth(SOLE_DEPTH).on_joint(foot);
    let welt = ring([x, 0.025, 0.06], 0.075, leather).scale_depth(SOLE_DEPTH).on_joint(foot);
    let instep = ring([x, 0.08, 0.045], 0.065, leather).scale_depth(1.9).on_joint(foot);
    let ankle = ring([x, 0.13, 0.0], 0.055, leather).between_joints(foot, slide, 0.5);
    let calf = ring([x * 0.8, 0.36, 0.0], 0.06, leather).between_joints(slide, HIPS, 0.5);
    shape.loft(BOOT_SIDES, &[underside, sole, welt, instep, ankle, calf]);
}

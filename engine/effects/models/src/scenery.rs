//! The pine, the boulder and the shard.

use glam::DVec3;

use crate::color::{WHITE, rgb, shade};
use crate::model::{Material, Model};
use crate::noise::random;
use crate::shape::{Corner, Ring, Shape, normal, ring, ring_at_height};

/// One cone of a pine's boughs.
struct Tier {
    rim_height: f64,
    radius: f64,
    top_height: f64,
    color: u32,
}

/// A pine's tiers from the lowest, each a little lighter than the one below.
const TIERS: [Tier; 5] = [
    Tier { rim_height: 0.95, radius: 1.55, top_height: 2.6, color: 0x27603F },
    Tier { rim_height: 1.75, radius: 1.28, top_height: 3.25, color: 0x2C6C42 },
    Tier { rim_height: 2.5, radius: 1.02, top_height: 3.85, color: 0x357A47 },
    Tier { rim_height: 3.2, radius: 0.76, top_height: 4.4, color: 0x41884C },
    Tier { rim_height: 3.9, radius: 0.5, top_height: 5.0, color: 0x509652 },
];

pub(crate) fn pine() -> Model {
    const BARK: u32 = 0x6B4630;
    const TRUNK_SIDES: usize = 7;
    const MOTTLING: f64 = 0.12;

    let bark = rgb(BARK);
    let foot = ring_at_height(0.0, 0.3, shade(bark, 0.8));
    let above_roots = ring_at_height(0.25, 0.19, bark);
    let among_boughs = ring_at_height(1.6, 0.14, bark);
    let mut shape = Shape::default();
    shape.loft(TRUNK_SIDES, &[foot, above_roots, among_boughs]);
    for (index, tier) in TIERS.iter().enumerate() {
        add_tier(&mut shape, tier, index);
    }
    shape.mottle(MOTTLING);
    Model::rigid(shape, Material::Matte)
}

fn add_tier(shape: &mut Shape, &Tier { rim_height, radius, top_height, color }: &Tier, tier_index: usize) {
    const SIDES: usize = 14;
    // These are shares of the tier's radius.
    const NOTCH_REACH: f64 = 0.76;
    const TIP_LIFT: f64 = -0.06;
    const NOTCH_LIFT: f64 = 0.1;
    const REACH_VARIATION: f64 = 0.08;
    const LIFT_VARIATION: f64 = 0.04;

    let color = rgb(color);
    let mut rim = ring_at_height(rim_height, radius, color).corners(SIDES);
    for (side, corner) in rim.iter_mut().enumerate() {
        // Drooping tips alternate with notches, and each tier's tips are over the notches below.
        let is_tip = (side + tier_index).is_multiple_of(2);
        let mean_reach = if is_tip { 1.0 } else { NOTCH_REACH };
        let mean_lift = if is_tip { TIP_LIFT } else { NOTCH_LIFT };
        let reach = mean_reach + REACH_VARIATION * random([tier_index, side, 1]);
        corner.position *= DVec3::new(reach, 1.0, reach);
        corner.position.y += radius * (mean_lift + LIFT_VARIATION * random([tier_index, side, 2]));
    }
    let rise = top_height - rim_height;
    let underside = ring_at_height(rim_height + 0.25 * rise, 0.0, shade(color, 0.5)).corners(SIDES);
    let waist = ring_at_height(rim_height + 0.42 * rise, 0.44 * radius, shade(color, 0.8)).corners(SIDES);
    let top = ring_at_height(top_height, 0.0, color).corners(SIDES);
    shape.join_faceted(&[underside, rim, waist, top]);
}

pub(crate) fn boulder() -> Model {
    const STONE: u32 = 0x8A8A90;
    const MOSS: u32 = 0x6F8A4E;
    const SIDES: usize = 8;
    const DEPTH: f64 = 0.85;
    const ROUGHNESS: Roughness = Roughness { metres: 0.065, seed: 3 };
    /// Moss grows on the faces that look nearly this way.
    const MOSS_DIRECTION: DVec3 = DVec3::new(-0.3, 0.9, 0.3);
    const MOSS_COSINE_MIN: f64 = 0.86;
    const MOTTLING: f64 = 0.14;

    let stone = rgb(STONE);
    let underside = ring_at_height(0.0, 0.0, stone);
    let foot = ring_at_height(0.0, 0.5, shade(stone, 0.7)).scale_depth(DEPTH);
    let belly = ring_at_height(0.2, 0.56, stone).scale_depth(DEPTH);
    let shoulder = ring([-0.03, 0.46, 0.0], 0.46, stone).scale_depth(DEPTH);
    let crown = ring([-0.08, 0.65, 0.02], 0.24, stone).scale_depth(DEPTH);
    let top = ring([-0.08, 0.7, 0.0], 0.0, stone);
    let mut shape = Shape::default();
    shape.join_faceted(&roughened(&[underside, foot, belly, shoulder, crown, top], SIDES, ROUGHNESS));

    for triangle in &mut shape.triangles {
        if normal(triangle).dot(MOSS_DIRECTION) > MOSS_COSINE_MIN {
            for corner in triangle {
                corner.color = rgb(MOSS);
            }
        }
    }
    shape.mottle(MOTTLING);
    Model::rigid(shape, Material::Matte)
}

pub(crate) fn shard() -> Model {
    const SIDES: usize = 5;
    const ROUGHNESS: Roughness = Roughness { metres: 0.06, seed: 11 };

    let lower_tip = ring_at_height(-0.5, 0.0, WHITE);
    let belly = ring([0.03, -0.2, 0.0], 0.3, WHITE).scale_depth(0.55);
    let shoulder = ring([-0.03, 0.14, 0.0], 0.22, WHITE).scale_depth(0.6);
    let upper_tip = ring_at_height(0.5, 0.0, WHITE);
    let mut shape = Shape::default();
    shape.join_faceted(&roughened(&[lower_tip, belly, shoulder, upper_tip], SIDES, ROUGHNESS));
    Model::rigid(shape, Material::Matte)
}

struct Roughness {
    /// The most that a corner is moved on each axis.
    metres: f64,
    seed: usize,
}

/// Returns the rings' corners, each moved at random. The two ends stay closed, and corners on the ground stay there.
fn roughened(rings: &[Ring], sides: usize, Roughness { metres, seed }: Roughness) -> Vec<Vec<Corner>> {
    let mut loops: Vec<_> = rings.iter().map(|ring| ring.corners(sides)).collect();
    let last_level = rings.len() - 1;
    for (level, corners) in loops.iter_mut().enumerate().take(last_level).skip(1) {
        for (side, corner) in corners.iter_mut().enumerate() {
            let mut shift = DVec3::from([0, 1, 2].map(|axis| metres * random([level, side, seed + axis])));
            if corner.position.y == 0.0 {
                shift.y = 0.0;
            }
            corner.position += shift;
        }
    }
    loops
}

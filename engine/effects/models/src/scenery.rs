//! The pine, the boulder and the shard.

use glam::{DVec3, DVec4};

use crate::figure::{Figure, Surface};
use crate::noise::scatter;
use crate::shape::{Corner, Ring, Shape, normal, rgb, ring, shade};

pub(crate) fn pine() -> Figure {
    const SIDES: usize = 14;
    let mut shape = Shape::default();
    let bark = rgb(0x6B4630);
    shape.loft(
        7,
        &[ring([0.0; 3], 0.3, shade(bark, 0.8)), ring([0.0, 0.25, 0.0], 0.19, bark), ring([0.0, 1.6, 0.0], 0.14, bark)],
    );
    // Each tier's rim height, radius, top height and colour.
    let tiers = [
        (0.95, 1.55, 2.6, 0x27603F),
        (1.75, 1.28, 3.25, 0x2C6C42),
        (2.5, 1.02, 3.85, 0x357A47),
        (3.2, 0.76, 4.4, 0x41884C),
        (3.9, 0.5, 5.0, 0x509652),
    ];
    for (tier, (rim, radius, top, color)) in tiers.into_iter().enumerate() {
        let (color, rise) = (rgb(color), top - rim);
        let mut boughs = ring([0.0, rim, 0.0], radius, color).corners(SIDES);
        for (side, corner) in boughs.iter_mut().enumerate() {
            // Drooping tips alternate with notches, and each tier's tips are over the notches below.
            let (reach, lift) = if (side + tier) % 2 == 0 { (1.0, -0.06) } else { (0.76, 0.1) };
            let reach = reach + 0.08 * scatter([tier, side, 1]);
            corner.position *= DVec3::new(reach, 1.0, reach);
            corner.position.y += radius * (lift + 0.04 * scatter([tier, side, 2]));
        }
        let under = ring([0.0, rim + 0.25 * rise, 0.0], 0.0, shade(color, 0.5)).corners(SIDES);
        let waist = ring([0.0, rim + 0.42 * rise, 0.0], 0.44 * radius, shade(color, 0.8)).corners(SIDES);
        shape.facets(&[under, boughs, waist, ring([0.0, top, 0.0], 0.0, color).corners(SIDES)]);
    }
    shape.mottle(0.12);
    Figure::rigid(shape, Surface::Matte)
}

pub(crate) fn boulder() -> Figure {
    let stone = rgb(0x8A8A90);
    let mut shape = Shape::default();
    let rings = [
        ring([0.0; 3], 0.0, stone),
        ring([0.0; 3], 0.5, shade(stone, 0.7)).deep(0.85),
        ring([0.0, 0.2, 0.0], 0.56, stone).deep(0.85),
        ring([-0.03, 0.46, 0.0], 0.46, stone).deep(0.85),
        ring([-0.08, 0.65, 0.02], 0.24, stone).deep(0.85),
        ring([-0.08, 0.7, 0.0], 0.0, stone),
    ];
    shape.facets(&roughened(&rings, 8, 0.065, 3));
    for triangle in &mut shape.triangles {
        if normal(triangle).dot(DVec3::new(-0.3, 0.9, 0.3)) > 0.86 {
            triangle.iter_mut().for_each(|corner| corner.color = rgb(0x6F8A4E));
        }
    }
    shape.mottle(0.14);
    Figure::rigid(shape, Surface::Matte)
}

pub(crate) fn shard() -> Figure {
    let rings = [
        ring([0.0, -0.5, 0.0], 0.0, DVec4::ONE),
        ring([0.03, -0.2, 0.0], 0.3, DVec4::ONE).deep(0.55),
        ring([-0.03, 0.14, 0.0], 0.22, DVec4::ONE).deep(0.6),
        ring([0.0, 0.5, 0.0], 0.0, DVec4::ONE),
    ];
    let mut shape = Shape::default();
    shape.facets(&roughened(&rings, 5, 0.06, 11));
    Figure::rigid(shape, Surface::Matte)
}

/// The rings' corners, each moved by up to `metres`. The two ends stay closed, and corners on the ground stay there.
fn roughened(rings: &[Ring], sides: usize, metres: f64, seed: usize) -> Vec<Vec<Corner>> {
    let mut loops: Vec<_> = rings.iter().map(|ring| ring.corners(sides)).collect();
    for (level, corners) in loops.iter_mut().enumerate().take(rings.len() - 1).skip(1) {
        for (side, corner) in corners.iter_mut().enumerate() {
            let [x, y, z] = [0, 1, 2].map(|axis| metres * scatter([level, side, seed + axis]));
            corner.position += DVec3::new(x, if corner.position.y == 0.0 { 0.0 } else { y }, z);
        }
    }
    loops
}

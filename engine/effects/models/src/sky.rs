//! The sun, the moon and the clouds.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3, DVec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::figure::{Figure, Surface, Texture};
use crate::noise::{billows, ease};
use crate::shape::{Shape, rgb, ring};

const SIDES: usize = 48;

pub(crate) fn sun() -> Figure {
    let mut rings = halo(3.0, 0.75, rgb(0xFFDF9E));
    rings.extend([(1.0, rgb(0xFFF0C0)), (0.8, rgb(0xFFFBEA)), (0.0, rgb(0xFFFFFF))]);
    Figure::rigid(disc(&rings), Surface::Sky(None))
}

pub(crate) fn moon() -> Figure {
    let mut rings = halo(2.0, 0.16, rgb(0xB4C8FF));
    rings.extend([(1.0, DVec4::ONE), (0.0, DVec4::ONE)]);
    Figure::rigid(disc(&rings), Surface::Sky(Some(Texture { png: paint(128, moon_face), repeat: false })))
}

/// Radii and colours from `outer` inwards to just outside radius 1, where the alpha is `strength`.
fn halo(outer: f64, strength: f64, color: DVec4) -> Vec<(f64, DVec4)> {
    let step = |step: u8| {
        let inward = f64::from(step) / 10.0;
        (outer + (1.04 - outer) * inward, color.with_w(strength * libm::pow(inward, 3.5)))
    };
    (0..=10).map(step).collect()
}

/// Circles in the XY plane, from the outermost in. A texture spans radius 1.
fn disc(rings: &[(f64, DVec4)]) -> Shape {
    let circle = |&(radius, color): &(f64, DVec4)| ring([0.0; 3], radius, color).across(DVec3::Z).corners(SIDES);
    let mut shape = Shape::default();
    shape.blend(&rings.iter().map(circle).collect::<Vec<_>>());
    for corner in shape.triangles.iter_mut().flatten() {
        corner.uv = 0.5 + corner.position.truncate() * DVec2::new(0.5, -0.5);
    }
    shape
}

/// Plain at the rim and beyond, since the halo stretches the texture's edge.
fn moon_face(uv: DVec2) -> DVec4 {
    const MARIA: [(f64, f64, f64); 8] = [
        (-0.28, -0.45, 0.27),
        (0.18, -0.42, 0.18),
        (0.38, -0.14, 0.2),
        (0.72, -0.3, 0.11),
        (0.6, 0.16, 0.13),
        (-0.58, -0.12, 0.28),
        (-0.24, 0.3, 0.18),
        (-0.55, 0.36, 0.11),
    ];
    const CRATERS: [(f64, f64, f64); 4] = [(-0.08, 0.7, 0.08), (-0.3, -0.1, 0.06), (0.3, 0.5, 0.07), (0.1, 0.14, 0.05)];
    let at = uv * 2.0 - 1.0;
    let distance = |&(x, y, radius): &(f64, f64, f64)| at.distance(DVec2::new(x, y)) / radius;
    // Summed, so that neighbouring maria run together.
    let depth = MARIA.iter().map(distance).map(|apart| libm::exp(-0.7 * apart * apart)).sum::<f64>();
    let sea = ease(0.25, 0.85, depth + 0.5 * billows(uv, 6, 40));
    let crater = CRATERS.iter().map(distance).fold(f64::MAX, f64::min);
    let pit = 0.16 * ease(1.0, 0.6, crater) - 0.1 * ease(0.6, 0.0, (crater - 1.2).abs());
    let dark = (0.12 + 0.6 * sea + pit + 0.25 * billows(uv, 10, 50)) * ease(0.98, 0.86, at.length());
    DVec3::new(0.95, 0.95, 0.93).lerp(DVec3::new(0.55, 0.59, 0.67), dark).extend(1.0)
}

pub(crate) fn clouds() -> Figure {
    const LEVELS: u8 = 16;
    let level = |level: u8| {
        let (height, radius) = libm::sincos(FRAC_PI_2 * f64::from(level) / f64::from(LEVELS));
        let radius = if level == LEVELS { 0.0 } else { radius };
        ring([0.0, height, 0.0], radius, DVec4::ONE.with_w(ease(0.0, 0.35, height))).corners(SIDES)
    };
    let mut shape = Shape::default();
    shape.blend(&(0..=LEVELS).map(level).collect::<Vec<_>>());
    for corner in shape.triangles.iter_mut().flatten() {
        // Projected onto a level plane overhead, so that clouds crowd together towards the horizon.
        corner.uv = DVec2::new(corner.position.x, corner.position.z) * 0.55 / (corner.position.y + 0.3);
    }
    let cover = |uv| DVec4::ONE.with_w(0.95 * libm::pow(ease(-0.04, 0.5, billows(uv, 4, 7)), 1.2));
    Figure::rigid(shape, Surface::Sky(Some(Texture { png: paint(256, cover), repeat: true })))
}

/// A square PNG of `texel`, which gives sRGB and alpha at a point of the unit square.
fn paint(side: u32, texel: impl Fn(DVec2) -> DVec4) -> Vec<u8> {
    let centre = |index: u32| (DVec2::new(f64::from(index % side), f64::from(index / side)) + 0.5) / f64::from(side);
    let channels = (0..side * side).flat_map(|index| texel(centre(index)).to_array());
    let pixels: Vec<u8> = channels.map(|channel| (channel * 255.0 + 0.5) as u8).collect();
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&pixels, side, side, image::ExtendedColorType::Rgba8)
        .expect("the pixels match the size, and memory takes any write");
    png
}

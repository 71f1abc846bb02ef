//! The sun, the moon and the clouds.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3, DVec4};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::color::{WHITE, rgb};
use crate::model::{Material, Model, Texture};
use crate::noise::{CloudNoise, smoothstep};
use crate::shape::{Shape, ring, ring_at_height};

/// The sides of every circle in the sky.
const SIDES: usize = 48;

/// One of the circles that a disc's colour blends between.
struct Circle {
    radius: f64,
    color: DVec4,
}

/// The glow around a disc of radius 1.
struct Halo {
    outer_radius: f64,
    /// The halo's alpha just outside the disc.
    inner_alpha: f64,
    color: u32,
}

impl Halo {
    /// Returns the halo's circles, from the outermost in.
    fn circles(&self) -> Vec<Circle> {
        const STEPS: u8 = 10;
        /// The gap between this and the disc softens the disc's rim.
        const INNER_RADIUS: f64 = 1.04;
        const FALLOFF_POWER: f64 = 3.5;

        let circle = |step: u8| {
            let inward = f64::from(step) / f64::from(STEPS);
            Circle {
                radius: self.outer_radius + (INNER_RADIUS - self.outer_radius) * inward,
                color: rgb(self.color).with_w(self.inner_alpha * libm::pow(inward, FALLOFF_POWER)),
            }
        };
        (0..=STEPS).map(circle).collect()
    }
}

pub(crate) fn sun() -> Model {
    let mut circles = Halo { outer_radius: 3.0, inner_alpha: 0.75, color: 0xFFDF9E }.circles();
    circles.push(Circle { radius: 1.0, color: rgb(0xFFF0C0) });
    circles.push(Circle { radius: 0.8, color: rgb(0xFFFBEA) });
    circles.push(Circle { radius: 0.0, color: WHITE });
    Model::rigid(disc(&circles), Material::Sky(None))
}

pub(crate) fn moon() -> Model {
    const TEXTURE_PIXELS: u32 = 128;

    let mut circles = Halo { outer_radius: 2.0, inner_alpha: 0.16, color: 0xB4C8FF }.circles();
    circles.push(Circle { radius: 1.0, color: WHITE });
    circles.push(Circle { radius: 0.0, color: WHITE });
    let texture = Texture { png: paint_png(TEXTURE_PIXELS, moon_face), repeats: false };
    Model::rigid(disc(&circles), Material::Sky(Some(texture)))
}

/// Joins circles in the XY plane, from the outermost in. A texture spans radius 1.
fn disc(circles: &[Circle]) -> Shape {
    let corners = |circle: &Circle| ring(DVec3::ZERO, circle.radius, circle.color).across(DVec3::Z).corners(SIDES);
    let loops: Vec<_> = circles.iter().map(corners).collect();
    let mut shape = Shape::default();
    shape.join_blended(&loops);
    for corner in shape.triangles.iter_mut().flatten() {
        // A texture's rows run down.
        corner.uv = 0.5 + corner.position.truncate() * DVec2::new(0.5, -0.5);
    }
    shape
}

/// A round mark on the moon's face, which runs from −1 to 1 with Y down.
struct Mark {
    x: f64,
    y: f64,
    radius: f64,
}

impl Mark {
    /// Returns a point's distance from the mark's centre, in the mark's radii.
    fn distance(&self, point: DVec2) -> f64 {
        point.distance(DVec2::new(self.x, self.y)) / self.radius
    }
}

const MARIA: [Mark; 8] = [
    Mark { x: -0.28, y: -0.45, radius: 0.27 },
    Mark { x: 0.18, y: -0.42, radius: 0.18 },
    Mark { x: 0.38, y: -0.14, radius: 0.2 },
    Mark { x: 0.72, y: -0.3, radius: 0.11 },
    Mark { x: 0.6, y: 0.16, radius: 0.13 },
    Mark { x: -0.58, y: -0.12, radius: 0.28 },
    Mark { x: -0.24, y: 0.3, radius: 0.18 },
    Mark { x: -0.55, y: 0.36, radius: 0.11 },
];
const CRATERS: [Mark; 4] = [
    Mark { x: -0.08, y: 0.7, radius: 0.08 },
    Mark { x: -0.3, y: -0.1, radius: 0.06 },
    Mark { x: 0.3, y: 0.5, radius: 0.07 },
    Mark { x: 0.1, y: 0.14, radius: 0.05 },
];

fn moon_face(uv: DVec2) -> DVec4 {
    const HIGHLAND_COLOR: DVec3 = DVec3::new(0.95, 0.95, 0.93);
    const MARE_COLOR: DVec3 = DVec3::new(0.55, 0.59, 0.67);
    const SHORE_NOISE: CloudNoise = CloudNoise { cells: 6, seed: 40 };
    const GRAIN_NOISE: CloudNoise = CloudNoise { cells: 10, seed: 50 };
    /// A crater's bright wall lies at this many of its radii.
    const WALL_DISTANCE: f64 = 1.2;

    let point = uv * 2.0 - 1.0;
    // The depths are summed, so that neighbouring maria run together.
    let mare_distances = MARIA.iter().map(|mare| mare.distance(point));
    let mare_depth: f64 = mare_distances.map(|distance| libm::exp(-0.7 * distance * distance)).sum();
    let within_mare = smoothstep(0.25, 0.85, mare_depth + 0.5 * SHORE_NOISE.sample(uv));

    let crater_distance = CRATERS.iter().map(|crater| crater.distance(point)).fold(f64::MAX, f64::min);
    let crater_floor = 0.16 * smoothstep(1.0, 0.6, crater_distance);
    let crater_wall = 0.1 * smoothstep(0.6, 0.0, (crater_distance - WALL_DISTANCE).abs());
    let crater = crater_floor - crater_wall;

    // The face is plain at its rim and beyond, since the halo stretches the texture's edge.
    let rim_fade = smoothstep(0.98, 0.86, point.length());
    let darkness = (0.12 + 0.6 * within_mare + crater + 0.25 * GRAIN_NOISE.sample(uv)) * rim_fade;
    HIGHLAND_COLOR.lerp(MARE_COLOR, darkness).extend(1.0)
}

pub(crate) fn clouds() -> Model {
    const LEVELS: u8 = 16;
    /// The dome fades in from the horizon up to this height.
    const FADE_HEIGHT: f64 = 0.35;
    const TEXTURE_SCALE: f64 = 0.55;
    /// The texture is projected from this far below the dome's centre, which keeps it finite at the horizon.
    const PROJECTOR_DEPTH: f64 = 0.3;
    const TEXTURE_PIXELS: u32 = 256;

    let level_corners = |level: u8| {
        let (height, cosine) = libm::sincos(FRAC_PI_2 * f64::from(level) / f64::from(LEVELS));
        // The cosine is not exactly 0 at the top, which would leave a hole.
        let radius = if level == LEVELS { 0.0 } else { cosine };
        ring_at_height(height, radius, WHITE.with_w(smoothstep(0.0, FADE_HEIGHT, height))).corners(SIDES)
    };
    let loops: Vec<_> = (0..=LEVELS).map(level_corners).collect();
    let mut shape = Shape::default();
    shape.join_blended(&loops);
    for corner in shape.triangles.iter_mut().flatten() {
        // It is projected onto a level plane overhead, so that clouds crowd together towards the horizon.
        let DVec3 { x, y, z } = corner.position;
        corner.uv = DVec2::new(x, z) * TEXTURE_SCALE / (y + PROJECTOR_DEPTH);
    }
    let texture = Texture { png: paint_png(TEXTURE_PIXELS, cloud_cover), repeats: true };
    Model::rigid(shape, Material::Sky(Some(texture)))
}

fn cloud_cover(uv: DVec2) -> DVec4 {
    const NOISE: CloudNoise = CloudNoise { cells: 4, seed: 7 };
    const OPACITY: f64 = 0.95;
    const EDGE_POWER: f64 = 1.2;

    let thickness = smoothstep(-0.04, 0.5, NOISE.sample(uv));
    WHITE.with_w(OPACITY * libm::pow(thickness, EDGE_POWER))
}

/// Returns a square PNG file. `painter` gives sRGB and alpha at a point of the unit square.
fn paint_png(side: u32, painter: impl Fn(DVec2) -> DVec4) -> Vec<u8> {
    let mut pixels = Vec::new();
    for row in 0..side {
        for column in 0..side {
            let centre = (DVec2::new(f64::from(column), f64::from(row)) + 0.5) / f64::from(side);
            pixels.extend(painter(centre).to_array().map(|component| (component * 255.0 + 0.5) as u8));
        }
    }
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&pixels, side, side, ExtendedColorType::Rgba8)
        .expect("the pixels match the size, and memory takes any write");
    png
}

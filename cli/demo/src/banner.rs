//! The game's own geometry: its banners, as batches.

use std::f32::consts::TAU;

use emberline_proto::v1::{self, Batch, material};
use glam::{DVec3, Vec3};

/// Solid things go before every effect, and before the water that they may stand in.
const SOLID_BIAS: f32 = -50_000.0;
const WOOD: Vec3 = Vec3::new(0.36, 0.24, 0.14);
const GOLD: Vec3 = Vec3::new(0.95, 0.78, 0.35);

/// Flat-shaded triangles.
#[derive(Default)]
struct Model {
    positions: Vec<f32>,
    colors: Vec<f32>,
}

impl Model {
    fn quad(&mut self, [a, b, c, d]: [Vec3; 4], color: Vec3) {
        let normal = (c - a).cross(d - b).normalize_or(Vec3::Y);
        let shade = 0.72 + 0.28 * normal.dot(Vec3::new(-0.6, 0.64, -0.48));
        for triangle in [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c && c != a) {
            self.positions.extend(triangle.iter().flat_map(|corner| corner.to_array()));
            self.colors.extend([(color * shade).extend(1.0).to_array(); 3].as_flattened());
        }
    }

    /// Turns a profile of `[radius, height]`, from the bottom up, about an upright axis.
    fn lathe(&mut self, base: Vec3, sides: u8, profile: &[[f32; 2]], color: Vec3) {
        let point = |[radius, height]: [f32; 2], side: u8| {
            let (sin, cos) = (f32::from(side) * TAU / f32::from(sides)).sin_cos();
            base + Vec3::new(sin * radius, height, cos * radius)
        };
        for (&[low, high], side) in profile.array_windows().flat_map(|band| (0..sides).map(move |side| (band, side))) {
            self.quad([point(low, side), point(low, side + 1), point(high, side + 1), point(high, side)], color);
        }
    }

    fn batch(self, id: u64) -> Batch {
        let material =
            Some(v1::Material { blend: material::Blend::Opaque.into(), sort_bias: SOLID_BIAS, ..Default::default() });
        Batch { id, material, positions: self.positions, colors: self.colors, ..Batch::default() }
    }
}

/// A pole, with a flag as it flies after `seconds`. Only the flag's vertices change.
pub(crate) fn banner(id: u64, foot: DVec3, cloth: Vec3, seconds: f32) -> Batch {
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, 5, &[[0.04, -0.2], [0.03, 3.2]], WOOD);
    model.lathe(Vec3::ZERO, 5, &[[0.02, 3.2], [0.07, 3.27], [0.0, 3.45]], GOLD);
    let edge = |nth: u8| {
        let along = f32::from(nth) / 7.0;
        let middle =
            Vec3::new(1.4 * along, 2.72 - 0.15 * along * along, 0.3 * along * (7.0 * along - 4.5 * seconds).sin());
        [1.0, -1.0].map(|side| middle + Vec3::Y * side * 0.42 * (1.0 - 0.8 * along))
    };
    for ([top, bottom], [next_top, next_bottom]) in (0..7).map(|nth| (edge(nth), edge(nth + 1))) {
        model.quad([top, next_top, next_bottom, bottom], cloth);
    }
    Batch { position: Some(foot.into()), ..model.batch(id) }
}

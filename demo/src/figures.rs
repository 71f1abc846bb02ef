//! The game's own geometry: its mages and its banners, as batches.

use std::f32::consts::TAU;

use emberline_proto::v1::{self, Batch, material};
use glam::{DVec3, Vec3};

/// Solid things go before every effect, and before the water that they may stand in.
const SOLID_BIAS: f32 = -50_000.0;
const WOOD: Vec3 = Vec3::new(0.36, 0.24, 0.14);
const SKIN: Vec3 = Vec3::new(0.92, 0.72, 0.58);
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

/// A robed figure with a staff, facing −Z.
pub(crate) fn mage(id: u64, robe: Vec3) -> Batch {
    let mut model = Model::default();
    model.lathe(Vec3::ZERO, 9, &[[0.36, -0.05], [0.34, 0.12]], GOLD * 0.8);
    model.lathe(Vec3::ZERO, 9, &[[0.34, 0.12], [0.2, 0.88]], robe);
    model.lathe(Vec3::ZERO, 9, &[[0.21, 0.86], [0.2, 0.94]], GOLD);
    model.lathe(Vec3::ZERO, 9, &[[0.19, 0.94], [0.22, 1.1], [0.33, 1.04], [0.24, 1.32], [0.07, 1.41]], robe * 0.8);
    model.lathe(Vec3::NEG_Z * 0.02, 7, &[[0.06, 1.37], [0.13, 1.46], [0.13, 1.6]], SKIN);
    model.lathe(Vec3::NEG_Z * 0.13, 4, &[[0.0, 1.14], [0.09, 1.42], [0.0, 1.48]], Vec3::splat(0.92));
    model.lathe(Vec3::ZERO, 9, &[[0.1, 1.6], [0.34, 1.56], [0.15, 1.65], [0.07, 1.88], [0.0, 2.08]], robe * 0.9);
    let staff = Vec3::new(0.42, 0.0, -0.25);
    model.lathe(staff, 4, &[[0.022, 0.0], [0.03, 1.66]], WOOD);
    model.lathe(staff, 4, &[[0.02, 1.64], [0.07, 1.75], [0.0, 1.9]], robe.lerp(Vec3::ONE, 0.65));
    model.lathe(staff, 5, &[[0.0, 1.02], [0.06, 1.08], [0.0, 1.15]], SKIN);
    let sleeve = [Vec3::new(0.2, 1.28, -0.05), Vec3::new(0.2, 1.0, -0.05), staff.with_y(0.94), staff.with_y(1.12)];
    model.quad(sleeve, robe * 0.8);
    model.batch(id)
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

//! The two bands' banners. They are the game's own geometry, which it sends as batches.

use std::f32::consts::TAU;

use emberline_proto::v1::{self, Batch, Event, material};
use glam::{DVec2, Vec3};

use crate::clock::seconds;
use crate::landscape::ground;

/// Solid things are drawn before every effect, and before the water that they may stand in.
const SOLID_SORT_BIAS: f32 = -50_000.0;
/// The unit vector towards the light that the triangles are shaded by.
const TOWARDS_LIGHT: Vec3 = Vec3::new(-0.6, 0.64, -0.48);
const WOOD: Vec3 = Vec3::new(0.36, 0.24, 0.14);
const GOLD: Vec3 = Vec3::new(0.95, 0.78, 0.35);
const RED: Vec3 = Vec3::new(0.85, 0.2, 0.16);
const BLUE: Vec3 = Vec3::new(0.2, 0.42, 0.95);

const POLE_SIDES: u8 = 5;
/// The number of quads from the pole to the tip of the flag.
const FLAG_QUADS: u8 = 7;
/// The flags' clock starts again after this long, so that it stays precise as an `f32`.
const CLOCK_PERIOD_SECONDS: f64 = 3600.0;

struct Banner {
    /// The id of the banner's batch.
    id: u64,
    /// The colour of its flag.
    cloth: Vec3,
    /// The X and Z of the foot of its pole.
    place: DVec2,
}

const BANNERS: [Banner; 2] = [
    Banner { id: 11, cloth: RED, place: DVec2::new(-6.0, -7.5) },
    Banner { id: 12, cloth: BLUE, place: DVec2::new(5.9, 6.4) },
];

/// Adds both banners as they are in one update.
pub(super) fn add_events(update: u64, events: &mut Vec<Event>) {
    let time = (seconds(update) % CLOCK_PERIOD_SECONDS) as f32;
    for banner in &BANNERS {
        // The id shifts each flag's clock, so that the two do not wave alike.
        events.push(banner.batch(time + banner.id as f32).into());
    }
}

impl Banner {
    /// The pole, with the flag as it flies at `time`. Only the flag's vertices change.
    fn batch(&self, time: f32) -> Batch {
        let mut mesh = Mesh::default();
        mesh.add_lathed(&[[0.04, -0.2], [0.03, 3.2]], WOOD);
        mesh.add_lathed(&[[0.02, 3.2], [0.07, 3.27], [0.0, 3.45]], GOLD);
        for quad in 0..FLAG_QUADS {
            let [top, bottom] = flag_edge(quad, time);
            let [next_top, next_bottom] = flag_edge(quad + 1, time);
            mesh.add_quad([top, next_top, next_bottom, bottom], self.cloth);
        }

        let opaque = material::Blend::Opaque.into();
        Batch {
            id: self.id,
            position: Some(ground(self.place.x, self.place.y).into()),
            material: Some(v1::Material { blend: opaque, sort_bias: SOLID_SORT_BIAS, ..Default::default() }),
            positions: mesh.positions,
            colors: mesh.colors,
            ..Batch::default()
        }
    }
}

/// The top and the bottom of one upright edge of the flag, counted from the pole.
fn flag_edge(edge: u8, time: f32) -> [Vec3; 2] {
    let along = f32::from(edge) / f32::from(FLAG_QUADS);
    // Towards its tip, the flag droops, waves more widely and narrows.
    let droop = 0.15 * along * along;
    let wave = 0.3 * along * (7.0 * along - 4.5 * time).sin();
    let taper = 1.0 - 0.8 * along;
    let middle = Vec3::new(1.4 * along, 2.72 - droop, wave);
    [1.0, -1.0].map(|side| middle + Vec3::Y * side * 0.42 * taper)
}

/// Flat-shaded triangles.
#[derive(Default)]
struct Mesh {
    /// The X, Y and Z of each corner of each triangle.
    positions: Vec<f32>,
    /// The red, green, blue and alpha of each corner of each triangle.
    colors: Vec<f32>,
}

impl Mesh {
    fn add_quad(&mut self, [first, second, third, fourth]: [Vec3; 4], color: Vec3) {
        let normal = (third - first).cross(fourth - second).normalize_or(Vec3::Y);
        let shade = 0.72 + 0.28 * normal.dot(TOWARDS_LIGHT);
        self.add_triangle([first, second, third], color * shade);
        self.add_triangle([first, third, fourth], color * shade);
    }

    fn add_triangle(&mut self, corners: [Vec3; 3], color: Vec3) {
        // Where a lathed shape comes to a point, half of each quad has no area.
        let [first, second, third] = corners;
        if first == second || second == third || third == first {
            return;
        }
        for corner in corners {
            self.positions.extend(corner.to_array());
            self.colors.extend(color.extend(1.0).to_array());
        }
    }

    /// Sweeps a profile of `[radius, height]` points, from the bottom up, about the pole's axis.
    fn add_lathed(&mut self, profile: &[[f32; 2]], color: Vec3) {
        let point = |[radius, height]: [f32; 2], side: u8| {
            let (sin, cos) = (f32::from(side) * TAU / f32::from(POLE_SIDES)).sin_cos();
            // At a tip the radius is 0. Adding zero makes a negative zero positive, so every side has the same bits there.
            Vec3::ZERO + Vec3::new(sin * radius, height, cos * radius)
        };
        for &[low, high] in profile.array_windows() {
            for side in 0..POLE_SIDES {
                let corners = [point(low, side), point(low, side + 1), point(high, side + 1), point(high, side)];
                self.add_quad(corners, color);
            }
        }
    }
}

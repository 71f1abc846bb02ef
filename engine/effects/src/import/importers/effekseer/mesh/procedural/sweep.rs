//! Sweeps a profile about Y, into a surface or into ribbons. The vertices get only positions and texture coordinates.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, Vec4};

use super::profile::Profile;
use super::{number, pair};
use crate::import::mesh::{Geometry, Vertex};
use crate::import::syntax::Element;
use crate::noise::Congruence;

/// The most vertices in one mesh, which keeps its file within the limit of an asset.
const VERTICES_MAX: u64 = 200_000;

/// A ribbon finds the lie of its surface from points that are this far on.
const NUDGE: f64 = 1e-4;

// The cross-sections of a ribbon.
const PLANE: i32 = 0;
const CROSS: i32 = 1;
const POINT: i32 = 2;

/// The vertices across one blade of a ribbon, in multiples of its width.
const ACROSS: [f64; 3] = [0.5, 0.0, -0.5];

fn check_size(vertex_count: u64) -> Result<(), String> {
    if vertex_count <= VERTICES_MAX {
        return Ok(());
    }
    Err(format!("it would have {vertex_count} vertices; the limit is {VERTICES_MAX}"))
}

fn count(group: &Element, key: &str, default: f32, least: u32) -> u32 {
    (number(group, key, default) as u32).max(least)
}

/// Adds a grid of vertices and its triangles. V goes from 1 in the first row to 0 in the last.
fn add_grid(mesh: &mut Geometry, [columns, rows]: [u32; 2], position_at: impl Fn(u32, u32) -> DVec3) {
    let first = mesh.vertices.len() as u32;
    for row in 0..rows {
        for column in 0..columns {
            let uv = [column as f32 / (columns - 1).max(1) as f32, 1.0 - row as f32 / (rows - 1) as f32];
            let position = position_at(column, row).as_vec3();
            mesh.vertices.push(Vertex { position, normal: Vec3::Y, uv, color: Vec4::ONE });

            let here = first + row * columns + column;
            let above = here + columns;
            if columns == 1 {
                // Particles can be born on a line of points, but a model must have triangles.
                mesh.triangles.push([here; 3]);
            } else if row + 1 < rows && column + 1 < columns {
                mesh.triangles.extend([[here, above + 1, here + 1], [here, above, above + 1]]);
            }
        }
    }
}

/// Builds the surface that a model's `Mesh` describes.
pub(super) fn surface(values: &Element, profile: &Profile) -> Result<Geometry, String> {
    let [columns, rows] = ["X", "Y"].map(|axis| count(values.get("Divisions"), axis, 10.0, 2));
    check_size(u64::from(columns) * u64::from(rows))?;
    let [first_angle, last_angle] =
        pair(values.get("AngleBeginEnd"), [0.0, 360.0]).as_dvec2().to_array().map(f64::to_radians);
    let twist = f64::from(number(values, "Rotate", 0.0)) * TAU;

    let mut mesh = Geometry::default();
    add_grid(&mut mesh, [columns, rows], |column, row| {
        let around = f64::from(column) / f64::from(columns - 1);
        let along = f64::from(row) / f64::from(rows - 1);
        profile.swept(along, first_angle + (last_angle - first_angle) * around + twist * along)
    });
    Ok(mesh)
}

/// A point on the middle line of a ribbon.
struct Station {
    position: DVec3,
    /// The direction across the ribbon, within the surface that it lies on.
    side: DVec3,
    /// The normal of that surface.
    normal: DVec3,
}

/// Builds the ribbons that a model's `Ribbon` describes.
pub(super) fn ribbons(values: &Element, profile: &Profile) -> Result<Geometry, String> {
    let ribbon_count = count(values, "Count", 2.0, 1);
    let step_count = count(values, "Vertices", 10.0, 2);
    check_size(2 * ACROSS.len() as u64 * u64::from(ribbon_count) * u64::from(step_count + 1))?;
    let [angle_noise, length_noise] =
        pair(values.get("RibbonNoises"), [0.0; 2]).to_array().map(|noise| noise.clamp(0.0, 1.0));
    let twist = f64::from(number(values, "Rotate", 1.0)) * TAU;

    let mut mesh = Geometry::default();
    let mut random = Congruence(0);
    for index in 0..ribbon_count {
        let start = length_noise / 2.0 * random.unit();
        let end = 1.0 - length_noise / 2.0 * random.unit();
        let first_angle = f64::from(index as f32 / ribbon_count as f32 + angle_noise * (random.unit() - 0.5)) * TAU;

        // The steps are added up in an `f32`, as Effekseer adds them, since rounding decides whether the end is one of them.
        let step = (end - start) / step_count as f32;
        let shares = std::iter::successors(Some(start), |share| Some(share + step)).take_while(|&share| share < end);
        let station =
            |share: f32| station_at(profile, share.into(), first_angle + twist * f64::from(share - start), twist);
        let stations: Vec<_> = shares.take(step_count as usize + 1).map(station).collect();
        if stations.len() >= 2 {
            add_blades(&mut mesh, values, &stations);
        }
    }
    Ok(mesh)
}

fn station_at(profile: &Profile, along: f64, angle: f64, twist: f64) -> Station {
    let position = profile.swept(along, angle);
    let towards =
        |along_change: f64, angle_change: f64| profile.swept(along + along_change, angle + angle_change) - position;
    // Just short of the end, a step forward would be cut off by it.
    let forward = if along + NUDGE <= 1.0 { NUDGE } else { -NUDGE };
    let normal = (towards(0.0, NUDGE).cross(towards(forward, 0.0)) * forward).normalize_or(DVec3::Y);
    let ahead = towards(forward, forward * twist) * forward;
    Station { position, side: normal.cross(ahead).normalize_or(DVec3::X), normal }
}

/// Adds the one or two flat blades of a ribbon, which turn and taper along it.
fn add_blades(mesh: &mut Geometry, values: &Element, stations: &[Station]) {
    let widths = pair(values.get("RibbonScales"), [0.2; 2]).as_dvec2();
    let degrees = pair(values.get("RibbonAngles"), [0.0; 2]).as_dvec2();
    let (across, blade_degrees): (&[f64], &[f64]) = match values.choice("CrossSection", PLANE) {
        CROSS => (&ACROSS, &[0.0, -90.0]),
        POINT => (&[0.0], &[0.0]),
        _ => (&ACROSS, &[0.0]),
    };
    for turn in blade_degrees {
        add_grid(mesh, [across.len() as u32, stations.len() as u32], |column, row| {
            let Station { position, side, normal } = stations[row as usize];
            let share = f64::from(row) / (stations.len() - 1) as f64;
            let (sin, cos) = libm::sincos((degrees.x + (degrees.y - degrees.x) * share + turn).to_radians());
            position
                + (side * cos + normal * sin) * across[column as usize] * (widths.x + (widths.y - widths.x) * share)
        });
    }
}

//! Builds the plain surface of one of a project's procedural meshes: a profile that is swept about Y.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::geometry::{Mesh, Vertex};
use crate::import::syntax::Element;

/// The surface is a grid with this many vertices along each side.
const SIDE_VERTICES: u32 = 25;
/// The surface fades out over one part in this many of its length, at each rim.
const RIM_FADE_PARTS: f64 = 6.0;

// The types of profile.
const SPHERE: i32 = 0;
const CONE: i32 = 1;
const CYLINDER: i32 = 2;
const SPLINE: i32 = 3;

/// The four points of a spline profile whose file does not say.
const DEFAULT_SPLINE: [[f64; 2]; 4] = [[0.2, 0.0], [1.2, 0.0], [1.0, 1.0], [0.2, 2.0]];

pub(super) fn surface_of_revolution(model: &Element) -> Mesh {
    let first_angle = model.number("Mesh/AngleBeginEnd/X", 0.0) * PI / 180.0;
    let last_angle = model.number("Mesh/AngleBeginEnd/Y", 360.0) * PI / 180.0;
    let last_index = SIDE_VERTICES - 1;
    let mut mesh = Mesh::default();
    for row in 0..SIDE_VERTICES {
        let along = f64::from(row) / f64::from(last_index);
        let DVec2 { x: radius, y: height } = profile(model, along);
        // It fades at its rims, in place of the colours and noise that shape the original's.
        let alpha = (RIM_FADE_PARTS * along.min(1.0 - along)).min(1.0);
        for column in 0..SIDE_VERTICES {
            let around = f64::from(column) / f64::from(last_index);
            let (sin, cos) = libm::sincos(first_angle + (last_angle - first_angle) * around);
            mesh.vertices.push(Vertex {
                position: DVec3::new(radius * sin, height, radius * cos).as_vec3(),
                normal: DVec3::new(sin, 0.0, cos).as_vec3(),
                uv: [around as f32, (1.0 - along) as f32],
                color: [1.0, 1.0, 1.0, alpha as f32],
            });
            if row < last_index && column < last_index {
                let here = row * SIDE_VERTICES + column;
                let in_next_row = here + SIDE_VERTICES;
                mesh.triangles.push([here, here + 1, in_next_row]);
                mesh.triangles.push([here + 1, in_next_row + 1, in_next_row]);
            }
        }
    }
    mesh
}

/// Returns the radius and the height at a share of the way along a model's profile.
fn profile(model: &Element, along: f64) -> DVec2 {
    let radius = model.number("Radius", 1.0);
    let depth = model.number("Depth", 1.0);
    match model.choice("PrimitiveType", SPHERE) {
        CONE => DVec2::new(radius * along, depth * along),
        CYLINDER => DVec2::new(radius + (model.number("Radius2", 1.0) - radius) * along, depth * along),
        SPLINE => spline_profile(model, along),
        _ => {
            let latitude = |key, default| libm::asin(model.number(key, default).clamp(-1.0, 1.0));
            let lowest = latitude("DepthMin", -1.0);
            let highest = latitude("DepthMax", 1.0);
            let (sin, cos) = libm::sincos(lowest + (highest - lowest) * along);
            DVec2::new(cos, sin) * radius
        }
    }
}

/// Evaluates Lagrange's cubic through a model's four points, which it meets at the steps 0, 1, 2 and 3.
fn spline_profile(model: &Element, along: f64) -> DVec2 {
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| {
        let point = model.get(&format!("Point{}", index + 1));
        let [default_x, default_y] = DEFAULT_SPLINE[index];
        DVec2::new(point.number("X", default_x), point.number("Y", default_y))
    });
    let step = 3.0 * along;
    let of_last_three = second * (step - 2.0) * (step - 3.0) - third * (step - 1.0) * (step - 3.0)
        + fourth * (step - 1.0) * (step - 2.0) / 3.0;
    let of_first = first * (step - 1.0) * (step - 2.0) * (step - 3.0) / 6.0;
    of_last_three * step / 2.0 - of_first
}

//! The normals and the colours of a procedural mesh's vertices.

use std::collections::HashMap;

use glam::{IVec3, Vec3, Vec4};

use super::displacement::{Noise, curl_field};
use super::{number, pair};
use crate::import::mesh::Geometry;
use crate::import::syntax::Element;

/// Vertices that are within one of this many parts of a unit share a normal, so that a seam or a pole does not show.
const WELD_STEPS: f32 = 1024.0;
/// A triangle with a side shorter than this has no direction to give.
const SIDE_MIN: f32 = 1e-4;

/// Gives each vertex the mean of the normals of the triangles that meet there. Their fronts are clockwise.
pub(super) fn set_normals(mesh: &mut Geometry) {
    let weld = |position: Vec3| (position * WELD_STEPS).round().as_ivec3();
    let mut sums: HashMap<IVec3, Vec3> = HashMap::new();
    for triangle in &mesh.triangles {
        let corners @ [first, second, third] = triangle.map(|index| mesh.vertices[index as usize].position);
        let shortest_side = first.distance(second).min(second.distance(third)).min(third.distance(first));
        if shortest_side >= SIDE_MIN {
            for corner in corners {
                *sums.entry(weld(corner)).or_default() += (third - first).cross(second - first).normalize_or_zero();
            }
        }
    }
    for vertex in &mut mesh.vertices {
        vertex.normal = sums.get(&weld(vertex.position)).map_or(Vec3::Y, |sum| sum.normalize_or(Vec3::Y));
    }
}

/// Spreads a model's three rows of three colours over the texture coordinates, and adds its noise to them.
pub(super) fn set_colors(mesh: &mut Geometry, model: &Element) {
    let group = model.get("VertexColor");
    let color = |row: &str, column: &str| {
        let color = group.get(&format!("Color{row}{column}"));
        Vec4::from(["R", "G", "B", "A"].map(|channel| number(color, channel, 255.0) / 255.0))
    };
    let columns = ["Left", "Center", "Right"].map(|column| ["Upper", "Middle", "Lower"].map(|row| color(row, column)));
    let centre = pair(group.get("ColorCenterPosition"), [0.5; 2]);
    let half_area = pair(group.get("ColorCenterArea"), [0.0; 2]) / 2.0;
    let noise = Noise::read(model.get("VertexColorNoise"), "Noise");
    let field = curl_field();

    for vertex in &mut mesh.vertices {
        let [u, v] = vertex.uv;
        let row = columns.map(|column| blend_of_three(column, v, centre.y, half_area.y));
        let color = blend_of_three(row, u, centre.x, half_area.x) + noise.curls(&field, vertex.position).extend(0.0);
        vertex.color = color.clamp(Vec4::ZERO, Vec4::ONE);
    }
}

/// The middle colour holds within `half_area` of `centre`, and gives way to the outer ones on either side.
fn blend_of_three([first, middle, last]: [Vec4; 3], at: f32, centre: f32, half_area: f32) -> Vec4 {
    // Effekseer takes the far side to be as long as the near one, even where the centre is off the middle.
    let slope_length = (centre - half_area).max(f32::EPSILON);
    let beyond = ((at - centre).abs() - half_area).max(0.0) / slope_length;
    middle.lerp(if at < centre { first } else { last }, beyond).clamp(Vec4::ZERO, Vec4::ONE)
}

//! Puts a material on a quad or on a mesh.

use glam::{DVec2, Vec3, Vec4};

use super::coating::Coating;
use super::look::{Billboard, Look};
use crate::format::Blend;
use crate::import::builders::{bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::importers::godot::mesh::Form;
use crate::import::mesh::{Culling, Geometry, MeshMaterial, Vertex, primitives};
use crate::import::notes::Notes;

/// The built-in texture that is white all over.
const WHITE: &str = "solid";
/// The format takes a height from a hundredth of the width to this many times it.
const ASPECT_MAX: f64 = 100.0;
/// A point's pixel is taken to be this wide. It is so 3 m from Godot's default camera, which sees 75° in 648 pixels.
const POINT_METRES_A_PIXEL: f64 = 0.007;
/// The most vertices of a mesh that are drawn as points.
const POINTS_MAX: usize = 4096;

/// Returns the look of a surface, or `None`, with a note, if it cannot be drawn. `name` starts the name of its file.
pub(super) fn of_form(mut coating: Coating, form: Form, name: &str, context: &mut ImportContext<'_>) -> Option<Look> {
    let point_pixels = coating.point_pixels.or(matches!(form, Form::Point).then_some(1.0));
    let point_width = point_pixels.map(|pixels| pixels.clamp(1.0, 1000.0) * POINT_METRES_A_PIXEL);
    if let Some(width) = point_width {
        let millimetres = width * 1000.0;
        context
            .notes
            .add(format!("its points keep their size on the screen in Godot, and are {millimetres:.0} mm here"));
    }
    let geometry = match (form, point_width) {
        (Form::Triangles(geometry), None) => geometry,
        (Form::Triangles(geometry), Some(width)) => {
            coating.culling = Culling::DoubleSided;
            points(&geometry.vertices, width as f32)
        }
        (Form::Quad { size, centre }, None) => return Some(quad(coating, size, centre, &mut context.notes)),
        (_, width) => {
            coating.look.billboard = Billboard::Camera;
            coating.look.takes_scale = false;
            let size = DVec2::splat(width.unwrap_or(POINT_METRES_A_PIXEL));
            return Some(quad(coating, size, DVec2::ZERO, &mut context.notes));
        }
    };
    model(coating, geometry, name, context)
        .inspect_err(|cause| context.notes.add(format!("its mesh is left out: {cause}")))
        .ok()
}

/// Returns the look of a rectangle in the particle's XY plane.
pub(super) fn quad(coating: Coating, size: DVec2, centre: DVec2, notes: &mut Notes) -> Look {
    let Coating { mut look, picture, uv_scale, uv_offset, .. } = coating;
    if look.trail.is_none() {
        notes.add_if(picture.is_none(), "it has no texture, so its particles are plain rectangles, as in Godot");
        let is_boxed = picture.is_some() && look.draw.blend == Blend::Opaque && look.draw.material.keep.is_none();
        notes.add_if(is_boxed, "its material has no transparency, so its particles are opaque, as in Godot");
    }
    if picture.is_some() && (uv_scale != DVec2::ONE || uv_offset != DVec2::ZERO) {
        if look.sheet.is_some() {
            notes.add("its material's UV scale and offset are left out, since it has frames");
        } else {
            look.window = Some([uv_offset.x, uv_offset.y, uv_scale.x, uv_scale.y]);
            look.draw.repeat = true;
        }
    }
    look.draw.texture = picture.map_or(WHITE.into(), |picture| picture.name);

    let half = size / 2.0;
    let aspect = size.y / size.x;
    if centre == DVec2::ZERO && size.x > 0.0 && (1.0 / ASPECT_MAX..=ASPECT_MAX).contains(&aspect) {
        look.size = half.x;
        look.draw.aspect = rounded(aspect);
    } else {
        look.size = (half.abs() + centre.abs()).max_element();
        let corner = |side: [f64; 2]| ((centre + half * DVec2::from(side)) / look.size).to_array().map(bounded);
        look.draw.corners = Some([[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(corner));
    }
    look
}

fn model(coating: Coating, geometry: Geometry, name: &str, context: &mut ImportContext<'_>) -> Result<Look, String> {
    let Coating { mut look, picture, culling, uv_scale, uv_offset, growth, .. } = coating;
    let mut geometry = geometry.with_uvs_mapped(uv_scale.as_vec2(), uv_offset.as_vec2());
    for vertex in &mut geometry.vertices {
        vertex.position += vertex.normal * growth as f32;
        if !look.takes_color {
            vertex.color = Vec4::ONE;
        }
    }
    if look.draw.blend == Blend::Distort {
        return Err("it only bends what is behind it".into());
    }
    let texture = picture.as_ref().map(|picture| picture.name.as_str());
    let mesh = context.files.add_mesh(name, geometry, MeshMaterial { texture, culling })?;
    look.size = mesh.radius;
    look.draw.mesh = Some(mesh.name);
    Ok(look)
}

/// Returns a small square at each vertex, across its normal.
fn points(vertices: &[Vertex], width: f32) -> Geometry {
    Geometry::joined(vertices.iter().take(POINTS_MAX).map(|vertex| {
        let (right, up) = vertex.normal.normalize_or(Vec3::Z).any_orthonormal_pair();
        primitives::rectangle(vertex.position, right * width / 2.0, up * width / 2.0)
    }))
}

//! Reads the meshes that 3D particles draw: Godot's primitives, its own arrays, and model files.

mod array_mesh;
mod primitive;
mod surface;
mod trail;

use glam::{DVec2, DVec3, Vec2, Vec3};

pub(super) use self::surface::{Form, Surface};
pub(super) use self::trail::TrailMesh;
use super::scene::FILE_KEY;
use super::settings::import_option;
use super::variant::Variants;
use crate::import::context::ImportContext;
use crate::import::mesh::{Geometry, primitives, read_meshes};
use crate::import::syntax::Element;

/// The most surfaces of one mesh that are drawn. Each takes an emitter.
const SURFACES_MAX: usize = 8;
/// The radius in metres of the ball that stands in for a mesh which cannot be read.
const STAND_IN_RADIUS: f32 = 0.1;

// The ways that a flat mesh can face.
const FACE_X: i32 = 0;
const FACE_Y: i32 = 1;
const FACE_Z: i32 = 2;

/// Returns the surfaces of a mesh resource. If it cannot be read, that is noted and a small ball stands in.
pub(super) fn surfaces<'a>(mesh: &'a Element, context: &mut ImportContext<'_>) -> Vec<Surface<'a>> {
    // Particles have no second set of texture coordinates, no skeleton and no bounds of their own.
    for key in ["add_uv2", "uv2_padding", "custom_aabb", "blend_shape_mode", "_blend_shape_names"] {
        mesh.get(key).mark_all_read();
    }
    let mut surfaces = read_surfaces(mesh, context).unwrap_or_else(|cause| {
        context.notes.add(format!("its mesh is replaced by a ball {} m across: {cause}", 2.0 * STAND_IN_RADIUS));
        mesh.mark_all_read();
        vec![Surface { form: stand_in(), material: mesh.get("material") }]
    });
    if surfaces.len() > SURFACES_MAX {
        context.notes.add(format!("only the first {SURFACES_MAX} surfaces of its mesh are drawn"));
        surfaces.truncate(SURFACES_MAX);
    }
    surfaces
}

fn stand_in() -> Form {
    Form::Triangles(primitives::sphere(STAND_IN_RADIUS, 2.0 * STAND_IN_RADIUS, 12, 6))
}

fn read_surfaces<'a>(mesh: &'a Element, context: &ImportContext<'_>) -> Result<Vec<Surface<'a>>, String> {
    let file = mesh.get(FILE_KEY);
    let form = match mesh.text.as_str() {
        _ if file.exists() => {
            Form::Triangles(read_model(&file.text, context).map_err(|cause| format!("{:?}: {cause}", file.text))?)
        }
        "ArrayMesh" | "Mesh" => return array_mesh::surfaces(mesh),
        "QuadMesh" => flat(mesh, DVec2::ONE, FACE_Z),
        "PlaneMesh" => flat(mesh, DVec2::splat(2.0), FACE_Y),
        "PointMesh" => Form::Point,
        "RibbonTrailMesh" | "TubeTrailMesh" => Form::Triangles(trail::at_rest(mesh)),
        _ => Form::Triangles(primitive::build(mesh)?),
    };
    let flips_faces = mesh.flag("flip_faces", false);
    let form = match form {
        Form::Triangles(geometry) if flips_faces => Form::Triangles(inside_out(geometry)),
        other => other,
    };
    Ok(vec![Surface { form, material: mesh.get("material") }])
}

fn flat(mesh: &Element, default_size: DVec2, default_orientation: i32) -> Form {
    // More vertices only matter to a shader that moves them.
    mesh.get("subdivide_width");
    mesh.get("subdivide_depth");
    let size = mesh.vector2("size", default_size);
    let centre = mesh.vector3("center_offset", DVec3::ZERO);
    let Vec2 { x: half_width, y: half_height } = size.as_vec2() / 2.0;
    let mut geometry = match mesh.choice("orientation", default_orientation) {
        FACE_X => primitives::rectangle(Vec3::ZERO, Vec3::NEG_Z * half_width, Vec3::Y * half_height),
        FACE_Y => primitives::plane(size.as_vec2()),
        _ if centre.z == 0.0 => return Form::Quad { size, centre: centre.truncate() },
        _ => primitives::rectangle(Vec3::ZERO, Vec3::X * half_width, Vec3::Y * half_height),
    };
    for vertex in &mut geometry.vertices {
        vertex.position += centre.as_vec3();
    }
    Form::Triangles(geometry)
}

/// Reads a model's file as one mesh, scaled and moved as its import options say.
fn read_model(path: &str, context: &ImportContext<'_>) -> Result<Geometry, String> {
    let meshes = read_meshes(path, &context.files.read_original(path)?)?;
    let mut geometry = Geometry::joined(meshes.into_iter().map(|mesh| mesh.geometry));
    let scale = import_option(path, "scale_mesh", context).vector3("", DVec3::ONE).as_vec3();
    let offset = import_option(path, "offset_mesh", context).vector3("", DVec3::ZERO).as_vec3();
    for vertex in &mut geometry.vertices {
        vertex.position = vertex.position * scale + offset;
    }
    Ok(geometry)
}

/// Turns the normals around. The triangles are wound by them when the mesh is gathered.
fn inside_out(mut geometry: Geometry) -> Geometry {
    for vertex in &mut geometry.vertices {
        vertex.normal = -vertex.normal;
    }
    geometry
}

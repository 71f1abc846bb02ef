//! The meshes that come with Unity, at the sizes of its manual's "Primitive and placeholder objects".

use glam::Vec3;

use crate::import::mesh::{Geometry, primitives};

/// Returns the name and the triangles of a built-in mesh.
pub(super) fn build(file_id: i64) -> Result<(&'static str, Geometry), String> {
    Ok(match file_id {
        10202 => ("Cube", primitives::cuboid(Vec3::ONE)),
        10206 => ("Cylinder", primitives::cylinder(0.5, 0.5, 2.0, 20)),
        10207 => ("Sphere", primitives::sphere(0.5, 1.0, 24, 16)),
        10208 => ("Capsule", primitives::capsule(0.5, 2.0, 24, 8)),
        // The plane faces up, with its texture's right towards −X and its top towards Unity's −Z.
        10209 => ("Plane", primitives::rectangle(Vec3::ZERO, Vec3::NEG_X * 5.0, Vec3::Z * 5.0)),
        // The quad faces Unity's −Z.
        10210 => ("Quad", primitives::rectangle(Vec3::ZERO, Vec3::X * 0.5, Vec3::Y * 0.5)),
        _ => return Err(format!("Unity's built-in mesh {file_id} has no stand-in")),
    })
}

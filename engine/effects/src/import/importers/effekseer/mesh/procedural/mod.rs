//! Builds one of a project's procedural meshes.
//!
//! # How it works
//! 1. A `profile` gives a radius and a height for each share of the way along it.
//! 2. That is swept about Y, into a whole surface or into ribbons that wind over one (`sweep`).
//! 3. Noise moves the vertices (`displacement`).
//! 4. Normals are worked out, and nine colours are spread over the texture coordinates (`shading`).
//! 5. Y is swapped with the mesh's own axis, and the texture coordinates are moved and scaled.

mod displacement;
mod profile;
mod shading;
mod sweep;

use glam::{Vec2, Vec3};

use self::displacement::Displacement;
use self::profile::Profile;
use crate::import::importers::effekseer::values::{AXES, MAGNITUDE_MAX};
use crate::import::mesh::Geometry;
use crate::import::syntax::Element;

// The types of mesh.
const SURFACE: i32 = 0;
const RIBBONS: i32 = 1;

// The axes that a mesh can be swept about.
const X_AXIS: i32 = 0;
const Y_AXIS: i32 = 1;

pub(super) fn build(model: &Element) -> Result<Geometry, String> {
    let profile = Profile::read(model.get("Shape"));
    let mut mesh = match model.choice("Type", SURFACE) {
        RIBBONS => sweep::ribbons(model.get("Ribbon"), &profile)?,
        _ => sweep::surface(model.get("Mesh"), &profile)?,
    };
    let displacement = Displacement::read(model.get("ShapeNoise"));
    for vertex in &mut mesh.vertices {
        vertex.position = displacement.apply(vertex.position);
    }
    shading::set_normals(&mut mesh);
    shading::set_colors(&mut mesh, model);

    let axis = model.choice("Shape/AxisType", Y_AXIS);
    let uv_start = pair(model.get("UV/UVPosition"), [0.0; 2]);
    let uv_size = pair(model.get("UV/UVSize"), [1.0; 2]);
    for vertex in &mut mesh.vertices {
        vertex.position = swapped(vertex.position, axis);
        vertex.normal = swapped(vertex.normal, axis);
        vertex.uv = (uv_start + uv_size * Vec2::from(vertex.uv)).into();
    }
    Ok(mesh)
}

fn swapped(Vec3 { x, y, z }: Vec3, axis: i32) -> Vec3 {
    match axis {
        X_AXIS => Vec3::new(y, x, z),
        Y_AXIS => Vec3::new(x, y, z),
        _ => Vec3::new(x, z, y),
    }
}

fn number(group: &Element, key: &str, default: f32) -> f32 {
    group.number(key, default.into()).clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX) as f32
}

fn pair(value: &Element, [x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(number(value, "X", x), number(value, "Y", y))
}

fn triple(value: &Element, default: f32) -> Vec3 {
    AXES.map(|axis| number(value, axis, default)).into()
}

//! Builds Godot's solid primitives, with its defaults and its layouts of the texture.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Quat, Vec2, Vec3};

use crate::import::importers::godot::variant::Variants;
use crate::import::mesh::{Geometry, primitives};
use crate::import::syntax::Element;

/// The most steps around a round shape. Godot's default is 64, which a particle is too small to show.
const SEGMENTS_MAX: i32 = 32;
/// The most bands along a round shape.
const RINGS_MAX: i32 = 16;

pub(super) fn build(mesh: &Element) -> Result<Geometry, String> {
    // More vertices on a flat side only matter to a shader that moves them.
    for key in ["subdivide_width", "subdivide_height", "subdivide_depth", "rings"] {
        mesh.get(key);
    }
    let length = |key, default| mesh.number(key, default).abs() as f32;
    let segments = |key| mesh.choice(key, SEGMENTS_MAX).clamp(3, SEGMENTS_MAX) as u32;
    // Godot counts the circles between the poles, which are one fewer than the bands.
    let bands = |default| mesh.choice("rings", default).clamp(1, RINGS_MAX - 1) as u32 + 1;
    Ok(match mesh.text.as_str() {
        "BoxMesh" => in_six_cells(primitives::cuboid_faces(size(mesh))),
        "PrismMesh" => prism(size(mesh), mesh.number("left_to_right", 0.5) as f32),
        "SphereMesh" if mesh.flag("is_hemisphere", false) => {
            hemisphere(Vec2::new(length("radius", 0.5), length("height", 1.0)), segments("radial_segments"), bands(32))
        }
        "SphereMesh" => {
            primitives::sphere(length("radius", 0.5), length("height", 1.0), segments("radial_segments"), bands(32))
        }
        "CapsuleMesh" => {
            primitives::capsule(length("radius", 0.5), length("height", 2.0), segments("radial_segments"), bands(8))
        }
        "CylinderMesh" => {
            let [top, bottom] = ["top_radius", "bottom_radius"].map(|key| length(key, 0.5));
            cylinder(mesh, primitives::cylinder_parts(top, bottom, length("height", 2.0), segments("radial_segments")))
        }
        "TorusMesh" => {
            let inner = length("inner_radius", 0.5);
            let outer = length("outer_radius", 1.0);
            let tube_bands = mesh.choice("ring_segments", RINGS_MAX).clamp(3, RINGS_MAX) as u32;
            let torus =
                primitives::torus((inner + outer) / 2.0, (outer - inner).abs() / 2.0, segments("rings"), tube_bands);
            starting_at_back(torus)
        }
        class => return Err(format!("the class {class:.60} cannot be read")),
    })
}

fn size(mesh: &Element) -> Vec3 {
    mesh.vector3("size", DVec3::ONE).as_vec3()
}

/// Gives each face one cell of a texture that is three cells wide and two high.
fn in_six_cells(faces: [Geometry; 6]) -> Geometry {
    let cell = Vec2::new(1.0 / 3.0, 0.5);
    let placed = faces.into_iter().zip(0_u8..).map(|(face, index)| {
        let corner = Vec2::new((index % 3).into(), (index / 3).into()) * cell;
        face.with_uvs_mapped(cell, corner)
    });
    Geometry::joined(placed)
}

/// Returns a box whose top has shrunk to a ridge, at this share of the way from its left to its right.
fn prism(size: Vec3, ridge_share: f32) -> Geometry {
    let [mut front, mut right, mut back, mut left, _, bottom] = primitives::cuboid_faces(size);
    let ridge_x = (ridge_share - 0.5) * size.x;
    for face in [&mut front, &mut right, &mut back, &mut left] {
        // A face's first two vertices are its top.
        for vertex in &mut face.vertices[..2] {
            vertex.position.x = ridge_x;
        }
    }
    for (end, ridge_u) in [(&mut front, ridge_share), (&mut back, 1.0 - ridge_share)] {
        end.triangles.remove(0);
        end.vertices[1].uv[0] = ridge_u;
    }
    let sloped = |side: Geometry| primitives::face([0, 1, 2, 3].map(|corner| side.vertices[corner].position));
    in_six_cells([front, sloped(right), back, sloped(left), Geometry::default(), bottom])
}

/// Returns a dome that stands on the origin. Its floor takes the lower half of the texture.
fn hemisphere(radii: Vec2, segments: u32, bands: u32) -> Geometry {
    let half_bands = bands.div_ceil(2);
    let dome = primitives::arc(Vec2::ZERO, radii, [0.0, FRAC_PI_2], [0.0, 0.5], half_bands);
    let floor = primitives::arc(Vec2::ZERO, Vec2::X * radii.x, [FRAC_PI_2, PI], [0.5, 1.0], half_bands);
    let floor = floor.map(|point| primitives::ProfilePoint { normal: Vec2::NEG_Y, ..point });
    primitives::lathe(&Vec::from_iter(dome.chain(floor)), segments)
}

/// The side takes the upper half of the texture, and the two caps share the lower.
fn cylinder(mesh: &Element, [side, top, bottom]: [Geometry; 3]) -> Geometry {
    let mut parts = vec![side.with_uvs_mapped(Vec2::new(1.0, 0.5), Vec2::ZERO)];
    if mesh.flag("cap_top", true) {
        parts.push(top.with_uvs_mapped(Vec2::splat(0.5), Vec2::new(0.0, 0.5)));
    }
    if mesh.flag("cap_bottom", true) {
        parts.push(bottom.with_uvs_mapped(Vec2::splat(0.5), Vec2::splat(0.5)));
    }
    Geometry::joined(parts)
}

/// Turns a round shape by half a turn, so that its texture starts at −Z.
fn starting_at_back(mut geometry: Geometry) -> Geometry {
    let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    for vertex in &mut geometry.vertices {
        vertex.position = half_turn * vertex.position;
        vertex.normal = half_turn * vertex.normal;
    }
    geometry
}

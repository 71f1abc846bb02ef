//! Godot's ribbon and tube meshes, which a node's trails bend along each particle's path.

use glam::{Vec2, Vec3};

use crate::import::importers::godot::curve::Curve;
use crate::import::mesh::{Geometry, primitives};
use crate::import::syntax::Element;

/// Godot's own limit.
const SECTIONS_MAX: i32 = 128;
/// The most pieces along a trail whose width is kept.
const PIECES_MAX: u32 = 32;
/// The most steps around a tube.
const SEGMENTS_MAX: i32 = 16;
/// A ribbon of this shape is two that cross. It is the default.
const CROSS: i32 = 1;

/// What a trail takes from its mesh.
pub(crate) struct TrailMesh {
    /// The width at a particle's scale of 1, in Godot's units.
    pub(crate) width: f64,
    pub(crate) sections: u32,
    /// These multiply the width, at even steps from the head to the tail. Without any, the width is even.
    pub(crate) curve: Vec<f64>,
}

impl TrailMesh {
    /// Returns `None` for a mesh that trails do not bend.
    pub(crate) fn read(mesh: &Element) -> Option<Self> {
        let (width, pieces_a_section) = match mesh.text.as_str() {
            "RibbonTrailMesh" => (mesh.number("size", 1.0), mesh.choice("section_segments", 3)),
            "TubeTrailMesh" => (2.0 * mesh.number("radius", 0.5), mesh.choice("section_rings", 3)),
            _ => return None,
        };
        let sections = mesh.choice("sections", 5).clamp(2, SECTIONS_MAX) as u32;
        let pieces = sections.saturating_mul(pieces_a_section.max(1) as u32).min(PIECES_MAX);
        let mut curve = Vec::new();
        if !mesh.get("curve/_data").children.is_empty() {
            let shares = Curve::read(mesh.get("curve"));
            curve.extend((0..=pieces).map(|piece| shares.sample(f64::from(piece) / f64::from(pieces))));
        }
        mesh.get("curve").mark_all_read();
        Some(Self { width, sections, curve })
    }
}

/// Returns a trail's mesh as it is drawn without trails: straight along Y, with its head at the top.
pub(super) fn at_rest(mesh: &Element) -> Geometry {
    let Some(TrailMesh { width, sections, curve }) = TrailMesh::read(mesh) else { return Geometry::default() };
    let length = mesh.number("section_length", 0.2) as f32 * sections as f32;
    let shares = if curve.is_empty() { vec![1.0; 2] } else { curve };
    let point = |(index, share): (usize, &f64)| {
        let v = index as f32 / (shares.len() - 1) as f32;
        let position = Vec2::new((width * share / 2.0) as f32, (0.5 - v) * length);
        primitives::ProfilePoint { position, normal: Vec2::X, v }
    };
    let profile: Vec<_> = shares.iter().enumerate().map(point).collect();
    if mesh.text == "TubeTrailMesh" {
        return tube(mesh, &profile);
    }
    let directions: &[Vec3] = if mesh.choice("shape", CROSS) == CROSS { &[Vec3::X, Vec3::Z] } else { &[Vec3::X] };
    Geometry::joined(directions.iter().map(|&across| ribbon(&profile, across)))
}

fn tube(mesh: &Element, profile: &[primitives::ProfilePoint]) -> Geometry {
    let segments = mesh.choice("radial_steps", 8).clamp(3, SEGMENTS_MAX) as u32;
    // As on a cylinder, the side takes the upper half of the texture.
    let mut parts = vec![primitives::lathe(profile, segments).with_uvs_mapped(Vec2::new(1.0, 0.5), Vec2::ZERO)];
    let ends = [("cap_top", profile.first(), Vec2::Y, 0.0), ("cap_bottom", profile.last(), Vec2::NEG_Y, 0.5)];
    for (key, end, normal, left) in ends {
        if let Some(end) = end.filter(|_| mesh.flag(key, true)) {
            let cap = primitives::disc(end.position, normal, segments);
            parts.push(cap.with_uvs_mapped(Vec2::splat(0.5), Vec2::new(left, 0.5)));
        }
    }
    Geometry::joined(parts)
}

fn ribbon(profile: &[primitives::ProfilePoint], across: Vec3) -> Geometry {
    let edge =
        |point: &primitives::ProfilePoint, side: f32| across * point.position.x * side + Vec3::Y * point.position.y;
    Geometry::joined(profile.iter().zip(&profile[1..]).map(|(upper, lower)| {
        let piece = primitives::face([edge(upper, -1.0), edge(upper, 1.0), edge(lower, 1.0), edge(lower, -1.0)]);
        piece.with_uvs_mapped(Vec2::new(1.0, lower.v - upper.v), Vec2::new(0.0, upper.v))
    }))
}

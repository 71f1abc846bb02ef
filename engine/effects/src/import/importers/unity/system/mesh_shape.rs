//! The shapes that emit from a mesh: Mesh, Mesh Renderer and Skinned Mesh Renderer.

use glam::{DVec3, Vec4};

use super::super::assets::Assets;
use super::super::prefab::{Placement, Prefab};
use super::settings::System;
use super::values::{is_ticked, number};
use crate::format::{Pick, Shape, Turns};
use crate::import::context::ImportContext;
use crate::import::mesh::{Culling, Geometry, MeshMaterial};
use crate::import::syntax::Element;

/// Where a shape takes its mesh from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MeshSource {
    Asset,
    Renderer,
    SkinnedRenderer,
}

/// Converts a mesh shape, or returns `None` with a note if its mesh is missing.
pub(super) fn convert(
    system: &System<'_>,
    module: &Element,
    source: MeshSource,
    prefab: &Prefab,
    assets: &mut Assets,
    context: &mut ImportContext<'_>,
) -> Option<Shape> {
    let renderer = match source {
        MeshSource::Asset => None,
        MeshSource::Renderer => Some(module.get("m_MeshRenderer")),
        MeshSource::SkinnedRenderer => Some(module.get("m_SkinnedMeshRenderer")),
    };
    let reference = renderer.map_or(module.get("m_Mesh"), |renderer| prefab.mesh_of_renderer(renderer));
    let Some(mut geometry) = assets.geometry(reference, context) else {
        context.notes.add("the shape has no mesh, so it becomes a point");
        return None;
    };
    if let Some(placement) = renderer.and_then(|renderer| prefab.placement_of(renderer)) {
        move_to_renderer(&mut geometry, &placement, system);
    }
    let normal_offset = number(module, "m_MeshNormalOffset", 0.0) as f32;
    for vertex in &mut geometry.vertices {
        vertex.position += vertex.normal * normal_offset;
    }
    let notes = &mut context.notes;
    notes.add_if(source == MeshSource::SkinnedRenderer, "a skinned mesh emits as it is at rest");
    notes.add_if(is_ticked(module, "m_UseMeshMaterialIndex", false), "all of the mesh emits, whatever its materials");
    let is_colored = geometry.vertices.iter().any(|vertex| vertex.color != Vec4::ONE);
    let takes_colors = is_colored && is_ticked(module, "m_UseMeshColors", true);
    notes.add_if(takes_colors, "particles do not take the colours of the shape's mesh");

    let pick = match module.choice("placementMode", 0) {
        0 => Pick::Vertices,
        1 => Pick::Edges,
        _ => Pick::Area,
    };
    let is_in_turn = pick != Pick::Area && module.choice("m_MeshSpawn/mode", 0) != 0;
    notes.add_if(is_in_turn, "births go along the shape's mesh one place at a time, whatever its speed and spread");
    let order = if is_in_turn { Turns::Forward } else { Turns::Random };
    match context.files.add_mesh("shape", geometry, MeshMaterial { texture: None, culling: Culling::DoubleSided }) {
        Ok(mesh) => Some(Shape::Surface { mesh: mesh.name, pick, order }),
        Err(cause) => {
            context.notes.add(format!("the shape's mesh becomes a point: {cause}"));
            None
        }
    }
}

/// Takes a mesh from its renderer's axes into the system's, so that particles are born where Unity draws it.
fn move_to_renderer(geometry: &mut Geometry, renderer: &Placement, system: &System<'_>) {
    let to_system = system.placement.rotation.conjugate();
    let system_scale = system.shape_scale / system.metres_per_unit;
    // An axis of no length flattens the shape anyway.
    let unscaled = |vector: DVec3| (vector / system_scale).map(|part| if part.is_finite() { part } else { 0.0 });
    for vertex in &mut geometry.vertices {
        let in_effect = renderer.position + renderer.rotation * (renderer.scale * vertex.position.as_dvec3());
        vertex.position = unscaled(to_system * (in_effect - system.placement.position)).as_vec3();
        let normal = renderer.rotation * (vertex.normal.as_dvec3() / renderer.scale);
        vertex.normal = unscaled(to_system * normal).normalize_or(DVec3::Y).as_vec3();
    }
}

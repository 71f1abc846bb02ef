//! Picks one mesh of a model file, and scales and turns it as Unity's importer does.

use std::collections::BTreeMap;

use glam::Vec3;
use twox_hash::XxHash64;

use crate::import::context::ImportContext;
use crate::import::importers::unity::meta;
use crate::import::mesh::{Geometry, NamedMesh, read_meshes};
use crate::import::syntax::Element;

/// Where a `.meta` file gives no ids, a model's first mesh has this one, and each next is 2 higher.
const FIRST_MESH_ID: i64 = 4_300_000;
/// Unity negates a model's X to make it left-handed, and Emberline negates Unity's Z. Together they are half a turn.
const HALF_TURN: Vec3 = Vec3::new(-1.0, 1.0, -1.0);

/// Returns the mesh that has an id, and a note if it may not be as it is in Unity.
pub(super) fn read(
    path: &str,
    file: &[u8],
    mesh_id: i64,
    context: &ImportContext<'_>,
) -> Result<(Geometry, Option<String>), String> {
    let settings = meta::import_settings(path, context);
    let mut meshes = read_meshes(path, file)?;
    let index = index_of(mesh_id, &meshes, &settings);
    let doubt = if index.is_none() && meshes.len() > 1 {
        Some(format!("{path} has no mesh with the id {mesh_id}, so its first is taken"))
    } else if settings.choice("meshes/bakeAxisConversion", 0) != 0 {
        Some(format!("Bake Axis Conversion is not applied to {path}, which may stand another way up"))
    } else {
        None
    };

    let NamedMesh { mut geometry, metres_per_unit, .. } = meshes.swap_remove(index.unwrap_or(0));
    let mut scale = settings.number("meshes/globalScale", 1.0);
    if settings.choice("meshes/useFileScale", 1) != 0 {
        scale *= metres_per_unit;
    }
    for vertex in &mut geometry.vertices {
        vertex.position *= HALF_TURN * scale as f32;
        vertex.normal *= HALF_TURN;
    }
    Ok((geometry, doubt))
}

fn index_of(mesh_id: i64, meshes: &[NamedMesh], settings: &Element) -> Option<usize> {
    if let Some(&name) = meta::names_by_id(settings).get(&mesh_id) {
        return meshes.iter().position(|mesh| mesh.name == name);
    }
    // Since Unity 2019 an id is a hash of the mesh's name, and of how many before it have that name.
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (index, mesh) in meshes.iter().enumerate() {
        let count = counts.entry(&mesh.name).or_default();
        let key = format!("Type:Mesh->{}{count}", mesh.name);
        if XxHash64::oneshot(0, key.as_bytes()).cast_signed() == mesh_id {
            return Some(index);
        }
        *count += 1;
    }
    usize::try_from(mesh_id.checked_sub(FIRST_MESH_ID)? / 2).ok().filter(|&index| index < meshes.len())
}

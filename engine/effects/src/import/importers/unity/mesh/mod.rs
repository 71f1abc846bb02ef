//! Finds the meshes that references name, in Unity's units and Emberline's axes.

mod built_in;
mod mesh_asset;
mod model;

use std::collections::BTreeMap;
use std::path::Path;

use super::reference::Reference;
use crate::import::context::ImportContext;
use crate::import::mesh::Geometry;
use crate::text::has_extension;

/// A mesh that has been read.
pub(super) struct FoundMesh {
    /// The path of the mesh's file, or the name of a built-in one.
    pub(super) name: String,
    pub(super) geometry: Geometry,
    /// The note for each system that uses it, if it may not be as it is in Unity.
    doubt: Option<String>,
}

/// The meshes of one import.
#[derive(Default)]
pub(super) struct Meshes(BTreeMap<Reference, Result<FoundMesh, String>>);

impl Meshes {
    /// Returns a mesh, or notes why it cannot be read.
    pub(super) fn find(&mut self, mesh: &Reference, context: &mut ImportContext<'_>) -> Option<&FoundMesh> {
        match self.0.entry(mesh.clone()).or_insert_with(|| read(mesh, context)) {
            Ok(found) => {
                if let Some(doubt) = &found.doubt {
                    context.notes.add(doubt);
                }
                Some(found)
            }
            Err(cause) => {
                context.notes.add(format!("a mesh is left out: {cause}"));
                None
            }
        }
    }
}

fn read(mesh: &Reference, context: &ImportContext<'_>) -> Result<FoundMesh, String> {
    if mesh.is_built_in() {
        let (name, geometry) = built_in::build(mesh.file_id)?;
        return Ok(FoundMesh { name: name.into(), geometry, doubt: None });
    }
    let path = mesh.path(context)?;
    let found = context.files.read_original(&path).and_then(|file| {
        if has_extension(Path::new(&path), &["asset", "mesh"]) {
            Ok((mesh_asset::parse(&file, mesh.file_id)?, None))
        } else {
            model::read(&path, &file, mesh.file_id, context)
        }
    });
    let (geometry, doubt) = found.map_err(|cause| format!("{path}: {cause}"))?;
    Ok(FoundMesh { name: path, geometry, doubt })
}

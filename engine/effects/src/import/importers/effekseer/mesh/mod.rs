//! Converts the models that nodes draw or spawn on, from `.efkmodel` files and procedural meshes, to glTF files.

mod culling;
mod efkmodel;
mod procedural;

pub(super) use self::culling::read_culling;
use super::project::Project;
use crate::import::context::ImportContext;
use crate::import::gathered_files::GatheredMesh;
use crate::import::mesh::{Geometry, MeshMaterial};
use crate::import::syntax::Element;

// Where a model comes from.
const FROM_FILE: i32 = 0;
const PROCEDURAL: i32 = 1;

/// A model that an emitter can name.
pub(super) struct GatheredModel {
    pub(super) name: String,
    /// The model's radius, in Effekseer's units.
    pub(super) radius: f64,
    /// Whether it has several frames, each of which is a mesh of its own.
    pub(super) is_animated: bool,
}

impl Project<'_> {
    /// Gathers the model that a group refers to. If it cannot be used, that is noted and the result is `None`.
    ///
    /// A model that particles are only born on has no `material`.
    pub(super) fn gather_mesh(
        &self,
        group: &Element,
        material: Option<MeshMaterial<'_>>,
        context: &mut ImportContext<'_>,
    ) -> Option<GatheredModel> {
        let is_procedural = group.choice("ModelReference", FROM_FILE) == PROCEDURAL;
        let path = if is_procedural { "procedural" } else { &group.get("Model").text };
        let frames =
            if is_procedural { self.procedural_mesh(group).map(|mesh| vec![mesh]) } else { read_frames(path, context) };
        match frames.and_then(|frames| gather_as_glb(frames, path, material, context)) {
            Ok(gathered) => Some(gathered),
            Err(cause) => {
                let outcome = if material.is_some() { "replaced by a chip" } else { "left out" };
                context.notes.add(format!("model {path:?} is {outcome}: {cause}"));
                None
            }
        }
    }

    fn procedural_mesh(&self, group: &Element) -> Result<Geometry, String> {
        let models = &self.tree.get("ProceduralModel/ProceduralModels").children;
        let model = models.get(group.choice("Reference", 0) as usize).ok_or("the project lacks it")?;
        procedural::build(model)
    }
}

/// Reads the `.efkmodel` file of a model, whichever extension `path` has.
fn read_frames(path: &str, context: &ImportContext<'_>) -> Result<Vec<Geometry>, String> {
    let stem = match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains(['/', '\\']) => stem,
        _ => path,
    };
    let file = context.files.read_original(&format!("{stem}.efkmodel"))?;
    efkmodel::parse(&file)
}

fn gather_as_glb(
    mut frames: Vec<Geometry>,
    path: &str,
    material: Option<MeshMaterial<'_>>,
    context: &mut ImportContext<'_>,
) -> Result<GatheredModel, String> {
    if material.is_none() {
        context.notes.add_if(frames.len() > 1, "particles are born on only the first frame of an animated model");
        frames.truncate(1);
    }
    let is_animated = frames.len() > 1;
    let GatheredMesh { name, radius } =
        context.files.add_mesh_frames(path, frames, material.unwrap_or(MeshMaterial::PLAIN))?;
    Ok(GatheredModel { name, radius, is_animated })
}

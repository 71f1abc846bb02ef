//! Converts the models that nodes draw or spawn on, from `.efkmodel` files and procedural meshes, to glTF files.

mod efkmodel;
mod geometry;
mod gltf;
mod material;
mod procedural;

use emberline_proto::limits;

use self::geometry::Mesh;
pub(super) use self::material::{Culling, MeshMaterial};
use super::project::Project;
use crate::assets::ModelFile;
use crate::import::context::ImportContext;
use crate::import::gathered_files::{encode_png, texture_extension};
use crate::import::syntax::Element;

// Where a model comes from.
const FROM_FILE: i32 = 0;
const PROCEDURAL: i32 = 1;

/// A model that an emitter can name.
pub(super) struct GatheredMesh {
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
    ) -> Option<GatheredMesh> {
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

    fn procedural_mesh(&self, group: &Element) -> Result<Mesh, String> {
        let models = &self.tree.get("ProceduralModel/ProceduralModels").children;
        let model = models.get(group.choice("Reference", 0) as usize).ok_or("the project lacks it")?;
        procedural::build(model)
    }
}

/// Reads the `.efkmodel` file of a model, whichever extension `path` has.
fn read_frames(path: &str, context: &ImportContext<'_>) -> Result<Vec<Mesh>, String> {
    let stem = match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains(['/', '\\']) => stem,
        _ => path,
    };
    let file = context.files.read_original(&format!("{stem}.efkmodel"))?;
    efkmodel::parse(&file)
}

fn gather_as_glb(
    mut frames: Vec<Mesh>,
    path: &str,
    material: Option<MeshMaterial<'_>>,
    context: &mut ImportContext<'_>,
) -> Result<GatheredMesh, String> {
    if material.is_none() {
        context.notes.add_if(frames.len() > 1, "particles are born on only the first frame of an animated model");
        frames.truncate(1);
    }
    let culling = material.map_or(Culling::ShowFronts, |material| material.culling);
    for mesh in &mut frames {
        mesh.orient_triangles(culling);
    }
    // A built-in texture has no gathered file, and leaves the model plain.
    let texture = material.and_then(|material| context.files.content(&material.picture.name));
    let image = texture.map(as_png_or_jpeg).transpose()?;
    let glb = gltf::to_glb(&frames, culling, image)?;
    let radius = ModelFile::from_glb(glb.clone())?.model.radius();
    Ok(GatheredMesh { name: context.files.add(path, "glb", glb)?, radius, is_animated: frames.len() > 1 })
}

/// Returns a texture in one of the two formats that a glTF file can hold.
fn as_png_or_jpeg(file: &[u8]) -> Result<Vec<u8>, String> {
    if matches!(texture_extension(file), "png" | "jpg") {
        return Ok(file.to_vec());
    }
    encode_png(&emberline_images::decode(file, limits::TEXTURE_PIXELS_MAX)?.texels)
}

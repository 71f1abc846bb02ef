//! Reads meshes from the files of modelling tools, and writes them as glTF.

mod geometry;
mod glb_writer;
mod model_files;
pub(super) mod primitives;

pub(super) use self::geometry::{Culling, Geometry, Vertex};
pub(super) use self::glb_writer::to_glb;
pub(super) use self::model_files::{NamedMesh, read_meshes};

/// What a mesh is covered with.
#[derive(Clone, Copy)]
pub(super) struct MeshMaterial<'a> {
    /// The name of a gathered texture.
    pub(super) texture: Option<&'a str>,
    pub(super) culling: Culling,
}

impl MeshMaterial<'_> {
    /// The material of a mesh that is not drawn, such as one that particles are born on.
    pub(super) const PLAIN: Self = Self { texture: None, culling: Culling::ShowFronts };
}

//! What a drawn mesh is covered with.

use crate::import::gathered_files::Picture;
use crate::import::syntax::Element;

/// The material of a model that a node draws.
#[derive(Clone, Copy)]
pub(crate) struct MeshMaterial<'a> {
    pub(crate) picture: &'a Picture,
    pub(crate) culling: Culling,
}

/// The sides of its triangles that a model shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Culling {
    ShowFronts,
    ShowBacks,
    DoubleSided,
}

impl Culling {
    /// Reads the culling of a node's `DrawingValues/Model`.
    pub(crate) fn read(model: &Element) -> Self {
        match model.choice("Culling", 0) {
            1 => Self::ShowBacks,
            2 => Self::DoubleSided,
            _ => Self::ShowFronts,
        }
    }
}

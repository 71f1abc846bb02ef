//! Reads which sides of a drawn mesh show.

use crate::import::mesh::Culling;
use crate::import::syntax::Element;

/// Reads the culling of a node's `DrawingValues/Model`.
pub(crate) fn read_culling(model: &Element) -> Culling {
    match model.choice("Culling", 0) {
        1 => Culling::ShowBacks,
        2 => Culling::DoubleSided,
        _ => Culling::ShowFronts,
    }
}

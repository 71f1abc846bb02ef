//! What a mesh is made of.

use glam::DVec2;

use crate::import::mesh::Geometry;
use crate::import::syntax::Element;

/// The part of a mesh that has one material.
pub(crate) struct Surface<'a> {
    pub(crate) form: Form,
    /// The mesh's own material, which a node's overrides.
    pub(crate) material: &'a Element,
}

/// The shape of a surface.
pub(crate) enum Form {
    /// A rectangle in XY that faces +Z, which needs no model.
    Quad {
        size: DVec2,
        centre: DVec2,
    },
    /// One point, whose size is in the screen's pixels.
    Point,
    Triangles(Geometry),
}

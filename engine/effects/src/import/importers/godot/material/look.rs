//! What a particle node draws.

use glam::DVec4;

use crate::format::Draw;
use crate::import::importers::godot::mesh::TrailMesh;

/// One draw pass of a particle node: a quad or a mesh, with its material.
pub(crate) struct Look {
    /// This has the texture, the outline and the material. Its head, order, colours and cells are still to be set.
    pub(crate) draw: Draw,
    /// The size of a particle whose scale is 1, in metres, or in pixels for a 2D node.
    pub(crate) size: f64,
    pub(crate) billboard: Billboard,
    /// Whether a particle's scale applies. A billboard drops it, unless its material keeps it.
    pub(crate) takes_scale: bool,
    /// Whether a particle's colour and alpha apply.
    pub(crate) takes_color: bool,
    /// Whether a particle's colour is taken as linear light, and not as gamma-encoded.
    pub(crate) color_is_linear: bool,
    /// This gamma-encoded colour multiplies the particle's. It may pass 1.
    pub(crate) tint: DVec4,
    pub(crate) sheet: Option<Sheet>,
    /// The x, y, width and height of the part of the texture that a quad shows.
    pub(crate) window: Option<[f64; 4]>,
    /// If the node has trails, they are drawn in place of the particles, with this width.
    pub(crate) trail: Option<TrailMesh>,
}

/// How a material turns its mesh to the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Billboard {
    /// The mesh keeps the particle's axes.
    Off,
    /// It faces the camera, whatever the particle's angle.
    Camera,
    /// It faces the camera, and stays vertical.
    Upright,
    /// It faces the camera, and rolls by the particle's angle.
    Particles,
}

/// A texture of frames, which a particle's animation offset and speed choose among.
#[derive(Clone, Copy)]
pub(crate) struct Sheet {
    pub(crate) frames: u32,
    /// Whether the frames start again after the last, which otherwise stays.
    pub(crate) loops: bool,
}

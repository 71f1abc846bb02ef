//! The vertex, and the record of one draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::DVec3;

use crate::{Atmosphere, Blend, Fog, Lighting};

/// One corner.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In the world, or relative to the camera if the draw says so.
    pub position: [f32; 3],
    /// From the texture's top left.
    pub uv: [f32; 2],
    /// Gamma-encoded RGB, because decoding before blending fattens soft additive edges, and a plain weight.
    pub color: [f32; 4],
}

const _: () = assert!(size_of::<Vertex>() == 36);

/// A camera that draws can belong to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ViewId(pub u32);

/// How vertices make triangles. Neither kind is back-face culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Four corners in perimeter order.
    Quads,
    /// A plain list.
    Tris,
}

impl Topology {
    /// The vertices of one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Quads => 4,
            Self::Tris => 3,
        }
    }

    /// The indices of one primitive, from its first vertex.
    pub fn indices(self) -> &'static [u32] {
        match self {
            Self::Quads => &[0, 1, 2, 0, 2, 3],
            Self::Tris => &[0, 1, 2],
        }
    }
}

/// Lets a draw win the depth test against the surface that it lies on. Lifting its geometry instead would hover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RasterBias {
    /// In the depth buffer's least steps; positive is nearer.
    pub constant: i32,
    /// Multiplies the change of depth across a pixel, which covers grazing angles.
    pub slope: f32,
}

/// What a draw covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// A range of the lane's stream.
    Vertices {
        /// How they connect.
        topology: Topology,
        /// Which ones.
        range: Range<u32>,
    },
    /// Vertices that the renderer keeps from frame to frame, drawn in their own order.
    Retained {
        /// How they connect.
        topology: Topology,
        /// Which ones, in the renderer's buffer.
        range: Range<u32>,
    },
    /// Quads that the renderer expands on the GPU. They sort and merge like any other draw.
    Expanded {
        /// The renderer's own number for them.
        handle: u32,
        /// How many.
        quads: u32,
    },
    /// Copies of one part of a model that the renderer holds.
    Mesh {
        /// The renderer's own number for the part.
        part: u32,
        /// Which of the renderer's placements.
        copies: Range<u32>,
    },
    /// Copies of one part of a model, which the renderer places on the GPU.
    ExpandedMesh {
        /// The renderer's own number for the part.
        part: u32,
        /// The renderer's own number for the copies.
        handle: u32,
        /// How many.
        copies: u32,
    },
}

impl Geometry {
    /// Indices of the index buffer, expanded quads, or copies of a mesh, that the draw takes.
    pub(crate) fn elements(&self) -> u32 {
        match self {
            Self::Vertices { topology, range } | Self::Retained { topology, range } => {
                (range.len() / topology.corners() * topology.indices().len()) as u32
            }
            Self::Expanded { quads, .. } => *quads,
            Self::Mesh { copies, .. } => copies.len() as u32,
            Self::ExpandedMesh { copies, .. } => *copies,
        }
    }
}

/// The order of the primitives within a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Far to near, stably.
    Depth,
    /// As written.
    Birth,
    /// The last written first.
    ReverseBirth,
}

impl Order {
    /// The order of a draw that asks for none.
    pub fn of_blend(blend: Blend) -> Self {
        if blend == Blend::Alpha { Self::Depth } else { Self::Birth }
    }
}

/// How far away a draw counts as being.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stratum {
    /// Where it is.
    #[default]
    Scene,
    /// Behind all that wrote depth, and exempt from the camera's far limit.
    Sky,
}

/// How a draw meets what was drawn before it, beyond its blend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Optics {
    /// Alpha fades over this distance in front of whatever wrote depth; 0 for a hard edge.
    pub soft_metres: f32,
    /// The most that [`Blend::Distort`] shifts by, at the fragment's own depth.
    pub distortion_metres: f32,
    /// How far away it counts as being.
    pub stratum: Stratum,
}

/// Everything about one draw but its vertices. [`crate::DrawBuilder`] supplies the defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// The only view that it appears in.
    pub view: ViewId,
    /// It is withheld until this is resident.
    pub texture: AssetHash,
    /// What it covers.
    pub geometry: Geometry,
    /// How it combines with what is behind.
    pub blend: Blend,
    /// Whether nearer things hide it.
    pub depth_test: bool,
    /// Whether it hides further things drawn later.
    pub depth_write: bool,
    /// The order of its primitives.
    pub order: Order,
    /// What distance fades it towards.
    pub fog: Fog,
    /// Whether the light applies.
    pub lighting: Lighting,
    /// The point that it sorts by, always in the world.
    pub anchor: DVec3,
    /// Added to its sort key: positive draws later. See [`crate::ladder`].
    pub sort_bias: f32,
    /// For a draw that lies on another surface.
    pub raster: RasterBias,
    /// Softness, distortion and stratum.
    pub optics: Optics,
    /// Its texture repeats instead of clamping.
    pub repeat: bool,
    /// Scenery is shaded as ground or water, not by its texture. It must be retained triangles.
    pub surface: Surface,
    /// The producer has subtracted the camera's position already, in `f64`.
    pub camera_relative: bool,
    /// The game's id for what it belongs to.
    pub owner: Option<u64>,
    /// Replaces the scene's light and fog for this draw alone.
    pub light_override: Option<Atmosphere>,
}

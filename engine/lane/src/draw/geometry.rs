//! The vertex, and the kinds of geometry that a draw can cover.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// One corner of a quad or a triangle in the lane.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// The position in the world or, if the draw says so, relative to the camera.
    pub position: [f32; 3],
    /// The texture coordinates, from the texture's top left.
    pub uv: [f32; 2],
    /// Red, green, blue and alpha. The colour is gamma-encoded, because decoding it before blending fattens soft
    /// additive edges. Alpha is a plain weight.
    pub color: [f32; 4],
}

const _: () = assert!(size_of::<Vertex>() == 36);

/// How vertices make triangles. Neither kind is back-face culled, since effects are seen from both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Each four vertices are the corners of a quad, in order around its perimeter.
    Quads,
    /// Each three vertices are a triangle.
    Tris,
}

impl Topology {
    /// The number of vertices in one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Quads => 4,
            Self::Tris => 3,
        }
    }

    /// The indices of one primitive's triangles, counted from its first vertex.
    pub fn indices(self) -> &'static [u32] {
        match self {
            Self::Quads => &[0, 1, 2, 0, 2, 3],
            Self::Tris => &[0, 1, 2],
        }
    }
}

/// What a draw covers. Only the first kind has vertices in the lane, but all kinds sort and merge alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// A range of the lane's stream.
    Vertices {
        /// How the vertices make triangles.
        topology: Topology,
        /// The indices of the vertices in the lane.
        range: Range<u32>,
    },
    /// Vertices that the renderer keeps from frame to frame, drawn in their own order.
    Retained {
        /// How the vertices make triangles.
        topology: Topology,
        /// The indices of the vertices in the renderer's buffer.
        range: Range<u32>,
    },
    /// Quads that the renderer expands on the GPU.
    Expanded {
        /// The renderer's own number for the quads.
        handle: u32,
        /// The number of quads.
        quads: u32,
    },
    /// Copies of one part of a model that the renderer holds.
    Mesh {
        /// The renderer's own number for the part.
        part: u32,
        /// The indices of the copies among the renderer's placements.
        copies: Range<u32>,
    },
    /// Copies of one part of a model, which the renderer places on the GPU.
    ExpandedMesh {
        /// The renderer's own number for the part.
        part: u32,
        /// The renderer's own number for the copies.
        handle: u32,
        /// The number of copies.
        copies: u32,
    },
}

impl Geometry {
    /// The number of *elements* that the draw takes: entries of an index buffer, expanded quads, or copies of a mesh.
    pub(crate) fn element_count(&self) -> u32 {
        match self {
            Self::Vertices { topology, range } | Self::Retained { topology, range } => {
                let primitives = range.len() / topology.corners();
                (primitives * topology.indices().len()) as u32
            }
            Self::Expanded { quads, .. } => *quads,
            Self::Mesh { copies, .. } => copies.len() as u32,
            Self::ExpandedMesh { copies, .. } => *copies,
        }
    }

    /// What the draw counts towards a frame's vertex limit without being in the lane. A copy of a mesh counts as one.
    pub(crate) fn external_vertex_count(&self) -> usize {
        match self {
            Self::Vertices { .. } => 0,
            Self::Retained { range, .. } => range.len(),
            Self::Expanded { quads, .. } => *quads as usize * Topology::Quads.corners(),
            Self::Mesh { copies, .. } => copies.len(),
            Self::ExpandedMesh { copies, .. } => *copies as usize,
        }
    }
}

//! The vertex stage of each feed, and the layouts of the buffers that it reads.

use emberline_lane::{Feed, GraphInputs, UploadVertex};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::render::compute::QUAD_BYTES;
use crate::render::models::instance::{PartInstance, ParticleInstance};
use crate::scene::geometry::retained::RetainedVertex;

/// Position, texture coordinates, colour and layer.
const LANE_VERTEX: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<UploadVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4, 3 => Uint32],
};

/// The fields of [`GraphInputs`], four numbers to an attribute.
const GRAPH_INPUTS: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<GraphInputs>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4],
};

/// A lane's vertex, and then its cell.
const RETAINED_VERTEX: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<RetainedVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4, 3 => Uint32, 4 => Sint32x3],
};

/// Centre, right, up, colour, the corners of its cell in the texture, and layer.
const QUAD_INSTANCE: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: QUAD_BYTES,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm16x4, 4 => Unorm16x4, 5 => Uint32,
    ],
};

/// Position, normal, texture coordinates, colour, joints and weights.
const MESH_VERTEX: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<emberline_pose::Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint16x4, 5 => Unorm16x4,
    ],
};

/// The fields of a [`PartInstance`], several to an attribute.
const PART_INSTANCE: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<PartInstance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x3, 10 => Float32],
};

/// A part's instance, and then the three rows of its transform.
const PARTICLE_INSTANCE: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<ParticleInstance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![
        6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x3, 10 => Float32,
        11 => Float32x4, 12 => Float32x4, 13 => Float32x4,
    ],
};

pub(super) struct VertexStage {
    pub(super) entry_point: &'static str,
    pub(super) buffers: &'static [Option<VertexBufferLayout<'static>>],
    pub(super) topology: wgpu::PrimitiveTopology,
}

impl VertexStage {
    /// The stage of a draw that has a graph. Such a draw is never retained.
    pub(super) fn with_graph(feed: Feed) -> Self {
        let plain = Self::of(feed);
        match feed {
            Feed::Lane | Feed::Retained | Feed::Scenery(_) => {
                Self { entry_point: "graph_lane_vertex", buffers: &[Some(LANE_VERTEX), Some(GRAPH_INPUTS)], ..plain }
            }
            Feed::Expanded => Self { entry_point: "graph_quad_corner", ..plain },
            Feed::Mesh(_) => Self { entry_point: "graph_mesh_vertex", ..plain },
            Feed::ExpandedMesh(_) => Self { entry_point: "graph_particle_mesh_vertex", ..plain },
        }
    }

    pub(super) fn of(feed: Feed) -> Self {
        let triangles = |entry_point, buffers: &'static [_]| Self {
            entry_point,
            buffers,
            topology: wgpu::PrimitiveTopology::TriangleList,
        };
        match feed {
            Feed::Lane => triangles("lane_vertex", &[Some(LANE_VERTEX)]),
            Feed::Retained => triangles("retained_vertex", &[Some(RETAINED_VERTEX)]),
            Feed::Scenery(_) => triangles("scenery_vertex", &[Some(RETAINED_VERTEX)]),
            Feed::Mesh(_) => triangles("mesh_vertex", &[Some(MESH_VERTEX), Some(PART_INSTANCE)]),
            Feed::ExpandedMesh(_) => triangles("particle_mesh_vertex", &[Some(MESH_VERTEX), Some(PARTICLE_INSTANCE)]),
            Feed::Expanded => Self {
                entry_point: "quad_corner",
                buffers: &[Some(QUAD_INSTANCE)],
                topology: wgpu::PrimitiveTopology::TriangleStrip,
            },
        }
    }
}

//! The copy of the lane that goes to a GPU: one vertex write and one index write.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use crate::{Eye, Geometry, LaneFrame, Order, Plan, Topology, Vertex};

/// A lane vertex relative to the camera, with its texture's layer.
///
/// The shader applies only rotation and projection, because absolute coordinates shear thin geometry some 8 km out.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct UploadVertex {
    /// The position has the camera's subtracted.
    pub vertex: Vertex,
    /// The layer of the bound texture array.
    pub layer: u32,
}

const _: () = assert!(size_of::<UploadVertex>() == 40);

/// The indices of a view's retained draws, in drawing order. They are rebuilt only when that order changes.
#[derive(Debug, Default)]
pub struct RetainedIndices {
    order: Vec<(Topology, Range<u32>)>,
    indices: Vec<u32>,
}

impl RetainedIndices {
    /// Follows a plan that was merged from `frame`. Returns the indices if they differ from the last.
    pub fn update(&mut self, frame: LaneFrame<'_>, plan: &Plan) -> Option<&[u32]> {
        let draws = plan.items().iter().map(|item| &frame.draws[item.draw]);
        let order = draws.filter(|draw| draw.surface == Surface::Unspecified).filter_map(|draw| match &draw.geometry {
            Geometry::Retained { topology, range } => Some((*topology, range.clone())),
            _ => None,
        });
        if order.clone().eq(self.order.iter().cloned()) {
            return None;
        }
        self.order.clear();
        self.order.extend(order);
        self.indices.clear();
        for (topology, range) in &self.order {
            let starts = range.clone().step_by(topology.corners());
            self.indices.extend(starts.flat_map(|start| topology.indices().iter().map(move |corner| start + corner)));
        }
        Some(&self.indices)
    }
}

/// A view's vertices and indices, in drawing order.
#[derive(Debug, Default)]
pub struct Upload {
    vertices: Vec<UploadVertex>,
    indices: Vec<u32>,
    /// The depth and first vertex of each primitive of the draw in hand.
    primitives: Vec<(f32, u32)>,
}

impl Upload {
    /// Rebuilds both buffers for a plan that was merged from `frame`.
    pub fn build(&mut self, frame: LaneFrame<'_>, plan: &Plan, eye: &Eye) {
        self.vertices.clear();
        self.indices.clear();
        for item in plan.items() {
            let draw = &frame.draws[item.draw];
            let Geometry::Vertices { topology, range } = &draw.geometry else { continue };
            let first = self.vertices.len();
            let vertices = &frame.vertices[range.start as usize..range.end as usize];
            self.vertices.extend(vertices.iter().map(|&vertex| UploadVertex { vertex, layer: item.texture.layer }));
            if !draw.camera_relative {
                for UploadVertex { vertex, .. } in &mut self.vertices[first..] {
                    vertex.position = (DVec3::from(vertex.position.map(f64::from)) - eye.position).as_vec3().into();
                }
            }
            self.index(first, *topology, draw.order, eye.forward);
        }
    }

    /// Writes the indices of the vertices from `first` on.
    fn index(&mut self, first: usize, topology: Topology, order: Order, forward: Vec3) {
        let starts = (first as u32..self.vertices.len() as u32).step_by(topology.corners());
        let mut write = |start: u32| self.indices.extend(topology.indices().iter().map(|corner| start + corner));
        match order {
            Order::Birth => starts.for_each(write),
            Order::ReverseBirth => starts.rev().for_each(write),
            Order::Depth => {
                let depth = |corners: &[UploadVertex]| -> f32 {
                    corners.iter().map(|corner| Vec3::from(corner.vertex.position).dot(forward)).sum()
                };
                self.primitives.clear();
                self.primitives.extend(self.vertices[first..].chunks_exact(topology.corners()).map(depth).zip(starts));
                self.primitives.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                self.primitives.iter().for_each(|&(_, start)| write(start));
            }
        }
    }

    /// The memory that sorting keeps from frame to frame.
    pub fn scratch_bytes(&self) -> usize {
        self.primitives.capacity() * size_of::<(f32, u32)>()
    }

    /// Frees that memory.
    pub fn release_scratch(&mut self) {
        self.primitives = Vec::new();
    }

    /// The vertex buffer.
    pub fn vertices(&self) -> &[UploadVertex] {
        &self.vertices
    }

    /// The index buffer, which [`crate::Run::elements`] slices.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }
}

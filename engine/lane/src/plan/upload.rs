//! The copy of the lane that goes to a GPU, in one vertex write and one index write.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use super::order::{Eye, Plan};
use crate::draw::{Draw, Geometry, GraphInputs, Order, Topology, Vertex};
use crate::write::LaneFrame;

/// A vertex of the lane relative to the camera, with its texture's layer.
///
/// The shader applies only rotation and projection, because absolute coordinates shear thin geometry some 8 km out.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct UploadVertex {
    /// The vertex, with the camera's position subtracted from its own.
    pub vertex: Vertex,
    /// The layer of the bound texture array, with any [`crate::mixed`] bits above it.
    pub layer: u32,
}

const _: () = assert!(size_of::<UploadVertex>() == 40);

/// One quad or triangle of a draw that is sorted by depth.
#[derive(Debug)]
struct Primitive {
    /// The sum of its corners' depths. All have as many corners, so this orders them as the mean would.
    depth_sum: f32,
    /// The index of its first vertex in the upload.
    first_vertex: u32,
}

/// A view's vertices and indices, in drawing order.
#[derive(Debug, Default)]
pub struct Upload {
    /// The contents of the vertex buffer.
    vertices: Vec<UploadVertex>,
    /// The inputs of the vertices that belong to draws with graphs.
    inputs: Vec<GraphInputs>,
    /// The contents of the index buffer.
    indices: Vec<u32>,
    /// Scratch memory for sorting one draw's primitives.
    primitives: Vec<Primitive>,
}

impl Upload {
    /// Rebuilds the buffers for a plan that was merged from `frame`.
    pub fn build(&mut self, frame: LaneFrame<'_>, plan: &Plan, eye: &Eye) {
        self.vertices.clear();
        self.inputs.clear();
        self.indices.clear();
        let lane_draws = plan.items().iter().filter_map(|item| {
            let draw = &frame.draws[item.draw];
            let Geometry::Vertices { topology, range } = &draw.geometry else { return None };
            Some((item, draw, *topology, range))
        });

        // The vertices of draws with graphs go first, so that one index finds both a vertex and its inputs.
        for (item, draw, _, range) in lane_draws.clone().filter(|(_, draw, ..)| draw.graph.is_some()) {
            self.copy_vertices(frame.vertices_in(range), draw, item.texture.layer, eye);
            self.inputs.extend_from_slice(frame.inputs_from(draw.first_input, range.len()));
        }
        let mut next_with_graph = 0;
        for (item, draw, topology, range) in lane_draws {
            let first_vertex = if draw.graph.is_some() {
                next_with_graph += range.len();
                next_with_graph - range.len()
            } else {
                self.copy_vertices(frame.vertices_in(range), draw, item.texture.layer, eye)
            };
            self.write_indices(first_vertex..first_vertex + range.len(), topology, draw.order, eye.forward);
        }
    }

    /// Adds a draw's vertices, and returns the index of the first.
    fn copy_vertices(&mut self, vertices: &[Vertex], draw: &Draw, layer: u32, eye: &Eye) -> usize {
        let first_vertex = self.vertices.len();
        self.vertices.extend(vertices.iter().map(|&vertex| UploadVertex { vertex, layer }));
        if !draw.camera_relative {
            subtract_camera(&mut self.vertices[first_vertex..], eye.position);
        }
        first_vertex
    }

    /// Writes the indices of the draw that has these vertices.
    fn write_indices(&mut self, vertices: Range<usize>, topology: Topology, order: Order, forward: Vec3) {
        let starts = (vertices.start as u32..vertices.end as u32).step_by(topology.corners());
        match order {
            Order::Birth => push_indices(&mut self.indices, topology, starts),
            Order::ReverseBirth => push_indices(&mut self.indices, topology, starts.rev()),
            Order::Depth => {
                let depth = |corner: &UploadVertex| Vec3::from(corner.vertex.position).dot(forward);
                let corner_lists = self.vertices[vertices].chunks_exact(topology.corners());
                self.primitives.clear();
                self.primitives.extend(corner_lists.zip(starts).map(|(corners, first_vertex)| Primitive {
                    depth_sum: corners.iter().map(depth).sum(),
                    first_vertex,
                }));
                // The furthest goes first, and equals stay in the order that they were written in.
                self.primitives.sort_unstable_by(|left, right| {
                    right.depth_sum.total_cmp(&left.depth_sum).then(left.first_vertex.cmp(&right.first_vertex))
                });
                let sorted_starts = self.primitives.iter().map(|primitive| primitive.first_vertex);
                push_indices(&mut self.indices, topology, sorted_starts);
            }
        }
    }

    /// The bytes of scratch memory that sorting keeps from frame to frame.
    pub fn scratch_bytes(&self) -> usize {
        self.primitives.capacity() * size_of::<Primitive>()
    }

    /// Frees the scratch memory that sorting keeps.
    pub fn release_scratch(&mut self) {
        self.primitives = Vec::new();
    }

    /// The contents of the vertex buffer.
    pub fn vertices(&self) -> &[UploadVertex] {
        &self.vertices
    }

    /// The inputs of the first so many [vertices](Self::vertices), which are those of the draws that have graphs.
    pub fn inputs(&self) -> &[GraphInputs] {
        &self.inputs
    }

    /// The contents of the index buffer, which [`crate::Run::elements`] slices.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }
}

/// Makes positions in the world relative to the camera, whose position needs `f64`.
fn subtract_camera(vertices: &mut [UploadVertex], camera: DVec3) {
    for UploadVertex { vertex, .. } in vertices {
        let in_world = DVec3::from(vertex.position.map(f64::from));
        vertex.position = (in_world - camera).as_vec3().into();
    }
}

/// Appends the indices of the primitives whose first vertices are `starts`.
#[inline]
fn push_indices(indices: &mut Vec<u32>, topology: Topology, starts: impl Iterator<Item = u32>) {
    for start in starts {
        indices.extend(topology.indices().iter().map(|corner| start + corner));
    }
}

/// The vertices of one retained draw.
#[derive(Clone, Debug, PartialEq)]
struct RetainedRange {
    /// How the vertices make triangles.
    topology: Topology,
    /// The indices of the vertices in the renderer's buffer.
    vertices: Range<u32>,
}

impl RetainedRange {
    /// The range of a retained draw that is drawn by indices. Scenery is drawn without.
    fn of_draw(draw: &Draw) -> Option<Self> {
        match &draw.geometry {
            Geometry::Retained { topology, range } if draw.surface == Surface::Unspecified => {
                Some(Self { topology: *topology, vertices: range.clone() })
            }
            _ => None,
        }
    }
}

/// The indices of a view's retained draws, in drawing order. They are rebuilt only when that order changes.
#[derive(Debug, Default)]
pub struct RetainedIndices {
    /// The draws that `indices` was built for, in drawing order.
    ranges: Vec<RetainedRange>,
    /// The contents of the index buffer.
    indices: Vec<u32>,
}

impl RetainedIndices {
    /// Catches up with a plan that was merged from `frame`. Returns the indices if they have to be uploaded again.
    pub fn update(&mut self, frame: LaneFrame<'_>, plan: &Plan) -> Option<&[u32]> {
        let ranges = plan.items().iter().filter_map(|item| RetainedRange::of_draw(&frame.draws[item.draw]));
        let is_unchanged = ranges.clone().eq(self.ranges.iter().cloned());
        if is_unchanged {
            return None;
        }
        self.ranges.clear();
        self.ranges.extend(ranges);
        self.indices.clear();
        for RetainedRange { topology, vertices } in &self.ranges {
            push_indices(&mut self.indices, *topology, vertices.clone().step_by(topology.corners()));
        }
        Some(&self.indices)
    }
}

//! The vertex and index buffers that runs are drawn from, each written only when its contents change.

use emberline_lane::{Eye, Feed, LaneFrame, Plan, RetainedIndices, Upload};
use wgpu::BufferUsages;

use super::frame::Frame;
use super::mesh_feed::MeshFeed;
use crate::render::gpu::Gpu;
use crate::render::gpu::buffer::{GrowingBuffer, UploadCounter};
use crate::scene::geometry::RetainedVertices;

/// A vertex buffer, and the buffer of indices into it.
#[derive(Debug)]
struct IndexedBuffers {
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
}

impl IndexedBuffers {
    fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_index_buffer(self.indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
    }
}

#[derive(Debug)]
pub(crate) struct GeometryBuffers {
    lane: IndexedBuffers,
    /// The inputs of those of the lane's vertices that have graphs.
    lane_inputs: GrowingBuffer,
    /// What the lane's buffers hold for the latest frame.
    lane_contents: Upload,
    /// What they held for the frame before. It is kept to be compared with, and for its memory.
    earlier_lane_contents: Upload,
    retained: IndexedBuffers,
    retained_indices: RetainedIndices,
    pub(crate) meshes: MeshFeed,
}

impl GeometryBuffers {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let buffer = |label, usage| GrowingBuffer::new(gpu, label, usage | BufferUsages::COPY_DST);
        Self {
            lane: IndexedBuffers {
                vertices: buffer("lane vertices", BufferUsages::VERTEX),
                indices: buffer("lane indices", BufferUsages::INDEX),
            },
            lane_inputs: buffer("lane inputs", BufferUsages::VERTEX),
            lane_contents: Upload::default(),
            earlier_lane_contents: Upload::default(),
            retained: IndexedBuffers {
                vertices: buffer("retained vertices", BufferUsages::VERTEX | BufferUsages::COPY_SRC),
                indices: buffer("retained indices", BufferUsages::INDEX),
            },
            retained_indices: RetainedIndices::default(),
            meshes: MeshFeed::new(gpu),
        }
    }

    /// Writes the lane's vertices and indices, unless they equal the last frame's. Returns the number of vertices.
    pub(crate) fn upload_lane(
        &mut self,
        gpu: &Gpu,
        frame: LaneFrame<'_>,
        plan: &Plan,
        eye: &Eye,
        uploads: &mut UploadCounter,
    ) -> u64 {
        std::mem::swap(&mut self.lane_contents, &mut self.earlier_lane_contents);
        self.lane_contents.build(frame, plan, eye);
        let vertices = self.lane_contents.vertices();
        let indices = self.lane_contents.indices();
        if vertices != self.earlier_lane_contents.vertices() || indices != self.earlier_lane_contents.indices() {
            self.lane.vertices.write(gpu, bytemuck::cast_slice(vertices), uploads);
            self.lane.indices.write(gpu, bytemuck::cast_slice(indices), uploads);
        }
        let inputs = self.lane_contents.inputs();
        if !inputs.is_empty() && inputs != self.earlier_lane_contents.inputs() {
            self.lane_inputs.write(gpu, bytemuck::cast_slice(inputs), uploads);
        }
        vertices.len() as u64
    }

    /// Writes the retained vertices that are new, and their indices if the draws' order has changed.
    pub(crate) fn upload_retained(
        &mut self,
        gpu: &Gpu,
        frame: LaneFrame<'_>,
        plan: &Plan,
        retained: &mut RetainedVertices,
        uploads: &mut UploadCounter,
    ) {
        self.retained.vertices.grow(gpu, retained.buffer_bytes());
        retained.take_changes(|offset, bytes| self.retained.vertices.write_at(gpu, offset, bytes, uploads));
        if let Some(indices) = self.retained_indices.update(frame, plan) {
            self.retained.indices.write(gpu, bytemuck::cast_slice(indices), uploads);
        }
    }

    /// The memory that it keeps for sorting the lane's primitives.
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.lane_contents.scratch_bytes() + self.earlier_lane_contents.scratch_bytes()
    }

    pub(crate) fn release_scratch(&mut self) {
        self.lane_contents.release_scratch();
        self.earlier_lane_contents.release_scratch();
    }

    /// Binds all of a feed's buffers. With `None` one of them is missing, and none has been bound.
    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>, frame: &Frame<'_>, feed: Feed) -> Option<()> {
        match feed {
            Feed::Lane => {
                self.lane.bind(pass);
                pass.set_vertex_buffer(1, self.lane_inputs.buffer.slice(..));
            }
            Feed::Retained => self.retained.bind(pass),
            Feed::Scenery(_) => pass.set_vertex_buffer(0, self.retained.vertices.buffer.slice(..)),
            Feed::Expanded => pass.set_vertex_buffer(0, frame.compute_output?.quads.slice(..)),
            Feed::Mesh(part) => self.bind_part(pass, frame, part, &self.meshes.instances.buffer)?,
            Feed::ExpandedMesh(part) => self.bind_part(pass, frame, part, frame.compute_output?.mesh_instances)?,
        }
        Some(())
    }

    fn bind_part(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &Frame<'_>,
        part: u32,
        instances: &wgpu::Buffer,
    ) -> Option<()> {
        let geometry = frame.part_geometry(part)?;
        let buffers = frame.store.mesh_buffers(geometry.model)?;
        let vertices = match geometry.morphed_offset {
            Some(offset) => self.meshes.morphed_vertices.buffer.slice(offset..),
            None => buffers.vertices.slice_from(geometry.offsets.vertices),
        };
        pass.set_vertex_buffer(0, vertices);
        pass.set_vertex_buffer(1, instances.slice(..));
        pass.set_index_buffer(buffers.indices.slice_from(geometry.offsets.indices), wgpu::IndexFormat::Uint32);
        Some(())
    }
}

//! The buffers that a viewer writes in each frame: vertices, indices and uniforms.

use bevy::render::render_resource::binding_types::uniform_buffer_sized;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use emberline_viewer::embed::{DRAW_VECTORS_MAX, Layout};

use crate::frame::Frame;

/// Every draw binds as many bytes as the largest has, so that all can share one bind group.
const DRAW_BINDING_BYTES: usize = DRAW_VECTORS_MAX * size_of::<[f32; 4]>();
/// A buffer starts with room for the uniforms of one draw.
const INITIAL_BYTES: usize = DRAW_BINDING_BYTES;

/// A buffer that is replaced when it proves too small.
struct GrowingBuffer {
    label: &'static str,
    buffer: Buffer,
}

impl GrowingBuffer {
    fn new(device: &RenderDevice, label: &'static str, usage: BufferUsages, bytes: usize) -> Self {
        let buffer = device.create_buffer(&BufferDescriptor {
            label: Some(label),
            size: bytes.next_power_of_two() as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { label, buffer }
    }

    /// Returns whether the buffer was replaced.
    fn write(&mut self, device: &RenderDevice, queue: &RenderQueue, bytes: &[u8]) -> bool {
        let is_too_small = bytes.len() as u64 > self.buffer.size();
        if is_too_small {
            *self = Self::new(device, self.label, self.buffer.usage(), bytes.len());
        }
        if !bytes.is_empty() {
            queue.write_buffer(&self.buffer, 0, bytes);
        }
        is_too_small
    }
}

pub(super) struct Buffers {
    plain_vertices: GrowingBuffer,
    detailed_vertices: GrowingBuffer,
    indices: GrowingBuffer,
    frame_uniforms: GrowingBuffer,
    draw_uniforms: GrowingBuffer,
    /// The contents of `draw_uniforms`. The list is kept for its memory.
    aligned_uniforms: Vec<u8>,
    pub(super) draw_layout: BindGroupLayout,
    pub(super) draw_group: BindGroup,
    /// Where in `draw_group` the uniforms of each of the frame's batches start.
    pub(super) draw_offsets: Vec<u32>,
}

impl Buffers {
    pub(super) fn new(device: &RenderDevice) -> Self {
        let buffer = |label, usage| GrowingBuffer::new(device, label, usage, INITIAL_BYTES);
        let draw_uniforms = buffer("emberline_draw_uniforms", BufferUsages::UNIFORM);
        let entry = uniform_buffer_sized(true, BufferSize::new(DRAW_BINDING_BYTES as u64));
        let entries = BindGroupLayoutEntries::single(ShaderStages::VERTEX_FRAGMENT, entry);
        let draw_layout = device.create_bind_group_layout("emberline_draw", &entries);
        Self {
            plain_vertices: buffer("emberline_plain_vertices", BufferUsages::VERTEX),
            detailed_vertices: buffer("emberline_detailed_vertices", BufferUsages::VERTEX),
            indices: buffer("emberline_indices", BufferUsages::INDEX),
            frame_uniforms: buffer("emberline_frame_uniforms", BufferUsages::UNIFORM),
            draw_group: create_draw_group(device, &draw_layout, &draw_uniforms.buffer),
            draw_uniforms,
            aligned_uniforms: Vec::new(),
            draw_layout,
            draw_offsets: Vec::new(),
        }
    }

    pub(super) fn vertices(&self, layout: Layout) -> &Buffer {
        match layout {
            Layout::Plain => &self.plain_vertices.buffer,
            Layout::Detailed => &self.detailed_vertices.buffer,
        }
    }

    pub(super) fn indices(&self) -> &Buffer {
        &self.indices.buffer
    }

    pub(super) fn frame_uniforms(&self) -> &Buffer {
        &self.frame_uniforms.buffer
    }

    pub(super) fn write(&mut self, device: &RenderDevice, queue: &RenderQueue, frame: &Frame) {
        self.plain_vertices.write(device, queue, &frame.plain_vertices);
        self.detailed_vertices.write(device, queue, &frame.detailed_vertices);
        self.indices.write(device, queue, bytemuck::cast_slice(&frame.indices));
        self.frame_uniforms.write(device, queue, bytemuck::cast_slice(&frame.frame_uniforms));

        self.align_uniforms(frame, device.limits().min_uniform_buffer_offset_alignment as usize);
        if self.draw_uniforms.write(device, queue, &self.aligned_uniforms) {
            self.draw_group = create_draw_group(device, &self.draw_layout, &self.draw_uniforms.buffer);
        }
    }

    /// Lays out the batches' uniforms so that each starts at an offset that the device can bind.
    fn align_uniforms(&mut self, frame: &Frame, alignment: usize) {
        let bytes = &mut self.aligned_uniforms;
        bytes.clear();
        self.draw_offsets.clear();
        for batch in &frame.batches {
            let vectors = &frame.draw_uniforms[batch.uniforms.start as usize..batch.uniforms.end as usize];
            self.draw_offsets.push(bytes.len() as u32);
            bytes.extend_from_slice(bytemuck::cast_slice(vectors));
            bytes.resize(bytes.len().next_multiple_of(alignment), 0);
        }
        // The last batch's binding reaches past its own uniforms.
        bytes.resize(bytes.len() + DRAW_BINDING_BYTES, 0);
    }
}

fn create_draw_group(device: &RenderDevice, layout: &BindGroupLayout, buffer: &Buffer) -> BindGroup {
    let one_draw = BufferBinding { buffer, offset: 0, size: BufferSize::new(DRAW_BINDING_BYTES as u64) };
    device.create_bind_group("emberline_draw", layout, &BindGroupEntries::single(one_draw))
}

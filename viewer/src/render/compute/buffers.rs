//! The buffers that `shader/bindings.wgsl` declares, and the groups that bind them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{BufferBindingType, BufferUsages};

use super::counts::Counts;
use crate::render::gpu::buffer::{GrowingBuffer, Uniform, UploadCounter};
use crate::render::gpu::{Gpu, binding};
use crate::render::models::instance::ParticleInstance;

// These are the sizes of the records that `shader/bindings.wgsl` declares.
pub(super) const WORD_BYTES: u64 = 4;
pub(crate) const QUAD_BYTES: u64 = 56;
const ENTRY_BYTES: u64 = 12;
const HEAD_BYTES: u64 = 208;
const VERTEX_BYTES: u64 = 32;
const INSTANCE_BYTES: u64 = size_of::<ParticleInstance>() as u64;

/// A quad names its vertices by floats, which count exactly as far as this.
const VERTICES_MAX: u32 = 1 << f32::MANTISSA_DIGITS;

/// No binding is larger than this, whatever the device allows, so that the shaders' 32-bit arithmetic can index it.
const BINDING_BYTES_MAX: u64 = 1 << 31;

/// What all of a frame's jobs share. `Frame` in `shader/bindings.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct FrameUniforms {
    pub(super) right: Vec3,
    /// The moment, in ticks from the replica's tick.
    pub(super) ticks: f32,
    pub(super) up: Vec3,
    pub(super) tick_rate: f32,
    pub(super) forward: Vec3,
    /// The low 32 bits of the replica's tick.
    pub(super) tick: u32,
    pub(super) level_right: Vec3,
    /// The number of jobs.
    pub(super) jobs: u32,
    /// The number of tiles in all the jobs.
    pub(super) tiles: u32,
    /// The number of rows of outlines in all the jobs.
    pub(super) rows: u32,
    /// The number of patches.
    pub(super) patches: u32,
    /// The word of the upload at which the patches start.
    pub(super) patch_list: u32,
}

const _: () = assert!(size_of::<FrameUniforms>() == 80);

/// The largest buffer that a device can bind, and that the shader can index.
pub(super) fn binding_bytes_max(gpu: &Gpu) -> u64 {
    let limits = gpu.device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(BINDING_BYTES_MAX)
}

/// The most that one frame's jobs may take on a device.
pub(super) fn counts_max(gpu: &Gpu) -> Counts {
    let records = |record_bytes: u64| (binding_bytes_max(gpu) / record_bytes) as u32;
    Counts {
        tiles: records(ENTRY_BYTES),
        entries: records(ENTRY_BYTES),
        heads: records(HEAD_BYTES),
        rows: VERTICES_MAX,
        vertices: records(VERTEX_BYTES).min(VERTICES_MAX),
        quads: records(QUAD_BYTES),
        instances: records(INSTANCE_BYTES),
    }
}

/// What the compute passes leave for the render pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ComputeOutput<'a> {
    /// The buffer of an instance for each quad.
    pub(crate) quads: &'a wgpu::Buffer,
    /// The group that binds the vertices which the quads of outlines name.
    pub(crate) outline_vertices: &'a wgpu::BindGroup,
    /// The buffer of an instance for each part of each mesh particle.
    pub(crate) mesh_instances: &'a wgpu::Buffer,
}

#[derive(Debug)]
pub(super) struct Buffers {
    pub(super) frame: Uniform<FrameUniforms>,
    upload: GrowingBuffer,
    arena: GrowingBuffer,
    entries: GrowingBuffer,
    heads: GrowingBuffer,
    quads: GrowingBuffer,
    vertices: GrowingBuffer,
    instances: GrowingBuffer,
    pub(super) compute_layout: wgpu::BindGroupLayout,
    pub(super) vertex_layout: wgpu::BindGroupLayout,
    /// The bind groups, or `None` while some buffer is newer than they are.
    groups: Option<Groups>,
}

#[derive(Debug)]
struct Groups {
    compute: wgpu::BindGroup,
    vertex: wgpu::BindGroup,
}

impl Buffers {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let read = binding::buffer(BufferBindingType::Storage { read_only: true });
        let write = binding::buffer(BufferBindingType::Storage { read_only: false });
        // That is eight storage buffers, which is all that `Gpu::has_compute` checks for.
        let compute_types = [binding::UNIFORM, read, read, write, write, write, write, write, write];
        let storage = |label, usage| GrowingBuffer::new(gpu, label, BufferUsages::STORAGE | usage);
        Self {
            frame: Uniform::new(gpu, "particle frame"),
            upload: storage("particle upload", BufferUsages::COPY_DST),
            arena: storage("particle arena", BufferUsages::COPY_DST | BufferUsages::COPY_SRC),
            entries: storage("particle order", BufferUsages::empty()),
            heads: storage("outline heads", BufferUsages::empty()),
            quads: storage("particle quads", BufferUsages::VERTEX),
            vertices: storage("outline vertices", BufferUsages::empty()),
            instances: storage("mesh particles", BufferUsages::VERTEX),
            compute_layout: binding::layout(gpu, "particles", wgpu::ShaderStages::COMPUTE, &compute_types),
            vertex_layout: binding::layout(gpu, "outline vertices", wgpu::ShaderStages::VERTEX, &[read]),
            groups: None,
        }
    }

    pub(super) fn write_upload(&mut self, gpu: &Gpu, words: &[u32], uploads: &mut UploadCounter) {
        if self.upload.write(gpu, bytemuck::cast_slice(words), uploads) {
            self.groups = None;
        }
    }

    /// Makes the arena this long, and keeps its contents.
    pub(super) fn grow_arena(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, words: u32) {
        if let Some(old) = self.arena.reserve(gpu, WORD_BYTES * u64::from(words)) {
            // The copy is encoded before this frame's passes, so their patches land on top of it.
            encoder.copy_buffer_to_buffer(&old, 0, &self.arena.buffer, 0, old.size());
            self.groups = None;
        }
    }

    /// Makes room for what a frame's passes write.
    pub(super) fn reserve(&mut self, gpu: &Gpu, counts: Counts) {
        let mut reserve = |buffer: &mut GrowingBuffer, records: u32, record_bytes: u64| {
            let was_replaced = buffer.reserve(gpu, u64::from(records) * record_bytes).is_some();
            if was_replaced {
                self.groups = None;
            }
        };
        reserve(&mut self.entries, counts.entries, ENTRY_BYTES);
        reserve(&mut self.heads, counts.heads, HEAD_BYTES);
        reserve(&mut self.quads, counts.quads, QUAD_BYTES);
        reserve(&mut self.vertices, counts.vertices, VERTEX_BYTES);
        reserve(&mut self.instances, counts.instances, INSTANCE_BYTES);
    }

    /// Binds the buffers as they are now, and returns the group of the compute passes.
    pub(super) fn bind(&mut self, gpu: &Gpu) -> &wgpu::BindGroup {
        let groups = self.groups.take().unwrap_or_else(|| self.new_groups(gpu));
        &self.groups.insert(groups).compute
    }

    fn new_groups(&self, gpu: &Gpu) -> Groups {
        // The upload is bound twice: as jobs, and as words.
        let buffers = [
            &self.frame.buffer,
            &self.upload.buffer,
            &self.upload.buffer,
            &self.arena.buffer,
            &self.entries.buffer,
            &self.heads.buffer,
            &self.quads.buffer,
            &self.vertices.buffer,
            &self.instances.buffer,
        ];
        let vertices = [self.vertices.buffer.as_entire_binding()];
        Groups {
            compute: binding::group(
                gpu,
                "particles",
                &self.compute_layout,
                buffers.map(wgpu::Buffer::as_entire_binding),
            ),
            vertex: binding::group(gpu, "outline vertices", &self.vertex_layout, vertices),
        }
    }

    /// The buffers that the render pass reads, or `None` until they have been bound.
    pub(super) fn output(&self) -> Option<ComputeOutput<'_>> {
        let outline_vertices = &self.groups.as_ref()?.vertex;
        Some(ComputeOutput { quads: &self.quads.buffer, outline_vertices, mesh_instances: &self.instances.buffer })
    }
}

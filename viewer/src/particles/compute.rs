//! The GPU path: one upload of what is new, and three compute passes that turn resident segments into sorted quads.

use bytemuck::{Pod, Zeroable};
use emberline_codec::{Moment, Replica, Source};
use emberline_lane::Order;
use glam::Vec3;

use super::arena::Arena;
use super::words::SourceRow;
use super::{Axes, Seen};
use crate::Gpu;
use crate::render::binding;
use crate::render::buffer::{GrowingBuffer, Meter, Uniform};

/// Centre, right and up; colour and cell in 16 bits a number; the layer.
pub(crate) const QUAD_BYTES: u64 = 56;
/// Two words of key, and the slot.
const ENTRY_BYTES: u64 = 12;
/// The threads of a workgroup, which sort that many slots of one source.
const TILE: u32 = 256;
/// A dispatch is laid out in rows of this many workgroups, since one side may not pass 65,535.
const ROW_GROUPS: u32 = 1 << 15;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct FrameUniforms {
    right: Vec3,
    ticks: f32,
    up: Vec3,
    tick_rate: f32,
    forward: Vec3,
    tick: u32,
    level_right: Vec3,
    sources: u32,
    tiles: u32,
    patches: u32,
    padding: [u32; 2],
}

const _: () = assert!(size_of::<FrameUniforms>() == 80);

#[derive(Debug)]
pub(crate) struct Compute {
    arena: Arena,
    frame: FrameUniforms,
    /// By handle, each source's row and its quads a particle.
    rows: Vec<(SourceRow, u32)>,
    /// The rows in drawing order, the patches, and the patches' words.
    upload: Vec<u32>,
    /// The rows that the GPU has.
    uploaded_rows: Vec<u32>,
    buffers: Buffers,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
    /// Patch, sort and expand.
    passes: [wgpu::ComputePipeline; 3],
}

#[derive(Debug)]
struct Buffers {
    frame: Uniform<FrameUniforms>,
    upload: GrowingBuffer,
    arena: GrowingBuffer,
    entries: GrowingBuffer,
    quads: GrowingBuffer,
}

impl Buffers {
    fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let buffers =
            [&self.frame.buffer, &self.upload.buffer, &self.arena.buffer, &self.entries.buffer, &self.quads.buffer];
        binding::group(gpu, "particles", layout, buffers.map(wgpu::Buffer::as_entire_binding))
    }
}

impl Compute {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        use wgpu::{BufferBindingType as Type, BufferUsages as Usage};
        let (read, write) = (Type::Storage { read_only: true }, Type::Storage { read_only: false });
        let types = [Type::Uniform, read, write, write, write].map(|ty| binding::buffer(ty, false));
        let layout = binding::layout(gpu, "particles", wgpu::ShaderStages::COMPUTE, &types);
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("expand.wgsl"));
        let pipeline_layout = binding::pipeline_layout(gpu, "particles", &[Some(&layout)]);
        let passes = ["apply_patches", "sort_tiles", "expand_tiles"].map(|name| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&pipeline_layout),
                module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        });
        let buffers = Buffers {
            frame: Uniform::new(gpu, "particle frame"),
            upload: GrowingBuffer::new(gpu, "particle upload", Usage::STORAGE | Usage::COPY_DST),
            arena: GrowingBuffer::new(gpu, "particle arena", Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC),
            entries: GrowingBuffer::new(gpu, "particle order", Usage::STORAGE),
            quads: GrowingBuffer::new(gpu, "particle quads", Usage::STORAGE | Usage::VERTEX),
        };
        // A frame may upload the whole arena, with its rows and patch lists, in one binding.
        let limits = gpu.device.limits();
        let bytes_max = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 4 * 3;
        let (frame, rows, upload, uploaded_rows) = Default::default();
        let (arena, group) = (Arena::new((bytes_max / 4) as u32), buffers.bind(gpu, &layout));
        Self { arena, frame, rows, upload, uploaded_rows, buffers, layout, group, passes }
    }

    pub(crate) fn quads(&self) -> &wgpu::Buffer {
        &self.buffers.quads.buffer
    }

    pub(crate) fn begin(&mut self, replica: &mut Replica, moment: Moment, axes: &Axes) {
        self.arena.sweep(replica);
        self.rows.clear();
        let (Axes { right, up, forward, level_right }, tick) = (*axes, replica.tick().unwrap_or_default().0 as u32);
        let tick_rate = moment.rate.per_second() as f32;
        self.frame = FrameUniforms {
            right,
            up,
            forward,
            level_right,
            ticks: moment.ticks,
            tick_rate,
            tick,
            ..FrameUniforms::default()
        };
    }

    /// Takes the changes of the sources that have been added.
    pub(crate) fn gather(&mut self, replica: &mut Replica) {
        self.arena.gather(replica);
    }

    /// Returns the handle of a source's draw. `None` if there is no room for it.
    pub(crate) fn add(&mut self, source: &Source, seen: &Seen) -> Option<u32> {
        let home = self.arena.house(source)?;
        let row = SourceRow {
            base: seen.base,
            scale: seen.placement.scale,
            axes: seen.placement.axes.to_array(),
            rotation: seen.placement.rotation.to_array(),
            opacity: seen.placement.opacity,
            size_scale: source.header().size_scale,
            kept: seen.kept,
            particles: home.particles.start,
            look: home.look,
            slots: source.slot_extent() as u32,
            live: source.live() as u32,
            next_index: source.next_index(),
            order: match seen.order {
                Order::Depth => 0,
                Order::Birth => 1,
                Order::ReverseBirth => 2,
            },
            ..SourceRow::default()
        };
        self.rows.push((row, source.look().quads_per_particle() as u32));
        Some(self.rows.len() as u32 - 1)
    }

    /// Encodes the passes that fill [`Compute::quads`] for `draws`, and returns how many quads that is.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        draws: impl Iterator<Item = (u32, u32)>,
        meter: &mut Meter,
    ) -> u32 {
        let (mut sources, mut quads, mut entries, mut tiles) = (0, 0, 0, 0);
        self.upload.clear();
        for (layer, &(row, quads_each)) in
            draws.filter_map(|(handle, layer)| Some((layer, self.rows.get(handle as usize)?)))
        {
            let row = SourceRow { layer, first_quad: quads, first_entry: entries, first_tile: tiles, ..row };
            self.upload.extend_from_slice(bytemuck::cast_slice(&[row]));
            (sources, quads) = (sources + 1, quads + row.live * quads_each);
            (entries, tiles) = (entries + row.slots, tiles + row.slots.div_ceil(TILE));
        }
        let patches = self.arena.patches() as u32;
        let mut replaced = self.send(gpu, meter);
        let buffers = &mut self.buffers;
        if let Some(old) = buffers.arena.reserve(gpu, 4 * u64::from(self.arena.words())) {
            encoder.copy_buffer_to_buffer(&old, 0, &buffers.arena.buffer, 0, old.size());
            replaced = true;
        }
        replaced |= buffers.entries.reserve(gpu, ENTRY_BYTES * u64::from(entries)).is_some();
        replaced |= buffers.quads.reserve(gpu, QUAD_BYTES * u64::from(quads)).is_some();
        if replaced {
            self.group = buffers.bind(gpu, &self.layout);
        }
        buffers.frame.set(gpu, FrameUniforms { sources, tiles, patches, ..self.frame });

        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("particles"), timestamp_writes: None });
        pass.set_bind_group(0, &self.group, &[]);
        for (pipeline, groups) in
            self.passes.iter().zip([patches.div_ceil(TILE), tiles, tiles]).filter(|(_, groups)| *groups > 0)
        {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS), 1);
        }
        quads
    }

    /// Uploads the rows and the patches in one write, unless nothing changed. Returns whether the buffer was replaced.
    fn send(&mut self, gpu: &Gpu, meter: &mut Meter) -> bool {
        if self.arena.patches() == 0 && self.upload == self.uploaded_rows {
            return false;
        }
        self.uploaded_rows.clone_from(&self.upload);
        self.arena.take_patches(&mut self.upload);
        self.buffers.upload.write(gpu, bytemuck::cast_slice(&self.upload), meter)
    }
}

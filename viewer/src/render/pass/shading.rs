//! The first bind group of the lane's shader: the view, and a row for each combination of light and fog in use.
//!
//! All the rows are in one uniform buffer, and each run picks its own by a dynamic offset. Rows are kept from frame to
//! frame, so each is written once.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use emberline_lane::{Run, Stratum};
use glam::Vec3;

use super::frame::Frame;
use super::view_uniforms::{FogUniforms, ViewUniforms};
use crate::render::gpu::buffer::{GrowingBuffer, Uniform};
use crate::render::gpu::{Gpu, binding};
use crate::scene::Scene;

/// Past this many rows, all are forgotten, and those in use are written again.
const ROWS_KEPT_MAX: usize = 256;
/// The sky's depth is multiplied by this, which puts it behind all else.
const SKY_NEARNESS: f32 = 1e-9;

/// One run's light, fog and optics. `Shading` in `shader/bindings.wgsl` has the same fields, and describes each.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Row {
    light: Vec3,
    fog_end: f32,
    fog_color: Vec3,
    fog_per_metre: f32,
    soft_metres: f32,
    distortion: f32,
    far: f32,
    nearness: f32,
    tint: Vec3,
    lamp_share: f32,
    field_edge: f32,
    /// A uniform's size is a multiple of 16 bytes.
    padding: [f32; 3],
}

/// A row's bits, which can be hashed as floats cannot.
type RowBits = [u32; 20];

const _: () = assert!(size_of::<Row>() == size_of::<RowBits>());

impl Row {
    fn of(run: &Run, scene: &Scene) -> Self {
        let camera = &scene.camera;
        let atmosphere = run.light_override.as_ref().unwrap_or(&scene.atmosphere);
        let fog = FogUniforms::of(run.fog.row(atmosphere, camera.far));
        let is_sky = run.optics.stratum == Stratum::Sky;
        Self {
            light: if run.lit { atmosphere.light.factor() } else { Vec3::ONE },
            fog_end: fog.end,
            fog_color: fog.color,
            fog_per_metre: fog.per_metre,
            soft_metres: run.optics.soft_metres,
            distortion: run.optics.distortion_metres / (2.0 * camera.vertical_slope()),
            far: if is_sky { 0.0 } else { camera.far },
            nearness: if is_sky { SKY_NEARNESS } else { 1.0 },
            tint: run.tint,
            lamp_share: (run.lit && !is_sky).into(),
            field_edge: run.optics.field_edge,
            padding: [0.0; 3],
        }
    }
}

#[derive(Debug)]
pub(super) struct Shading {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) group: wgpu::BindGroup,
    /// The offset of the row of each of the frame's runs.
    pub(super) run_offsets: Vec<u32>,
    view: Uniform<ViewUniforms>,
    rows: GrowingBuffer,
    /// The offset of each row that the buffer holds.
    row_offsets: HashMap<RowBits, u32>,
}

impl Shading {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let dynamic_uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: None,
        };
        let types = [binding::UNIFORM, dynamic_uniform];
        let layout = binding::layout(gpu, "shading", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        let view = Uniform::new(gpu, "view");
        let rows = GrowingBuffer::new(gpu, "shading", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let group = create_group(gpu, &layout, &view.buffer, &rows.buffer);
        Self { layout, group, run_offsets: Vec::new(), view, rows, row_offsets: HashMap::new() }
    }

    /// Writes a frame's view and its new rows, and finds each run's offset.
    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame<'_>) {
        self.view.set(gpu, ViewUniforms::of(frame));
        if self.row_offsets.len() > ROWS_KEPT_MAX {
            self.row_offsets.clear();
        }
        // A dynamic offset must be a multiple of the device's alignment.
        let alignment = gpu.device.limits().min_uniform_buffer_offset_alignment;
        let stride = alignment.max(size_of::<Row>().next_power_of_two() as u32);
        // Rows are only ever added at the end, so those before this are in the buffer already.
        let mut first_unwritten = self.row_offsets.len() as u32 * stride;

        self.run_offsets.clear();
        for run in frame.runs {
            let next_offset = self.row_offsets.len() as u32 * stride;
            let row: RowBits = bytemuck::cast(Row::of(run, frame.scene));
            self.run_offsets.push(*self.row_offsets.entry(row).or_insert(next_offset));
        }

        let is_new_buffer = self.rows.reserve(gpu, self.row_offsets.len() as u64 * u64::from(stride)).is_some();
        if is_new_buffer {
            self.group = create_group(gpu, &self.layout, &self.view.buffer, &self.rows.buffer);
            first_unwritten = 0;
        }
        for (row, &offset) in &self.row_offsets {
            if offset >= first_unwritten {
                gpu.queue.write_buffer(&self.rows.buffer, offset.into(), bytemuck::bytes_of(row));
            }
        }
    }
}

fn create_group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    view: &wgpu::Buffer,
    rows: &wgpu::Buffer,
) -> wgpu::BindGroup {
    let one_row = wgpu::BufferBinding { buffer: rows, offset: 0, size: wgpu::BufferSize::new(size_of::<Row>() as u64) };
    binding::group(gpu, "shading", layout, [view.as_entire_binding(), wgpu::BindingResource::Buffer(one_row)])
}

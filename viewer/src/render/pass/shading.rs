//! The first bind group of the lane's shader: the view, and a row for each combination of light and fog in use.
//!
//! All the rows are in one uniform buffer, and each run picks its own by a dynamic offset. Rows are kept from frame to
//! frame, so each is written once.

use std::collections::HashMap;

use super::frame::Frame;
use super::view_uniforms::ViewUniforms;
use crate::render::gpu::buffer::{GrowingBuffer, Uniform};
use crate::render::gpu::{Gpu, binding};
use crate::shading::row::Row;

/// Past this many rows, all are forgotten, and those in use are written again.
const ROWS_KEPT_MAX: usize = 256;

/// A row's bits, which can be hashed as floats cannot.
type RowBits = [u32; 20];

const _: () = assert!(size_of::<Row>() == size_of::<RowBits>());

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

//! The uniforms of the lane's shader: the view, and a row for each combination of light and fog in use.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use emberline_lane::Run;
use glam::{Mat4, Vec3, Vec4};

use super::buffer::{GrowingBuffer, Uniform};
use super::{Scene, binding};
use crate::Gpu;

/// Rows are kept from frame to frame, so each is written once, until there are this many.
const ROWS_KEPT: usize = 256;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct View {
    view_projection: Mat4,
    far: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Row {
    light: Vec3,
    fog_end: f32,
    fog_color: Vec3,
    fog_per_metre: f32,
}

const _: () = assert!(size_of::<View>() == 80 && size_of::<Row>() == 32);

impl Row {
    fn of(run: &Run, scene: &Scene) -> Self {
        let atmosphere = run.light_override.as_ref().unwrap_or(&scene.atmosphere);
        let clear = Self { light: if run.lit { atmosphere.light.factor() } else { Vec3::ONE }, ..Self::zeroed() };
        run.fog.row(atmosphere, scene.camera.far).map_or(clear, |fog| Self {
            fog_end: fog.end,
            fog_color: fog.color,
            fog_per_metre: 1.0 / (fog.end - fog.start).max(0.001),
            ..clear
        })
    }
}

#[derive(Debug)]
pub(super) struct Shading {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) group: wgpu::BindGroup,
    /// The offset of each run's row.
    pub(super) offsets: Vec<u32>,
    view: Uniform<View>,
    rows: GrowingBuffer,
    written: HashMap<[u32; 8], u32>,
}

impl Shading {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let types = [false, true].map(|dynamic| binding::buffer(wgpu::BufferBindingType::Uniform, dynamic));
        let layout = binding::layout(gpu, "shading", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        let view = Uniform::new(gpu, "view");
        let rows = GrowingBuffer::new(gpu, "shading", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        Self {
            group: bind(gpu, &layout, &view, &rows),
            layout,
            offsets: Vec::new(),
            view,
            rows,
            written: HashMap::new(),
        }
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, scene: &Scene, aspect: f32, runs: &[Run]) {
        self.view
            .set(gpu, View { view_projection: scene.camera.view_projection(aspect), far: Vec4::X * scene.camera.far });
        if self.written.len() > ROWS_KEPT {
            self.written.clear();
        }
        let stride = gpu.device.limits().min_uniform_buffer_offset_alignment.max(size_of::<Row>() as u32);
        let mut first_new = self.written.len() as u32 * stride;
        self.offsets.clear();
        for run in runs {
            let next = self.written.len() as u32 * stride;
            self.offsets.push(*self.written.entry(bytemuck::cast(Row::of(run, scene))).or_insert(next));
        }
        if self.rows.reserve(gpu, self.written.len() as u64 * u64::from(stride)).is_some() {
            (self.group, first_new) = (bind(gpu, &self.layout, &self.view, &self.rows), 0);
        }
        for (row, &offset) in self.written.iter().filter(|(_, offset)| **offset >= first_new) {
            gpu.queue.write_buffer(&self.rows.buffer, offset.into(), bytemuck::bytes_of(row));
        }
    }
}

fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, view: &Uniform<View>, rows: &GrowingBuffer) -> wgpu::BindGroup {
    let row =
        wgpu::BufferBinding { buffer: &rows.buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<Row>() as u64) };
    binding::group(gpu, "shading", layout, [view.buffer.as_entire_binding(), wgpu::BindingResource::Buffer(row)])
}

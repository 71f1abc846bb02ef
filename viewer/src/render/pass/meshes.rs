//! What the pass needs on the GPU to draw a frame's models: the scene table, each copy, and morphed vertices.

use emberline_lane::{Geometry, LaneFrame, Plan};
use emberline_pose::Vertex;

use super::binding;
use super::buffer::{GrowingBuffer, Meter};
use crate::Gpu;
use crate::models::Models;
use crate::models::parts::{Copy, ParticleCopy};
use crate::models::table::LINE_ROWS;

const CORNER: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint16x4, 5 => Unorm16x4],
};

const COPY: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Copy>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x3, 10 => Float32],
};

const PARTICLE_COPY: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<ParticleCopy>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x3, 10 => Float32,
        11 => Float32x4, 12 => Float32x4, 13 => Float32x4,
    ],
};

pub(super) const LAYOUTS: [Option<wgpu::VertexBufferLayout<'_>>; 2] = [Some(CORNER), Some(COPY)];
pub(super) const PARTICLE_LAYOUTS: [Option<wgpu::VertexBufferLayout<'_>>; 2] = [Some(CORNER), Some(PARTICLE_COPY)];

#[derive(Debug)]
pub(super) struct MeshFeed {
    pub(super) table: wgpu::TextureView,
    pub(super) copies: GrowingBuffer,
    pub(super) morphed: GrowingBuffer,
    /// This frame's copies in drawing order, and those that the buffer holds.
    ordered: [Vec<Copy>; 2],
    held_morphed: Vec<Vertex>,
}

fn table(gpu: &Gpu, lines: u32) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    binding::plain_texture(gpu, "scene table", [4 * LINE_ROWS, lines], wgpu::TextureFormat::Rgba32Float, usage)
}

impl MeshFeed {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let [copies, morphed] = ["mesh copies", "morphed vertices"]
            .map(|label| GrowingBuffer::new(gpu, label, wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST));
        Self { table: table(gpu, 1), copies, morphed, ordered: Default::default(), held_morphed: Vec::new() }
    }

    /// Writes what differs from the last frame.
    pub(super) fn upload(
        &mut self,
        gpu: &Gpu,
        models: &mut Models,
        frame: LaneFrame<'_>,
        plan: &Plan,
        meter: &mut Meter,
    ) {
        let grown = models.table.lines() > self.table.texture().height();
        if grown {
            self.table = table(gpu, models.table.lines());
        }
        for (first, rows) in models.table.take_changes(grown) {
            let origin = wgpu::Origin3d { x: 4 * (first % LINE_ROWS), y: first / LINE_ROWS, z: 0 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.table.texture().as_image_copy() },
                bytemuck::cast_slice(rows),
                wgpu::TexelCopyBufferLayout::default(),
                wgpu::Extent3d { width: 4 * rows.len() as u32, ..Default::default() },
            );
            (meter.writes, meter.bytes) = (meter.writes + 1, meter.bytes + size_of_val(rows) as u64);
        }
        self.ordered.swap(0, 1);
        let [ordered, held] = &mut self.ordered;
        ordered.clear();
        for item in plan.items() {
            let Geometry::Mesh { copies, .. } = &frame.draws[item.draw].geometry else { continue };
            let first = ordered.len();
            ordered.extend(models.parts.copies.get(copies.start as usize..copies.end as usize).into_iter().flatten());
            ordered[first..].iter_mut().for_each(|copy| copy.layer = item.texture.layer);
        }
        if ordered != held {
            self.copies.write(gpu, bytemuck::cast_slice(ordered), meter);
        }
        let morphed: &[u8] = bytemuck::cast_slice(&models.parts.morphed);
        if morphed != bytemuck::cast_slice::<_, u8>(&self.held_morphed) {
            self.morphed.write(gpu, morphed, meter);
            self.held_morphed.clone_from(&models.parts.morphed);
        }
    }
}

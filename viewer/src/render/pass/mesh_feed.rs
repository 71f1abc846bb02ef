//! What a frame's models need on the GPU beside their meshes: the scene table, the instances, and morphed vertices.

use emberline_lane::{Geometry, LaneFrame, Plan};
use emberline_pose::Vertex;

use crate::render::gpu::buffer::{GrowingBuffer, UploadCounter};
use crate::render::gpu::{Gpu, texture};
use crate::render::models::Models;
use crate::render::models::instance::PartInstance;
use crate::render::models::parts::Parts;
use crate::render::models::scene_table::{LINE_ROWS, ROW_TEXELS, SceneTable};

#[derive(Debug)]
pub(crate) struct MeshFeed {
    /// The texture that mirrors the scene table.
    pub(super) scene_table: wgpu::TextureView,
    pub(super) instances: GrowingBuffer,
    /// The latest frame's instances in drawing order, which is what their buffer holds.
    ordered_instances: Vec<PartInstance>,
    /// Those of the frame before. They are kept to be compared with, and for their memory.
    earlier_instances: Vec<PartInstance>,
    pub(super) morphed_vertices: GrowingBuffer,
    /// What the buffer of morphed vertices holds.
    uploaded_morphed: Vec<Vertex>,
}

impl MeshFeed {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        Self {
            scene_table: create_table_texture(gpu, 1),
            instances: GrowingBuffer::new(gpu, "mesh copies", usage),
            ordered_instances: Vec::new(),
            earlier_instances: Vec::new(),
            morphed_vertices: GrowingBuffer::new(gpu, "morphed vertices", usage),
            uploaded_morphed: Vec::new(),
        }
    }

    /// Writes what differs from the last frame.
    pub(crate) fn upload(
        &mut self,
        gpu: &Gpu,
        frame: LaneFrame<'_>,
        plan: &Plan,
        models: &mut Models,
        uploads: &mut UploadCounter,
    ) {
        self.upload_table(gpu, &mut models.table, uploads);

        std::mem::swap(&mut self.ordered_instances, &mut self.earlier_instances);
        self.order_instances(frame, plan, &models.parts);
        if self.ordered_instances != self.earlier_instances {
            self.instances.write(gpu, bytemuck::cast_slice(&self.ordered_instances), uploads);
        }

        // Morphing is redone in each frame, but a pose that is held gives the same bytes.
        let morphed_bytes: &[u8] = bytemuck::cast_slice(&models.parts.morphed_vertices);
        if morphed_bytes != bytemuck::cast_slice::<_, u8>(&self.uploaded_morphed) {
            self.morphed_vertices.write(gpu, morphed_bytes, uploads);
            self.uploaded_morphed.clone_from(&models.parts.morphed_vertices);
        }
    }

    fn upload_table(&mut self, gpu: &Gpu, table: &mut SceneTable, uploads: &mut UploadCounter) {
        if table.line_count() > self.scene_table.texture().height() {
            self.scene_table = create_table_texture(gpu, table.line_count());
            table.mark_all_changed();
        }
        table.take_changes(|first_row, rows| {
            let origin = wgpu::Origin3d { x: ROW_TEXELS * (first_row % LINE_ROWS), y: first_row / LINE_ROWS, z: 0 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.scene_table.texture().as_image_copy() },
                bytemuck::cast_slice(rows),
                wgpu::TexelCopyBufferLayout::default(),
                wgpu::Extent3d { width: ROW_TEXELS * rows.len() as u32, ..Default::default() },
            );
            uploads.count_write(size_of_val(rows));
        });
    }

    /// Lists the instances in the plan's order, so that those of a merged run are neighbours, and gives each its layer.
    fn order_instances(&mut self, frame: LaneFrame<'_>, plan: &Plan, parts: &Parts) {
        self.ordered_instances.clear();
        for item in plan.items() {
            let draw = &frame.draws[item.draw];
            let Geometry::Mesh { copies, .. } = &draw.geometry else { continue };
            let instances = parts.instances.get(copies.start as usize..copies.end as usize).unwrap_or_default();
            let first = self.ordered_instances.len();
            self.ordered_instances.extend_from_slice(instances);
            // With a graph, that field says where the instance's inputs are.
            if draw.graph.is_none() {
                for instance in &mut self.ordered_instances[first..] {
                    instance.layer = item.texture.layer;
                }
            }
        }
    }
}

fn create_table_texture(gpu: &Gpu, lines: u32) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    texture::create(gpu, "scene table", [ROW_TEXELS * LINE_ROWS, lines], wgpu::TextureFormat::Rgba32Float, usage)
}

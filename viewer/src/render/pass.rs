//! The one render pass of a frame, and what it needs.

use emberline_lane::{Feed, Run};

use super::Target;
use super::buffer::GrowingBuffer;
use super::pipelines::Pipelines;
use super::shading::Shading;
use super::textures::Textures;
use crate::{Backdrop, Gpu, Probes, Scene};

#[derive(Debug)]
pub(super) struct Pass {
    pub(super) vertices: GrowingBuffer,
    pub(super) indices: GrowingBuffer,
    pub(super) retained_indices: GrowingBuffer,
    pub(super) textures: Textures,
    pub(super) probes: Probes,
    /// The stage's clock, modulo 64.
    pub(super) seconds: f32,
    shading: Shading,
    pipelines: Pipelines,
}

/// The vertex buffers that others own.
#[derive(Clone, Copy)]
pub(super) struct Feeds<'a> {
    pub(super) quads: Option<&'a wgpu::Buffer>,
    pub(super) retained: &'a wgpu::Buffer,
}

impl Pass {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, on_gpu: bool) -> Self {
        let (textures, shading) = (Textures::new(gpu), Shading::new(gpu));
        let buffer = |label, usage| GrowingBuffer::new(gpu, label, usage | wgpu::BufferUsages::COPY_DST);
        Self {
            vertices: buffer("lane vertices", wgpu::BufferUsages::VERTEX),
            indices: buffer("lane indices", wgpu::BufferUsages::INDEX),
            retained_indices: buffer("retained indices", wgpu::BufferUsages::INDEX),
            pipelines: Pipelines::new(gpu, format, [&shading.layout, &textures.layout], on_gpu),
            textures,
            probes: Probes::default(),
            seconds: 0.0,
            shading,
        }
    }

    pub(super) fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        target: Target<'_>,
        scene: &Scene,
        runs: &[Run],
        feeds: Feeds<'_>,
    ) {
        self.shading.prepare(gpu, scene, target.aspect(), self.seconds, runs);
        let mut pass = begin(&mut encoder, target, scene.backdrop);
        if let Backdrop::Sky { .. } = scene.backdrop {
            pass.set_pipeline(&self.pipelines.backdrop);
            pass.set_bind_group(0, &self.shading.group, &[0]);
            pass.draw(0..3, 0..1);
        }
        let mut bound = None;
        for (run, &offset) in runs.iter().zip(&self.shading.offsets) {
            let (feed, elements) = (run.pipeline.feed, run.elements.clone());
            let (vertices, indices) = match (feed, feeds.quads) {
                (Feed::Lane, _) => (&self.vertices.buffer, Some(&self.indices.buffer)),
                (Feed::Retained, _) => (feeds.retained, Some(&self.retained_indices.buffer)),
                (Feed::Scenery(_), _) => (feeds.retained, None),
                (Feed::Expanded, Some(quads)) => (quads, None),
                (Feed::Expanded, None) => continue,
            };
            if bound.replace(feed) != Some(feed) {
                pass.set_vertex_buffer(0, vertices.slice(..));
                indices.iter().for_each(|indices| pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32));
            }
            pass.set_pipeline(self.pipelines.get(gpu, run.pipeline, self.probes));
            pass.set_bind_group(0, &self.shading.group, &[offset]);
            pass.set_bind_group(1, self.textures.group(run.array), &[]);
            match feed {
                Feed::Expanded => pass.draw(0..4, elements),
                Feed::Scenery(_) => pass.draw(elements, 0..1),
                Feed::Lane | Feed::Retained => pass.draw_indexed(elements, 0, 0..1),
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

fn begin<'a>(encoder: &'a mut wgpu::CommandEncoder, target: Target<'_>, backdrop: Backdrop) -> wgpu::RenderPass<'a> {
    let [r, g, b, a] = if let Backdrop::Plain(color) = backdrop { color.map(f64::from) } else { [0.0; 4] };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("lane"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target.color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: target.depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

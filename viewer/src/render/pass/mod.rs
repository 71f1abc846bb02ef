//! Encodes a frame's render passes: one, unless something in it reads what was drawn before.

use emberline_lane::{Blend, Feed, Pipeline, Run};
use wgpu::LoadOp;

use super::buffer::GrowingBuffer;
use super::copies::{Copies, Spare};
use super::meshes::MeshFeed;
use super::pipelines::Pipelines;
use super::shading::Shading;
use super::target::size_of_view;
use super::{Target, binding};
use crate::models::Models;
use crate::particles::Expansions;
use crate::residency::{MemoryAccount, Store, Work};
use crate::{Backdrop, Error, Gpu, Probes, Scene};

/// The blend of the first run that cannot be drawn apart from its background. Both the check that turns the chain off
/// and the guard on the chain's target ask this, so they cannot disagree.
pub(super) fn filtering_blend(runs: &[Run]) -> Option<Blend> {
    runs.iter().map(|run| run.pipeline.blend).find(|blend| blend.filters_background())
}

fn distorts(run: &Run) -> bool {
    run.pipeline.blend == Blend::Distort
}

fn reads_depth(run: &Run) -> bool {
    run.optics.soft_metres > 0.0 || distorts(run)
}

fn is_readable(view: &wgpu::TextureView) -> bool {
    view.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) && view.texture().sample_count() == 1
}

/// What a frame's runs are drawn into.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route<'a> {
    Target,
    /// The chain's target, backdrop and all.
    Chain(&'a wgpu::TextureView),
    /// The chain's target, which starts clear and is laid over the backdrop afterwards.
    Layer(&'a wgpu::TextureView),
}

/// One frame, and what others own of it.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) target: Target<'a>,
    pub(super) route: Route<'a>,
    pub(super) scene: &'a Scene,
    pub(super) runs: &'a [Run],
    /// `None` on the lane path.
    pub(super) expansions: Option<Expansions<'a>>,
    pub(super) store: &'a Store,
    pub(super) models: &'a Models,
    pub(super) probes: Probes,
    /// The stage's clock, modulo 64.
    pub(super) seconds: f32,
    /// A run whose pipeline is not ready is left out, and not waited for.
    pub(super) paced: bool,
}

impl Frame<'_> {
    /// A host's frame that cannot be read cannot be distorted.
    pub(super) fn loses_distortion(&self) -> bool {
        matches!(self.scene.backdrop, Backdrop::Host(_))
            && !is_readable(self.target.color)
            && self.runs.iter().any(distorts)
    }
}

/// What a render pass has bound. A real effect is hundreds of small runs, so each sets only what differs from the last.
#[derive(Debug, Default)]
struct Bound {
    pipeline: Option<Pipeline>,
    /// Whose buffers.
    feed: Option<Feed>,
    shading_offset: Option<u32>,
    texture_array: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Pass {
    pub(super) vertices: GrowingBuffer,
    pub(super) indices: GrowingBuffer,
    pub(super) retained: GrowingBuffer,
    pub(super) retained_indices: GrowingBuffer,
    pub(super) meshes: MeshFeed,
    pub(super) copies: Copies,
    pub(super) pipelines: Pipelines,
    shading: Shading,
}

impl Pass {
    pub(super) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        store: &Store,
        memory_account: &MemoryAccount,
        outline_vertices: Option<&wgpu::BindGroupLayout>,
    ) -> Self {
        use wgpu::BufferUsages as Usage;
        let (shading, copies) = (Shading::new(gpu), Copies::new(gpu, format, memory_account));
        let buffer = |label, usage| GrowingBuffer::new(gpu, label, usage | Usage::COPY_DST);
        Self {
            vertices: buffer("lane vertices", Usage::VERTEX),
            indices: buffer("lane indices", Usage::INDEX),
            retained: buffer("retained vertices", Usage::VERTEX | Usage::COPY_SRC),
            retained_indices: buffer("retained indices", Usage::INDEX),
            meshes: MeshFeed::new(gpu),
            pipelines: Pipelines::new(gpu, format, [&shading.layout, store.layout(), &copies.layout], outline_vertices),
            copies,
            shading,
        }
    }

    pub(super) fn encode(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: Frame<'_>,
        work: &mut Work,
    ) -> Result<(), Error> {
        let Frame { target, route, scene, runs, .. } = frame;
        if let (Route::Layer(_), Some(blend)) = (route, filtering_blend(runs)) {
            return Err(Error::UnsupportedMaterial(blend));
        }
        if !is_readable(target.depth) {
            return Err(Error::Gpu("the depth target must have the usage TEXTURE_BINDING, and one sample".into()));
        }
        self.shading.prepare(gpu, scene, target.aspect(), frame.seconds, &frame.models.lamps, runs);
        self.copies.age(false);
        let (size, lost) = (size_of_view(target.color), frame.loses_distortion());
        let mut spare = |which, needed: bool| needed.then(|| self.copies.spare(gpu, which, size));
        let [soft, bent] = [runs.iter().position(reads_depth), runs.iter().position(distorts).filter(|_| !lost)];
        let (depth_behind, color_behind) =
            (spare(Spare::DepthBehind, soft.is_some()), spare(Spare::ColorBehind, bent.is_some()));
        let own_depth = spare(Spare::Depth, matches!(scene.backdrop, Backdrop::Host(_)));
        let detour =
            spare(Spare::Scene, bent.is_some() && matches!(route, Route::Target) && !is_readable(target.color));
        let depth = own_depth.as_ref().unwrap_or(target.depth);
        let color = match route {
            Route::Target => detour.as_ref().unwrap_or(target.color),
            Route::Chain(canvas) | Route::Layer(canvas) => canvas,
        };
        if let Backdrop::Host(host) = scene.backdrop {
            self.copies.convert(gpu, encoder, host, [target.depth, depth]);
            work.passes += 1;
        }
        let mut pass = match route {
            Route::Layer(_) => {
                drop(self.begin_backdrop(encoder, Target { depth, ..target }, scene.backdrop, work));
                begin(encoder, Target { color, depth }, LoadOp::Clear(wgpu::Color::TRANSPARENT), LoadOp::Load, work)
            }
            Route::Target | Route::Chain(_) => {
                self.begin_backdrop(encoder, Target { color, depth }, scene.backdrop, work)
            }
        };
        let scene_group = self.copies.group(gpu, &self.meshes.table);
        bind_frame(&mut pass, &scene_group, &frame);
        let mut bound = Bound::default();
        // Each copy is made just before the first run that reads it.
        let mut awaited = [soft.zip(depth_behind.as_ref()), bent.zip(color_behind.as_ref())];
        for (at, _) in runs.iter().enumerate().filter(|(_, run)| !(lost && distorts(run))) {
            let due = awaited.each_mut().map(|copy| copy.take_if(|(first_reader, _)| *first_reader <= at));
            if due.iter().any(Option::is_some) {
                drop(pass);
                for (from, copy) in [depth, color].into_iter().zip(due) {
                    if let Some((_, to)) = copy {
                        self.copies.copy(gpu, encoder, from, to);
                        work.passes += 1;
                    }
                }
                pass = begin(encoder, Target { color, depth }, LoadOp::Load, LoadOp::Load, work);
                bind_frame(&mut pass, &scene_group, &frame);
                bound = Bound::default();
            }
            self.draw(&mut pass, &frame, at, &mut bound, work);
        }
        drop(pass);
        if let Some(detour) = &detour {
            self.copies.copy(gpu, encoder, detour, target.color);
            work.passes += 1;
        }
        Ok(())
    }

    fn begin_backdrop(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: Target<'_>,
        backdrop: Backdrop,
        work: &mut Work,
    ) -> wgpu::RenderPass<'static> {
        let [r, g, b, a] = match backdrop {
            Backdrop::Host(_) => return begin(encoder, target, LoadOp::Load, LoadOp::Load, work),
            Backdrop::Plain(color) => color.map(f64::from),
            Backdrop::Sky { .. } => [0.0; 4],
        };
        let mut pass = begin(encoder, target, LoadOp::Clear(wgpu::Color { r, g, b, a }), LoadOp::Clear(0.0), work);
        if let Backdrop::Sky { .. } = backdrop {
            pass.set_pipeline(&self.pipelines.backdrop);
            pass.set_bind_group(0, &self.shading.group, &[0]);
            pass.draw(0..3, 0..1);
        }
        pass
    }

    /// Draws one run. `None` if something that it needs is not ready.
    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &Frame<'_>,
        at: usize,
        bound: &mut Bound,
        work: &mut Work,
    ) -> Option<()> {
        let run = &frame.runs[at];
        let feed = run.pipeline.feed;
        if bound.pipeline != Some(run.pipeline) {
            let waits = (!frame.paced).then_some(&mut work.pipelines_built);
            pass.set_pipeline(self.pipelines.get(run.pipeline, frame.probes, waits)?);
            bound.pipeline = Some(run.pipeline);
        }
        if bound.feed != Some(feed) {
            self.bind_buffers(pass, frame, feed)?;
            bound.feed = Some(feed);
        }
        let shading_offset = self.shading.offsets[at];
        if bound.shading_offset != Some(shading_offset) {
            pass.set_bind_group(0, &self.shading.group, &[shading_offset]);
            bound.shading_offset = Some(shading_offset);
        }
        if bound.texture_array != Some(run.array) {
            pass.set_bind_group(1, frame.store.group(run.array)?, &[]);
            bound.texture_array = Some(run.array);
        }

        let elements = run.elements.clone();
        match feed {
            Feed::Expanded => pass.draw(0..4, elements),
            Feed::Scenery(_) => pass.draw(elements, 0..1),
            Feed::Lane | Feed::Retained => pass.draw_indexed(elements, 0, 0..1),
            Feed::Mesh(part) | Feed::ExpandedMesh(part) => {
                let indices = frame.models.parts.geometry.get(part as usize)?.indices;
                pass.draw_indexed(0..indices, 0, elements);
            }
        }
        Some(())
    }

    /// Binds all of a feed's buffers, or with `None` none of them.
    fn bind_buffers(&self, pass: &mut wgpu::RenderPass<'_>, frame: &Frame<'_>, feed: Feed) -> Option<()> {
        let mut bind_indexed = |vertices: &GrowingBuffer, indices: &GrowingBuffer| {
            pass.set_vertex_buffer(0, vertices.buffer.slice(..));
            pass.set_index_buffer(indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
        };
        match feed {
            Feed::Lane => bind_indexed(&self.vertices, &self.indices),
            Feed::Retained => bind_indexed(&self.retained, &self.retained_indices),
            Feed::Scenery(_) => pass.set_vertex_buffer(0, self.retained.buffer.slice(..)),
            Feed::Expanded => pass.set_vertex_buffer(0, frame.expansions?.quads.slice(..)),
            Feed::Mesh(part) => self.bind_part(pass, frame, part, &self.meshes.copies.buffer)?,
            Feed::ExpandedMesh(part) => self.bind_part(pass, frame, part, frame.expansions?.copies)?,
        }
        Some(())
    }

    fn bind_part(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &Frame<'_>,
        part: u32,
        copies: &wgpu::Buffer,
    ) -> Option<()> {
        let part = frame.models.parts.geometry.get(part as usize)?;
        let [(vertices, vertices_start), (indices, indices_start)] = frame.store.buffers(part.model)?;
        let vertices = match part.morphed {
            Some(start) => self.meshes.morphed.buffer.slice(start..),
            None => vertices.slice(vertices_start + part.starts[0]..),
        };
        pass.set_vertex_buffer(0, vertices);
        pass.set_vertex_buffer(1, copies.slice(..));
        pass.set_index_buffer(indices.slice(indices_start + part.starts[1]..), wgpu::IndexFormat::Uint32);
        Some(())
    }
}

/// Binds the groups that all of a frame's runs share.
fn bind_frame(pass: &mut wgpu::RenderPass<'_>, scene_group: &wgpu::BindGroup, frame: &Frame<'_>) {
    pass.set_bind_group(2, scene_group, &[]);
    if let Some(expansions) = frame.expansions {
        pass.set_bind_group(3, expansions.vertices, &[]);
    }
}

fn begin(
    encoder: &mut wgpu::CommandEncoder,
    target: Target<'_>,
    load: LoadOp<wgpu::Color>,
    depth: LoadOp<f32>,
    work: &mut Work,
) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    work.passes += 1;
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("lane"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target.color,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: Some(binding::depth_attachment(target.depth, depth)),
        ..Default::default()
    });
    pass.forget_lifetime()
}

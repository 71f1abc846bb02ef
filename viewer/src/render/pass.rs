//! Encodes a frame's render passes: one, unless something in it reads what was drawn before.

use emberline_lane::{Blend, Feed, Run};
use wgpu::LoadOp;

use super::buffer::GrowingBuffer;
use super::copies::{Copies, Spare};
use super::meshes::MeshFeed;
use super::pipelines::Pipelines;
use super::shading::Shading;
use super::target::size_of_view;
use super::{Target, binding};
use crate::models::Models;
use crate::residency::{Ledger, Store, Work};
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
    pub(super) quads: Option<&'a wgpu::Buffer>,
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
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, store: &Store, ledger: &Ledger, on_gpu: bool) -> Self {
        use wgpu::BufferUsages as Usage;
        let (shading, copies) = (Shading::new(gpu), Copies::new(gpu, format, ledger));
        let buffer = |label, usage| GrowingBuffer::new(gpu, label, usage | Usage::COPY_DST);
        Self {
            vertices: buffer("lane vertices", Usage::VERTEX),
            indices: buffer("lane indices", Usage::INDEX),
            retained: buffer("retained vertices", Usage::VERTEX | Usage::COPY_SRC),
            retained_indices: buffer("retained indices", Usage::INDEX),
            meshes: MeshFeed::new(gpu),
            pipelines: Pipelines::new(gpu, format, [&shading.layout, store.layout(), &copies.layout], on_gpu),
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
        let (group, mut bound) = (self.copies.group(gpu, &self.meshes.table), None);
        for (at, run) in runs.iter().enumerate().filter(|(_, run)| !(lost && distorts(run))) {
            let due = [(soft, depth, &depth_behind), (bent, color, &color_behind)].map(|(first, from, to)| {
                first
                    .filter(|&first| first <= at && bound.is_none_or(|(last, _)| last < first))
                    .and(to.as_ref().map(|to| (from, to)))
            });
            if due.iter().any(Option::is_some) {
                drop(pass);
                for (from, to) in due.into_iter().flatten() {
                    self.copies.copy(gpu, encoder, from, to);
                    work.passes += 1;
                }
                (pass, bound) = (begin(encoder, Target { color, depth }, LoadOp::Load, LoadOp::Load, work), None);
            }
            if bound.is_none() {
                pass.set_bind_group(2, &group, &[]);
            }
            let rebind = bound.replace((at, run.pipeline.feed)).is_none_or(|(_, feed)| feed != run.pipeline.feed);
            self.draw(&mut pass, &frame, at, rebind, work);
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

    /// Draws one run, first binding its buffers if `rebind` says that they are not those of the last.
    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &Frame<'_>,
        at: usize,
        rebind: bool,
        work: &mut Work,
    ) -> Option<()> {
        let (run, mut indices_drawn) = (&frame.runs[at], None);
        let (vertices, indices) = match run.pipeline.feed {
            Feed::Lane => ((&self.vertices.buffer, 0), Some((&self.indices.buffer, 0))),
            Feed::Retained => ((&self.retained.buffer, 0), Some((&self.retained_indices.buffer, 0))),
            Feed::Scenery(_) => ((&self.retained.buffer, 0), None),
            Feed::Expanded => ((frame.quads?, 0), None),
            Feed::Mesh(part) => {
                let part = frame.models.parts.geometry.get(part as usize)?;
                let [vertices, indices] = frame.store.buffers(part.model)?;
                indices_drawn = Some(part.indices);
                pass.set_vertex_buffer(1, self.meshes.copies.buffer.slice(..));
                let own = (vertices.0, vertices.1 + part.starts[0]);
                (
                    part.morphed.map_or(own, |start| (&self.meshes.morphed.buffer, start)),
                    Some((indices.0, indices.1 + part.starts[1])),
                )
            }
        };
        if rebind {
            pass.set_vertex_buffer(0, vertices.0.slice(vertices.1..));
            indices
                .iter()
                .for_each(|&(buffer, start)| pass.set_index_buffer(buffer.slice(start..), wgpu::IndexFormat::Uint32));
        }
        pass.set_pipeline(self.pipelines.get(
            run.pipeline,
            frame.probes,
            (!frame.paced).then_some(&mut work.pipelines_built),
        )?);
        pass.set_bind_group(0, &self.shading.group, &[self.shading.offsets[at]]);
        pass.set_bind_group(1, frame.store.group(run.array)?, &[]);
        match (run.pipeline.feed, run.elements.clone()) {
            (Feed::Expanded, quads) => pass.draw(0..4, quads),
            (Feed::Scenery(_), vertices) => pass.draw(vertices, 0..1),
            (Feed::Lane | Feed::Retained, indices) => pass.draw_indexed(indices, 0, 0..1),
            (Feed::Mesh(_), copies) => pass.draw_indexed(0..indices_drawn?, 0, copies),
        }
        Some(())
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

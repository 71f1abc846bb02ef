//! Encodes a frame's render passes: one, unless something in it reads what was drawn before.
//!
//! # How it works
//! The lane has merged the frame's draws into *runs*, each of which is one draw call. No back end can read what it is
//! drawing into, so soft particles and distortion read copies. The pass is interrupted to make each copy just before
//! the first run that needs it:
//!
//! ```text
//! backdrop, runs 0 to 4 │ copy depth │ runs 5 (soft) to 8 │ copy colour │ runs 9 (distortion) to the end
//! ```
//!
//! Graphs that glow are then drawn once more, into a texture that only bloom reads.
//!
//! The shaders in `shader/` make one module, whose bind groups are:
//!
//! | group | holds | set |
//! | --- | --- | --- |
//! | 0 | the view, and the run's light and fog | when a run's light or fog differs from the last |
//! | 1 | a texture array, or a graph's textures and constants | when a run's differ from the last |
//! | 2 | the scene table, and the copies | once for each pass |
//! | 3 | the vertices of outlines, on the GPU path only | once for each pass |

mod backdrop;
mod copies;
mod frame;
mod geometry_buffers;
mod graph;
mod mesh_feed;
mod pipeline_builder;
mod pipelines;
mod shading;
mod usual_pipelines;
mod vertex_layouts;
mod view_uniforms;

use emberline_lane::{Feed, GraphKey, Pipeline};
use wgpu::LoadOp;

use self::copies::{Copies, Scratch};
use self::frame::is_readable;
pub(super) use self::frame::{Frame, Route, filtering_blend, glows};
use self::geometry_buffers::GeometryBuffers;
use self::graph::GraphBindings;
use self::pipeline_builder::{GroupLayouts, PipelineBuilder, Purpose};
use self::pipelines::Pipelines;
use self::shading::Shading;
use super::gpu::{Gpu, Target, fullscreen, texture};
use super::residency::{MemoryAccount, Store, Work};
use crate::error::Error;
use crate::scene::Backdrop;
use crate::shading::schedule::{Turn, distorts, reads_depth, schedule};

const SHADING_GROUP: u32 = 0;
const TEXTURE_GROUP: u32 = 1;
const SCENE_GROUP: u32 = 2;
const OUTLINE_GROUP: u32 = 3;

/// What a render pass has bound. A real effect is hundreds of small runs, so each sets only what differs from the last.
#[derive(Debug, Default)]
struct BoundState {
    pipeline: Option<Pipeline>,
    /// The graph of that pipeline. Its bind group is in the place of a texture array's.
    graph: Option<GraphKey>,
    /// The feed whose vertex and index buffers are bound.
    feed: Option<Feed>,
    shading_offset: Option<u32>,
    texture_array: Option<u32>,
}

/// The textures that one frame needs beside its target.
struct FrameTextures {
    depth_behind: Option<wgpu::TextureView>,
    color_behind: Option<wgpu::TextureView>,
    /// Stands in for a host's depth, which must not be written.
    own_depth: Option<wgpu::TextureView>,
    /// Stands in for a target that distortion cannot read, and is copied into that at the end.
    own_color: Option<wgpu::TextureView>,
}

/// The pipelines, buffers and textures with which one device draws runs.
#[derive(Debug)]
pub(super) struct ScenePass {
    pub(super) geometry: GeometryBuffers,
    pub(super) copies: Copies,
    pub(super) pipelines: Pipelines,
    pub(super) graphs: GraphBindings,
    backdrop_pipeline: wgpu::RenderPipeline,
    shading: Shading,
    /// The order of the latest frame's runs. The list is kept for its memory.
    turns: Vec<Turn>,
}

impl ScenePass {
    /// `outline_vertices` is the layout of the group that only the GPU path has.
    pub(super) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        store: &Store,
        memory_account: &MemoryAccount,
        outline_vertices: Option<&wgpu::BindGroupLayout>,
    ) -> Self {
        let shading = Shading::new(gpu);
        let copies = Copies::new(gpu, format, memory_account);
        let graphs = GraphBindings::new(gpu);
        let layouts = GroupLayouts {
            graph: &graphs.layout,
            shading: &shading.layout,
            textures: store.texture_layout(),
            scene: &copies.scene_layout,
            outline_vertices,
        };
        let builder = PipelineBuilder::new(gpu, format, layouts);
        Self {
            geometry: GeometryBuffers::new(gpu),
            backdrop_pipeline: backdrop::pipeline(gpu, format, &builder.shader, &shading.layout),
            pipelines: Pipelines::new(builder, outline_vertices.is_some()),
            copies,
            graphs,
            shading,
            turns: Vec::new(),
        }
    }

    /// Encodes the backdrop and all the runs of a frame whose geometry has been uploaded.
    pub(super) fn encode(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame<'_>,
        work: &mut Work,
    ) -> Result<(), Error> {
        frame.check()?;
        self.shading.prepare(gpu, frame);
        self.copies.free_idle();
        let FrameTextures { mut depth_behind, color_behind, own_depth, own_color } = self.take_textures(gpu, frame);
        // The runs go into the post chain's input, or else a stand-in for the target, or else the target itself.
        let color = frame.route.chain_input().or(own_color.as_ref()).unwrap_or(frame.target.color);
        let target = Target { color, depth: own_depth.as_ref().unwrap_or(frame.target.depth) };
        if let Backdrop::Host(host_depth) = frame.scene.backdrop {
            self.copies.convert_host_depth(gpu, encoder, host_depth, frame.target.depth, target.depth);
            work.passes += 1;
        }

        let mut pass = self.begin_first_pass(encoder, frame, target, work);
        let scene_group = self.copies.scene_group(gpu, &self.geometry.meshes.scene_table);
        let mut bound = bind_frame_groups(&mut pass, &scene_group, frame);
        schedule(frame.runs, frame.loses_distortion(), &mut self.turns);
        for index in 0..self.turns.len() {
            let turn = self.turns[index];
            let depth_copy = depth_behind.take_if(|_| reads_depth(&frame.runs[turn.run]));
            let color_copy = color_behind.as_ref().filter(|_| turn.copies_color);
            if depth_copy.is_some() || color_copy.is_some() {
                // A texture cannot be read while a pass is drawing into it.
                drop(pass);
                if let Some(copy) = depth_copy {
                    self.copies.copy_depth(gpu, encoder, target.depth, &copy);
                    work.passes += 1;
                }
                if let Some(copy) = color_copy {
                    self.copies.copy_color(gpu, encoder, target.color, copy);
                    work.passes += 1;
                }
                pass = begin_pass(encoder, target, LoadOp::Load, LoadOp::Load, work);
                bound = bind_frame_groups(&mut pass, &scene_group, frame);
            }
            self.draw_run(&mut pass, frame, turn.run, Purpose::Picture, &mut bound, work);
        }
        drop(pass);

        if let Some(glow) = frame.glow {
            let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let mut pass = begin_pass(encoder, Target { color: glow, ..target }, clear, LoadOp::Load, work);
            let mut bound = bind_frame_groups(&mut pass, &scene_group, frame);
            for index in (0..frame.runs.len()).filter(|&index| glows(&frame.runs[index])) {
                self.draw_run(&mut pass, frame, index, Purpose::Glow, &mut bound, work);
            }
        }
        if let Some(own_color) = &own_color {
            self.copies.copy_color(gpu, encoder, own_color, frame.target.color);
            work.passes += 1;
        }
        Ok(())
    }

    /// Takes the scratch textures that a frame needs, at its size.
    fn take_textures(&mut self, gpu: &Gpu, frame: &Frame<'_>) -> FrameTextures {
        let has_depth_reader = frame.runs.iter().any(reads_depth);
        let has_color_reader = !frame.loses_distortion() && frame.runs.iter().any(distorts);
        let needs_own_color =
            has_color_reader && matches!(frame.route, Route::Direct) && !is_readable(frame.target.color);

        let mut scratch = |purpose| self.copies.scratch(gpu, purpose, frame.target.size());
        let depth_behind = has_depth_reader.then(|| scratch(Scratch::DepthBehind));
        let color_behind = has_color_reader.then(|| scratch(Scratch::ColorBehind));
        let own_depth = frame.scene.backdrop.is_host().then(|| scratch(Scratch::OwnDepth));
        let own_color = needs_own_color.then(|| scratch(Scratch::OwnColor));
        FrameTextures { depth_behind, color_behind, own_depth, own_color }
    }

    /// Draws the backdrop, and returns the pass in which the first runs go into `target`.
    fn begin_first_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame<'_>,
        target: Target<'_>,
        work: &mut Work,
    ) -> wgpu::RenderPass<'static> {
        let Route::Layer(_) = frame.route else {
            return self.begin_backdrop(encoder, target, frame.scene.backdrop, work);
        };
        // The backdrop goes straight into the frame's own target, and the effects into a clear layer.
        let under_layer = Target { color: frame.target.color, depth: target.depth };
        drop(self.begin_backdrop(encoder, under_layer, frame.scene.backdrop, work));
        begin_pass(encoder, target, LoadOp::Clear(wgpu::Color::TRANSPARENT), LoadOp::Load, work)
    }

    fn begin_backdrop(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: Target<'_>,
        backdrop: Backdrop,
        work: &mut Work,
    ) -> wgpu::RenderPass<'static> {
        match backdrop {
            Backdrop::Host(_) => begin_pass(encoder, target, LoadOp::Load, LoadOp::Load, work),
            Backdrop::Plain(color) => {
                let [r, g, b, a] = color.map(f64::from);
                begin_pass(encoder, target, LoadOp::Clear(wgpu::Color { r, g, b, a }), texture::CLEAR_DEPTH, work)
            }
            Backdrop::Sky { .. } => {
                let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
                let mut pass = begin_pass(encoder, target, clear, texture::CLEAR_DEPTH, work);
                pass.set_pipeline(&self.backdrop_pipeline);
                // The sky reads only the view, so any row of light and fog will do.
                pass.set_bind_group(SHADING_GROUP, &self.shading.group, &[0]);
                fullscreen::draw(&mut pass);
                pass
            }
        }
    }

    /// Draws one run, unless something that it needs is not ready.
    fn draw_run(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        frame: &Frame<'_>,
        index: usize,
        purpose: Purpose,
        bound: &mut BoundState,
        work: &mut Work,
    ) {
        let run = &frame.runs[index];
        let feed = run.pipeline.feed;
        if bound.pipeline != Some(run.pipeline) || bound.graph != run.graph {
            let bound_graph = run.graph.and_then(|key| self.graphs.get(key));
            if bound_graph.is_some() != run.graph.is_some() {
                return;
            }
            let graph = bound_graph.map(|bound_graph| &bound_graph.graph);
            let Some(pipeline) = self.pipelines.get(run.pipeline, graph, purpose, frame, work) else { return };
            pass.set_pipeline(pipeline);
            if let Some(bound_graph) = bound_graph {
                pass.set_bind_group(TEXTURE_GROUP, &bound_graph.group, &[]);
                bound.texture_array = None;
            }
            bound.pipeline = Some(run.pipeline);
            bound.graph = run.graph;
        }
        if bound.feed != Some(feed) {
            let Some(()) = self.geometry.bind(pass, frame, feed) else { return };
            bound.feed = Some(feed);
        }
        let shading_offset = self.shading.run_offsets[index];
        if bound.shading_offset != Some(shading_offset) {
            pass.set_bind_group(SHADING_GROUP, &self.shading.group, &[shading_offset]);
            bound.shading_offset = Some(shading_offset);
        }
        if run.graph.is_none() && bound.texture_array != Some(run.array) {
            let Some(group) = frame.store.texture_group(run.array) else { return };
            pass.set_bind_group(TEXTURE_GROUP, group, &[]);
            bound.texture_array = Some(run.array);
        }

        // A run's elements are instances, vertices or indices, as its feed has it.
        let elements = run.elements.clone();
        match feed {
            Feed::Expanded => pass.draw(0..4, elements),
            Feed::Scenery(_) => pass.draw(elements, 0..1),
            Feed::Lane | Feed::Retained => pass.draw_indexed(elements, 0, 0..1),
            Feed::Mesh(part) | Feed::ExpandedMesh(part) => {
                if let Some(geometry) = frame.part_geometry(part) {
                    pass.draw_indexed(0..geometry.index_count, 0, elements);
                }
            }
        }
    }
}

/// Binds the groups that all of a frame's runs share, in a pass that has bound nothing for any run.
fn bind_frame_groups(pass: &mut wgpu::RenderPass<'_>, scene_group: &wgpu::BindGroup, frame: &Frame<'_>) -> BoundState {
    pass.set_bind_group(SCENE_GROUP, scene_group, &[]);
    if let Some(output) = frame.compute_output {
        pass.set_bind_group(OUTLINE_GROUP, output.outline_vertices, &[]);
    }
    BoundState::default()
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    target: Target<'_>,
    color_load: LoadOp<wgpu::Color>,
    depth_load: LoadOp<f32>,
    work: &mut Work,
) -> wgpu::RenderPass<'static> {
    work.passes += 1;
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("lane"),
        color_attachments: &[Some(texture::color_attachment(target.color, color_load))],
        depth_stencil_attachment: Some(texture::depth_attachment(target.depth, depth_load)),
        ..Default::default()
    });
    pass.forget_lifetime()
}

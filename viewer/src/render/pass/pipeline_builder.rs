//! Builds the render pipeline for one blend, depth state and kind of geometry.

use emberline_lane::{Blend, Feed, Pipeline};
use emberline_material::{Graph, GraphId};
use emberline_proto::v1::material::Surface;

use super::graph;
use super::vertex_layouts::VertexStage;
use crate::render::gpu::{Gpu, binding, texture};
use crate::shading::blend::{BlendComponent, BlendFactor, BlendOperation, BlendState, FragmentOutput};
use crate::shading::graph::{Dialect, offset_function, pixel_function};
use crate::shading::row::depth_factor;
use crate::shading::{GRAPH_WGSL, SHARED_WGSL};

const SHADER: &str = concat!(
    include_str!("shader/bindings.wgsl"),
    include_str!("shader/lane.wgsl"),
    include_str!("shader/sky.wgsl"),
    include_str!("shader/scenery.wgsl"),
    include_str!("shader/mesh.wgsl")
);
/// The part of the shader that reads a storage buffer, which only a device with the GPU path can compile.
const GPU_PATH_SHADER: &str = include_str!("shader/expanded.wgsl");

/// All that tells one render pipeline from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PipelineKey {
    pub(super) state: Pipeline,
    /// The shape of its graph, or `None` for the plain material.
    pub(super) graph: Option<GraphId>,
    pub(super) purpose: Purpose,
}

/// What a pipeline's fragments are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    /// They are the picture.
    Picture,
    /// They are the flat probe's, and all solid magenta.
    Flat,
    /// They are the light that a graph gives to bloom.
    Glow,
}

/// The layouts of the shader's bind groups, in the order of their numbers.
pub(super) struct GroupLayouts<'a> {
    pub(super) shading: &'a wgpu::BindGroupLayout,
    pub(super) textures: &'a wgpu::BindGroupLayout,
    /// The layout that a graph's pipeline has in place of `textures`.
    pub(super) graph: &'a wgpu::BindGroupLayout,
    pub(super) scene: &'a wgpu::BindGroupLayout,
    /// Only the GPU path has this one, since a device without that path could not bind it.
    pub(super) outline_vertices: Option<&'a wgpu::BindGroupLayout>,
}

/// What all the pipelines share. A clone goes to the thread that compiles one.
#[derive(Clone, Debug)]
pub(super) struct PipelineBuilder {
    gpu: Gpu,
    pub(super) shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    graph_layout: wgpu::PipelineLayout,
    has_gpu_path: bool,
    format: wgpu::TextureFormat,
}

impl PipelineBuilder {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, layouts: GroupLayouts<'_>) -> Self {
        let has_gpu_path = layouts.outline_vertices.is_some();
        let layout = |textures| {
            let groups = [layouts.shading, textures, layouts.scene].into_iter().chain(layouts.outline_vertices);
            binding::pipeline_layout(gpu, "lane", &groups.map(Some).collect::<Vec<_>>())
        };
        Self {
            gpu: gpu.clone(),
            shader: gpu
                .shader("lane", &[SHARED_WGSL, SHADER, if has_gpu_path { GPU_PATH_SHADER } else { "" }].concat()),
            layout: layout(layouts.textures),
            graph_layout: layout(layouts.graph),
            has_gpu_path,
            format,
        }
    }

    /// Compiles the lane's shader again, with the functions of one graph.
    fn graph_shader(&self, graph: &Graph) -> wgpu::ShaderModule {
        let offset = offset_function(graph, Dialect::RendererWgsl);
        let pixel = pixel_function(graph, Dialect::RendererWgsl);
        let mut parts = vec![SHARED_WGSL, SHADER, GRAPH_WGSL, graph::SHADER, &offset, &pixel];
        if self.has_gpu_path {
            parts.extend([GPU_PATH_SHADER, graph::GPU_PATH_SHADER]);
        }
        self.gpu.shader("graph", &parts.concat())
    }

    /// `graph` is any one that has the key's shape.
    pub(super) fn build(&self, key: PipelineKey, graph: Option<&Graph>) -> wgpu::RenderPipeline {
        let state = key.state;
        let constants = &self.overrides(key);
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let graph_shader = graph.map(|graph| self.graph_shader(graph));
        let module = graph_shader.as_ref().unwrap_or(&self.shader);
        let vertex_stage =
            if graph.is_some() { VertexStage::with_graph(state.feed) } else { VertexStage::of(state.feed) };

        let target = match key.purpose {
            Purpose::Flat => self.format.into(),
            Purpose::Glow => {
                wgpu::ColorTargetState { blend: blend_state(Blend::Add), ..texture::HALF_FLOAT_FORMAT.into() }
            }
            // A mixed pipeline's fragments are premultiplied, so the additive state blends those with alpha rightly too.
            Purpose::Picture if is_mixed(key) => {
                wgpu::ColorTargetState { blend: blend_state(Blend::Add), ..self.format.into() }
            }
            Purpose::Picture => wgpu::ColorTargetState { blend: blend_state(state.blend), ..self.format.into() },
        };
        // The constant part of the bias is in the shader, as `NEARER`.
        let bias = wgpu::DepthBiasState { constant: 0, slope_scale: state.raster.slope, clamp: 0.0 };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{state:?}")),
            layout: Some(if graph.is_some() { &self.graph_layout } else { &self.layout }),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex_stage.entry_point),
                compilation_options: compilation_options.clone(),
                buffers: vertex_stage.buffers,
            },
            primitive: wgpu::PrimitiveState { topology: vertex_stage.topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                bias,
                ..texture::depth_state(state.depth_test, state.depth_write)
            }),
            multisample: wgpu::MultisampleState::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment_entry_point(key)),
                compilation_options,
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The values of the overrides that `shader/bindings.wgsl` declares and describes.
    fn overrides(&self, key: PipelineKey) -> [(&'static str, f64); 8] {
        let state = key.state;
        let output = FragmentOutput::of(state.blend);
        [
            ("MIXED", is_mixed(key).into()),
            ("PREMULTIPLY", output.is_premultiplied.into()),
            ("ALPHA_GAIN", output.fixed_alpha.is_none().into()),
            ("ALPHA_BIAS", output.fixed_alpha.unwrap_or(0.0).into()),
            ("ALPHA_CUTOFF", output.alpha_cutoff.into()),
            ("FILTERING", output.filtering.into()),
            ("NEARER", depth_factor(state.raster).into()),
            ("LINEAR", texture::is_linear(self.format).into()),
        ]
    }
}

/// Whether the lane's plan puts a feed's additive draws into its alpha pipeline, so that the two merge.
pub(super) fn mixes_blends(feed: Feed) -> bool {
    matches!(feed, Feed::Lane | Feed::Expanded)
}

/// Whether a pipeline draws both additive fragments and those that blend by alpha.
fn is_mixed(PipelineKey { state, graph, .. }: PipelineKey) -> bool {
    state.blend == Blend::Alpha && mixes_blends(state.feed) && graph.is_none()
}

fn fragment_entry_point(PipelineKey { state, graph, purpose }: PipelineKey) -> &'static str {
    match state.feed {
        Feed::Scenery(Surface::Water) => "shade_water",
        Feed::Scenery(_) => "shade_ground",
        _ if purpose == Purpose::Flat => "shade_flat",
        _ if purpose == Purpose::Glow => "shade_glow",
        _ if graph.is_some() => "shade_graph",
        Feed::Mesh(_) | Feed::ExpandedMesh(_) => "shade_mesh",
        _ if state.blend == Blend::Distort => "shade_distorted",
        _ if state.repeat => "shade_repeated",
        _ => "shade_clamped",
    }
}

fn blend_state(blend: Blend) -> Option<wgpu::BlendState> {
    let BlendState { color, alpha } = BlendState::of(blend)?;
    Some(wgpu::BlendState { color: blend_component(color), alpha: blend_component(alpha) })
}

fn blend_component(component: BlendComponent) -> wgpu::BlendComponent {
    let factor = |factor| match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::Source => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSource => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::Destination => wgpu::BlendFactor::Dst,
    };
    let operation = match component.operation {
        BlendOperation::Add => wgpu::BlendOperation::Add,
        BlendOperation::ReverseSubtract => wgpu::BlendOperation::ReverseSubtract,
    };
    wgpu::BlendComponent { src_factor: factor(component.source), dst_factor: factor(component.destination), operation }
}

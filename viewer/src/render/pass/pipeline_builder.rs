//! Builds the render pipeline for one blend, depth state and kind of geometry.

use emberline_lane::{Blend, Feed, Pipeline};
use emberline_material::{Graph, GraphId};
use emberline_proto::v1::material::Surface;
use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, Src, SrcAlpha, Zero};

use super::graph::{self, graph_functions};
use super::vertex_layouts::VertexStage;
use crate::render::gpu::{Gpu, binding, texture};

const SHADER: &str = concat!(
    include_str!("../gpu/gamma.wgsl"),
    include_str!("shader/bindings.wgsl"),
    include_str!("shader/lane.wgsl"),
    include_str!("shader/sky.wgsl"),
    include_str!("shader/scenery.wgsl"),
    include_str!("shader/mesh.wgsl")
);
/// The part of the shader that reads a storage buffer, which only a device with the GPU path can compile.
const GPU_PATH_SHADER: &str = include_str!("shader/expanded.wgsl");

/// Interpolation and filtering round a little, and alpha that equals the cut-off must survive.
const CUTOFF_SLACK: f64 = 0.25 / 255.0;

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
            shader: gpu.shader("lane", &[SHADER, if has_gpu_path { GPU_PATH_SHADER } else { "" }].concat()),
            layout: layout(layouts.textures),
            graph_layout: layout(layouts.graph),
            has_gpu_path,
            format,
        }
    }

    /// Compiles the lane's shader again, with the functions of one graph.
    fn graph_shader(&self, graph: &Graph) -> wgpu::ShaderModule {
        let functions = graph_functions(graph);
        let mut parts = vec![SHADER, graph::SHADER, &functions];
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
    fn overrides(&self, key: PipelineKey) -> [(&'static str, f64); 7] {
        let state = key.state;
        let output = FragmentOutput::of(state.blend);
        // Only alpha keying discards, so every other blend gets a cut-off that no alpha is below.
        let cutoff = match state.blend {
            Blend::AlphaKey => f64::from(Blend::ALPHA_KEY_CUTOFF) - CUTOFF_SLACK,
            _ => f32::MIN.into(),
        };
        // A step of the constant bias is one part in 2²³ of the depth, which is the precision of an `f32`.
        let nearer = 1.0 + f64::from(state.raster.constant) * f64::from(f32::EPSILON);
        [
            ("MIXED", is_mixed(key).into()),
            ("PREMULTIPLY", output.is_premultiplied.into()),
            ("ALPHA_GAIN", output.fixed_alpha.is_none().into()),
            ("ALPHA_BIAS", output.fixed_alpha.unwrap_or(0.0)),
            ("ALPHA_CUTOFF", cutoff),
            ("NEARER", nearer.max(0.0)),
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

/// The form in which a blend wants its fragments.
struct FragmentOutput {
    /// Whether colour is multiplied by alpha.
    is_premultiplied: bool,
    /// The alpha that is written in place of the fragment's own, if there is one.
    fixed_alpha: Option<f64>,
}

impl FragmentOutput {
    fn of(blend: Blend) -> Self {
        match blend {
            Blend::Add | Blend::Minus => Self { is_premultiplied: true, fixed_alpha: Some(0.0) },
            Blend::Alpha | Blend::Distort => Self { is_premultiplied: false, fixed_alpha: None },
            Blend::Opaque | Blend::AlphaKey | Blend::Mod2x => Self { is_premultiplied: false, fixed_alpha: Some(1.0) },
            Blend::Multiply | Blend::Subtract => Self { is_premultiplied: true, fixed_alpha: None },
        }
    }
}

/// How a blend combines its [`FragmentOutput`] with the target. `None` replaces what is there.
fn blend_state(blend: Blend) -> Option<wgpu::BlendState> {
    let sum =
        |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    let over = sum(One, OneMinusSrcAlpha);
    let keep = sum(Zero, One);
    let subtract = wgpu::BlendComponent { operation: wgpu::BlendOperation::ReverseSubtract, ..sum(One, One) };
    Some(match blend {
        Blend::Opaque | Blend::AlphaKey => return None,
        // An additive fragment's alpha is 0, so laying it over the target hides nothing.
        Blend::Add => wgpu::BlendState { color: over, alpha: over },
        Blend::Alpha => wgpu::BlendState { color: sum(SrcAlpha, OneMinusSrcAlpha), alpha: over },
        Blend::Distort => wgpu::BlendState { color: sum(SrcAlpha, OneMinusSrcAlpha), alpha: keep },
        Blend::Multiply => wgpu::BlendState { color: sum(Dst, OneMinusSrcAlpha), alpha: over },
        Blend::Mod2x => wgpu::BlendState { color: sum(Dst, Src), alpha: keep },
        Blend::Subtract => wgpu::BlendState { color: sum(Zero, OneMinusSrc), alpha: keep },
        Blend::Minus => wgpu::BlendState { color: subtract, alpha: keep },
    })
}

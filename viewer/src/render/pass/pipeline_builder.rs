//! Builds the render pipeline for one blend, depth state and kind of geometry.

use emberline_lane::{Blend, Feed, Pipeline};
use emberline_proto::v1::material::Surface;
use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, Src, SrcAlpha, Zero};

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
    /// Whether it is the flat probe's, which draws every fragment solid magenta.
    pub(super) is_flat: bool,
}

/// The layouts of the shader's bind groups, in the order of their numbers.
pub(super) struct GroupLayouts<'a> {
    pub(super) shading: &'a wgpu::BindGroupLayout,
    pub(super) textures: &'a wgpu::BindGroupLayout,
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
    format: wgpu::TextureFormat,
}

impl PipelineBuilder {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, layouts: GroupLayouts<'_>) -> Self {
        let mut wgsl = SHADER.to_owned();
        let mut groups = vec![Some(layouts.shading), Some(layouts.textures), Some(layouts.scene)];
        if layouts.outline_vertices.is_some() {
            wgsl.push_str(GPU_PATH_SHADER);
            groups.push(layouts.outline_vertices);
        }
        let shader = gpu.shader("lane", &wgsl);
        Self { gpu: gpu.clone(), shader, layout: binding::pipeline_layout(gpu, "lane", &groups), format }
    }

    pub(super) fn build(&self, key: PipelineKey) -> wgpu::RenderPipeline {
        let state = key.state;
        let constants = &self.overrides(state);
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let vertex_stage = VertexStage::of(state.feed);
        // A mixed pipeline's fragments are premultiplied, so the additive state blends those with alpha rightly too.
        let blend = if is_mixed(state) { Blend::Add } else { state.blend };
        let blend = if key.is_flat { None } else { blend_state(blend) };
        // The constant part of the bias is in the shader, as `NEARER`.
        let bias = wgpu::DepthBiasState { constant: 0, slope_scale: state.raster.slope, clamp: 0.0 };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{state:?}")),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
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
                module: &self.shader,
                entry_point: Some(fragment_entry_point(key)),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState { blend, ..self.format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The values of the overrides that `shader/bindings.wgsl` declares and describes.
    fn overrides(&self, state: Pipeline) -> [(&'static str, f64); 7] {
        let output = FragmentOutput::of(state.blend);
        // Only alpha keying discards, so every other blend gets a cut-off that no alpha is below.
        let cutoff = match state.blend {
            Blend::AlphaKey => f64::from(Blend::ALPHA_KEY_CUTOFF) - CUTOFF_SLACK,
            _ => f32::MIN.into(),
        };
        // A step of the constant bias is one part in 2²³ of the depth, which is the precision of an `f32`.
        let nearer = 1.0 + f64::from(state.raster.constant) * f64::from(f32::EPSILON);
        [
            ("MIXED", is_mixed(state).into()),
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
fn is_mixed(state: Pipeline) -> bool {
    state.blend == Blend::Alpha && mixes_blends(state.feed)
}

fn fragment_entry_point(PipelineKey { state, is_flat }: PipelineKey) -> &'static str {
    match state.feed {
        Feed::Scenery(Surface::Water) => "shade_water",
        Feed::Scenery(_) => "shade_ground",
        _ if is_flat => "shade_flat",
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

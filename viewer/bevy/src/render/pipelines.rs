//! A viewer's programs, and the pipeline of each for a blend, a depth state and a target.
//!
//! Pipelines are compiled on Bevy's task pool, and a draw is left out until its own is ready. They are not in Bevy's
//! `PipelineCache`, which keeps every entry for ever: materials come and go with the stream, and all go with the viewer.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use emberline_viewer::embed::{self, Batch, Program, ProgramId};

use super::layer::{self, Target};

/// Past this many pipelines of one program, all are dropped, and those in use are compiled again.
const VARIANTS_MAX: usize = 256;

/// All that tells one pipeline of a program from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    target: Target,
    blend: Option<BlendState>,
    depth_test: bool,
    depth_write: bool,
    slope_bias: FloatOrd,
}

enum PipelineState {
    Compiling(Task<RenderPipeline>),
    Ready(RenderPipeline),
}

struct ProgramPipelines {
    program: Program,
    variants: HashMap<Variant, PipelineState>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    programs: HashMap<ProgramId, ProgramPipelines>,
}

impl Pipelines {
    pub(super) fn add_program(&mut self, id: ProgramId, program: Program) {
        self.programs.insert(id, ProgramPipelines { program, variants: HashMap::new() });
    }

    pub(super) fn remove_program(&mut self, id: ProgramId) {
        self.programs.remove(&id);
    }

    /// A batch's pipeline, or `None` while it is being compiled. `layouts` gives those of its three bind groups.
    pub(super) fn get(
        &mut self,
        device: &RenderDevice,
        batch: &Batch,
        target: Target,
        layouts: impl FnOnce() -> [BindGroupLayout; 3],
    ) -> Option<RenderPipeline> {
        let ProgramPipelines { program, variants } = self.programs.get_mut(&batch.program)?;
        let variant = Variant {
            target,
            blend: batch.blend_state.map(blend_state),
            depth_test: batch.depth_test,
            depth_write: batch.depth_write,
            slope_bias: FloatOrd(batch.slope_bias),
        };
        if variants.len() >= VARIANTS_MAX && !variants.contains_key(&variant) {
            variants.clear();
        }
        let state = variants.entry(variant).or_insert_with(|| {
            let device = device.clone();
            let program = program.clone();
            let layouts = layouts();
            let compiling = async move { compile(&device, &program, variant, &layouts) };
            PipelineState::Compiling(AsyncComputeTaskPool::get().spawn(compiling))
        });
        let pipeline = match state {
            PipelineState::Ready(pipeline) => return Some(pipeline.clone()),
            PipelineState::Compiling(task) => check_ready(task)?,
        };
        *state = PipelineState::Ready(pipeline.clone());
        Some(pipeline)
    }
}

fn compile(
    device: &RenderDevice,
    program: &Program,
    variant: Variant,
    groups: &[BindGroupLayout; 3],
) -> RenderPipeline {
    let label = Some("emberline_effect");
    let source = ShaderSource::Wgsl((program.wgsl() + layer::shader(variant.target)).into());
    let module = &device.create_and_validate_shader_module(ShaderModuleDescriptor { label, source });
    let bind_group_layouts = &groups.each_ref().map(|group| Some(&**group));
    let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor { label, bind_group_layouts, ..default() });
    let vertices = RawVertexBufferLayout {
        array_stride: program.layout().stride() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &program.layout().attributes().iter().map(vertex_attribute).collect::<Vec<_>>(),
    };
    let color =
        ColorTargetState { format: variant.target.layer_format, blend: variant.blend, write_mask: ColorWrites::ALL };
    device.create_render_pipeline(&RawRenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: RawVertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: default(),
            buffers: &[vertices],
        },
        primitive: default(),
        depth_stencil: Some(depth_state(variant)),
        multisample: MultisampleState { count: variant.target.samples, ..default() },
        fragment: Some(RawFragmentState {
            module,
            entry_point: Some("fragment"),
            compilation_options: default(),
            targets: &[Some(color)],
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn vertex_attribute(attribute: &embed::Attribute) -> VertexAttribute {
    let format = match attribute.components {
        1 => VertexFormat::Float32,
        2 => VertexFormat::Float32x2,
        3 => VertexFormat::Float32x3,
        _ => VertexFormat::Float32x4,
    };
    VertexAttribute { format, offset: attribute.offset.into(), shader_location: attribute.location }
}

/// Bevy's depth is reversed, so what is nearer is greater.
fn depth_state(variant: Variant) -> DepthStencilState {
    DepthStencilState {
        format: CORE_3D_DEPTH_FORMAT,
        depth_write_enabled: Some(variant.depth_write),
        depth_compare: Some(if variant.depth_test { CompareFunction::GreaterEqual } else { CompareFunction::Always }),
        stencil: default(),
        bias: DepthBiasState { slope_scale: variant.slope_bias.0, ..default() },
    }
}

fn blend_state(state: embed::BlendState) -> BlendState {
    let component = |component: embed::BlendComponent| BlendComponent {
        src_factor: blend_factor(component.source),
        dst_factor: blend_factor(component.destination),
        operation: match component.operation {
            embed::BlendOperation::Add => BlendOperation::Add,
            embed::BlendOperation::ReverseSubtract => BlendOperation::ReverseSubtract,
        },
    };
    BlendState { color: component(state.color), alpha: component(state.alpha) }
}

fn blend_factor(factor: embed::BlendFactor) -> BlendFactor {
    match factor {
        embed::BlendFactor::Zero => BlendFactor::Zero,
        embed::BlendFactor::One => BlendFactor::One,
        embed::BlendFactor::Source => BlendFactor::Src,
        embed::BlendFactor::OneMinusSource => BlendFactor::OneMinusSrc,
        embed::BlendFactor::SourceAlpha => BlendFactor::SrcAlpha,
        embed::BlendFactor::OneMinusSourceAlpha => BlendFactor::OneMinusSrcAlpha,
        embed::BlendFactor::Destination => BlendFactor::Dst,
    }
}

//! One render pipeline for each blend, depth state and kind of geometry.

use std::collections::HashMap;

use emberline_lane::{Blend, Pipeline, UploadVertex};
use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, Src, SrcAlpha, Zero};

use super::binding;
use crate::Gpu;
use crate::particles::QUAD_BYTES;

/// Interpolation and filtering round a little, and alpha that equals the cut-off must survive.
const CUTOFF_SLACK: f64 = 0.25 / 255.0;

const VERTEX: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<UploadVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4, 3 => Uint32],
};

const QUAD: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: QUAD_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm16x4, 4 => Unorm16x4, 5 => Uint32],
};

/// What a fragment outputs: whether colour is multiplied by alpha, and a fixed alpha if it has one.
fn output(blend: Blend) -> (bool, Option<f64>) {
    match blend {
        Blend::Add | Blend::Minus => (true, Some(0.0)),
        Blend::Alpha => (false, None),
        Blend::Opaque | Blend::AlphaKey | Blend::Mod2x => (false, Some(1.0)),
        Blend::Multiply | Blend::Subtract => (true, None),
    }
}

fn blend_state(blend: Blend) -> Option<wgpu::BlendState> {
    let sum =
        |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    let (over, keep) = (sum(One, OneMinusSrcAlpha), sum(Zero, One));
    let (color, alpha) = match blend {
        Blend::Opaque | Blend::AlphaKey => return None,
        Blend::Add => (over, over),
        Blend::Alpha => (sum(SrcAlpha, OneMinusSrcAlpha), over),
        Blend::Multiply => (sum(Dst, OneMinusSrcAlpha), over),
        Blend::Mod2x => (sum(Dst, Src), keep),
        Blend::Subtract => (sum(Zero, OneMinusSrc), keep),
        Blend::Minus => {
            (wgpu::BlendComponent { operation: wgpu::BlendOperation::ReverseSubtract, ..sum(One, One) }, keep)
        }
    };
    Some(wgpu::BlendState { color, alpha })
}

#[derive(Debug)]
pub(super) struct Pipelines {
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
    built: HashMap<Pipeline, wgpu::RenderPipeline>,
}

impl Pipelines {
    /// Builds each blend's usual pipeline now, so that no frame stalls for one.
    pub(super) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        groups: [&wgpu::BindGroupLayout; 2],
        expanded: bool,
    ) -> Self {
        let shader = gpu.device.create_shader_module(wgpu::include_wgsl!("lane.wgsl"));
        let layout = binding::pipeline_layout(gpu, "lane", &groups.map(Some));
        let mut pipelines = Self { shader, layout, format, built: HashMap::new() };
        for blend in Blend::ALL {
            pipelines.get(gpu, Pipeline { blend, depth_test: true, depth_write: blend.writes_depth(), expanded });
        }
        pipelines
    }

    pub(super) fn get(&mut self, gpu: &Gpu, key: Pipeline) -> &wgpu::RenderPipeline {
        self.built.entry(key).or_insert_with(|| {
            let (premultiply, alpha) = output(key.blend);
            let cutoff = if key.blend == Blend::AlphaKey {
                f64::from(Blend::ALPHA_KEY_CUTOFF) - CUTOFF_SLACK
            } else {
                f32::MIN.into()
            };
            let constants = &[
                ("PREMULTIPLY", f64::from(premultiply)),
                ("ALPHA_GAIN", f64::from(alpha.is_none())),
                ("ALPHA_BIAS", alpha.unwrap_or(0.0)),
                ("ALPHA_CUTOFF", cutoff),
            ];
            let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
            let (entry_point, buffer, topology) = match key.expanded {
                true => ("quad_corner", QUAD, wgpu::PrimitiveTopology::TriangleStrip),
                false => ("lane_vertex", VERTEX, wgpu::PrimitiveTopology::TriangleList),
            };
            let target = wgpu::ColorTargetState { blend: blend_state(key.blend), ..self.format.into() };
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&format!("{key:?}")),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &self.shader,
                    entry_point: Some(entry_point),
                    compilation_options: compilation_options.clone(),
                    buffers: &[Some(buffer)],
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: Some(binding::depth_state(key.depth_test, key.depth_write)),
                multisample: wgpu::MultisampleState::default(),
                fragment: Some(wgpu::FragmentState {
                    module: &self.shader,
                    entry_point: Some("shade"),
                    compilation_options,
                    targets: &[Some(target)],
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

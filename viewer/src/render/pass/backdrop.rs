//! The pipeline that draws the sky and the level ground.

use super::binding;
use crate::Gpu;

/// `module` is the lane's shader, and `shading` the layout of its first group.
pub(super) fn pipeline(
    gpu: &Gpu,
    format: wgpu::TextureFormat,
    module: &wgpu::ShaderModule,
    shading: &wgpu::BindGroupLayout,
) -> wgpu::RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("backdrop"),
        layout: Some(&binding::pipeline_layout(gpu, "backdrop", &[Some(shading)])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("backdrop_corner"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil: Some(binding::depth_state(false, true)),
        multisample: wgpu::MultisampleState::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("paint_backdrop"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("LINEAR", super::target::is_linear(format).into())],
                ..Default::default()
            },
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

//! The pipeline that draws the sky and the level ground.

use crate::render::gpu::{Gpu, binding, texture};

/// `module` is the lane's shader, and `shading_layout` the layout of its first group, which is all that the sky reads.
pub(super) fn pipeline(
    gpu: &Gpu,
    format: wgpu::TextureFormat,
    module: &wgpu::ShaderModule,
    shading_layout: &wgpu::BindGroupLayout,
) -> wgpu::RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("backdrop"),
        layout: Some(&binding::pipeline_layout(gpu, "backdrop", &[Some(shading_layout)])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("backdrop_corner"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil: Some(texture::overwriting_depth_state()),
        multisample: wgpu::MultisampleState::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("paint_backdrop"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("LINEAR", texture::is_linear(format).into())],
                ..Default::default()
            },
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

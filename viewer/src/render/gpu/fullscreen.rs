//! Passes that run a fragment stage over the whole viewport, by drawing the one triangle of `fullscreen.wgsl`.

use super::binding;
use super::device::Gpu;
use super::texture::color_attachment;

/// A module of the triangle's vertex stage and these fragment stages.
pub(crate) fn shader(gpu: &Gpu, label: &str, fragment_stages: &str) -> wgpu::ShaderModule {
    gpu.shader(label, &[include_str!("fullscreen.wgsl"), fragment_stages].concat())
}

/// The pipeline of a fragment stage that writes one colour target. `module` is from [`shader`].
pub(crate) fn color_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    layout: &wgpu::BindGroupLayout,
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    pipeline(gpu, module, entry_point, layout, &[Some(target)], None)
}

/// The pipeline of a fragment stage with any targets and depth. `module` is from [`shader`].
pub(crate) fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    layout: &wgpu::BindGroupLayout,
    targets: &[Option<wgpu::ColorTargetState>],
    depth_stencil: Option<wgpu::DepthStencilState>,
) -> wgpu::RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry_point),
        layout: Some(&binding::pipeline_layout(gpu, entry_point, &[Some(layout)])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("fullscreen_vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil,
        multisample: wgpu::MultisampleState::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// Begins a pass that has one colour target and no depth.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(color_attachment(view, load))],
        ..Default::default()
    })
}

/// Draws the triangle, with the pipeline and the groups that the pass has bound.
pub(crate) fn draw(pass: &mut wgpu::RenderPass<'_>) {
    pass.draw(0..3, 0..1);
}

//! The two pipelines that take Bevy's picture into the [layer](super::layer) and back.

use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{texture_2d, texture_2d_multisampled};
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::CachedTexture;

use super::layer::Target;

const LABEL: &str = "emberline_conversion";
/// The shaders load texels, and filter none.
const TEXELS: TextureSampleType = TextureSampleType::Float { filterable: false };

/// A pipeline that draws one triangle over all of its target.
pub(super) struct Conversion {
    pub(super) pipeline: RenderPipeline,
    layout: BindGroupLayout,
}

pub(super) struct Conversions {
    pub(super) target: Target,
    pub(super) encoding: Conversion,
    pub(super) decoding: Conversion,
}

impl Conversions {
    pub(super) fn new(device: &RenderDevice, target: Target) -> Self {
        let (canvas, decoding_stage) = if target.samples > 1 {
            (texture_2d_multisampled(TEXELS), include_str!("shader/decode_multisampled.wgsl"))
        } else {
            (texture_2d(TEXELS), include_str!("shader/decode.wgsl"))
        };
        let source = ShaderSource::Wgsl([include_str!("shader/conversion.wgsl"), decoding_stage].concat().into());
        let module = device.create_and_validate_shader_module(ShaderModuleDescriptor { label: Some(LABEL), source });

        let before = texture_2d(TEXELS);
        let before_alone = BindGroupLayoutEntries::single(ShaderStages::FRAGMENT, before);
        let both = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, (before, canvas));
        let over = ColorTargetState { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..target.format.into() };
        Self {
            target,
            encoding: Conversion::new(
                device,
                &module,
                "encode",
                &before_alone,
                target.layer_format.into(),
                target.samples,
            ),
            decoding: Conversion::new(device, &module, "decode", &both, over, target.samples),
        }
    }
}

impl Conversion {
    fn new(
        device: &RenderDevice,
        module: &ShaderModule,
        entry_point: &str,
        bindings: &[BindGroupLayoutEntry],
        color: ColorTargetState,
        samples: u32,
    ) -> Self {
        let label = Some(LABEL);
        let layout = device.create_bind_group_layout(LABEL, bindings);
        let groups = PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], ..default() };
        let pipeline = device.create_render_pipeline(&RawRenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&groups)),
            vertex: RawVertexState {
                module,
                entry_point: Some("corner"),
                compilation_options: default(),
                buffers: &[],
            },
            primitive: default(),
            depth_stencil: None,
            multisample: MultisampleState { count: samples, ..default() },
            fragment: Some(RawFragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: default(),
                targets: &[Some(color)],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, layout }
    }

    /// The group that gives it its textures.
    pub(super) fn bind(&self, device: &RenderDevice, textures: &[&CachedTexture]) -> BindGroup {
        let resources = textures.iter().map(|texture| (&texture.default_view).into_binding());
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(LABEL, &self.layout, &entries)
    }
}

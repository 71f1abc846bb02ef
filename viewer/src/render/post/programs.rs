//! The post chain's pipelines, which depend on the frame's format and not on its size.

use crate::render::gpu::texture::HALF_FLOAT_FORMAT;
use crate::render::gpu::{Gpu, binding, fullscreen};

const SHADER: &str = concat!(include_str!("../../shading/wgsl/gamma.wgsl"), include_str!("post.wgsl"));

/// Whether a device can draw into, blend and filter the chain's textures.
pub(crate) fn has_half_floats(gpu: &Gpu) -> bool {
    use wgpu::TextureFormatFeatureFlags as Flags;
    let features = gpu.adapter.get_texture_format_features(HALF_FLOAT_FORMAT);
    features.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        && features.flags.contains(Flags::FILTERABLE | Flags::BLENDABLE)
}

/// What one step of the chain does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Program {
    /// Decodes the scene into half floats.
    Enter,
    /// Makes one of bloom's levels from the next larger.
    Halve,
    /// Adds the light of graphs that glow into the largest of bloom's levels.
    AddGlow,
    /// Adds one of bloom's levels into the next larger.
    Spread,
    /// Applies a pass, into half floats.
    Apply,
    /// Applies the last pass, into the frame.
    Finish,
    /// Applies the last pass, and lays the result over what the frame holds.
    FinishOver,
}

#[derive(Debug)]
pub(super) struct Programs {
    /// The layout of each step's group: its image, one of bloom's levels, the sampler and its settings.
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) sampler: wgpu::Sampler,
    pub(super) frame_format: wgpu::TextureFormat,
    enter: wgpu::RenderPipeline,
    halve: wgpu::RenderPipeline,
    add_glow: wgpu::RenderPipeline,
    spread: wgpu::RenderPipeline,
    apply: wgpu::RenderPipeline,
    finish: wgpu::RenderPipeline,
    finish_over: wgpu::RenderPipeline,
}

impl Programs {
    pub(super) fn new(gpu: &Gpu, frame_format: wgpu::TextureFormat) -> Self {
        let types =
            [binding::FILTERED_TEXTURE, binding::FILTERED_TEXTURE, binding::FILTERING_SAMPLER, binding::UNIFORM];
        let layout = binding::layout(gpu, "post", wgpu::ShaderStages::FRAGMENT, &types);
        let module = fullscreen::shader(gpu, "post", SHADER);
        let pipeline = |entry_point, format: wgpu::TextureFormat, blend| {
            let target = wgpu::ColorTargetState { blend, ..format.into() };
            fullscreen::color_pipeline(gpu, &module, entry_point, &layout, target)
        };
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let adding = Some(wgpu::BlendState { color: add, alpha: add });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("post"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            enter: pipeline("enter", HALF_FLOAT_FORMAT, None),
            halve: pipeline("halve", HALF_FLOAT_FORMAT, None),
            add_glow: pipeline("halve", HALF_FLOAT_FORMAT, adding),
            spread: pipeline("spread", HALF_FLOAT_FORMAT, adding),
            apply: pipeline("apply", HALF_FLOAT_FORMAT, None),
            finish: pipeline("apply", frame_format, None),
            finish_over: pipeline("apply", frame_format, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            layout,
            sampler,
            frame_format,
        }
    }

    pub(super) fn pipeline(&self, program: Program) -> &wgpu::RenderPipeline {
        match program {
            Program::Enter => &self.enter,
            Program::Halve => &self.halve,
            Program::AddGlow => &self.add_glow,
            Program::Spread => &self.spread,
            Program::Apply => &self.apply,
            Program::Finish => &self.finish,
            Program::FinishOver => &self.finish_over,
        }
    }
}

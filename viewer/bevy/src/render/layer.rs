//! The layer that effects are blended in, and the copies of it that soft particles and heat haze read.
//!
//! # How it works
//! Effects are authored to blend gamma-encoded colour, and Bevy blends linear light. Five additive puffs of 0.2 make
//! white in the one, and a grey of 0.44 in the other, so fire that is drawn straight into Bevy's target is dim. The
//! picture is therefore encoded into a layer, the effects are drawn on that, and the change is decoded back:
//!
//! ```text
//! Bevy's target ─copy─▶ before ─encode─▶ layer ◀─ effects, tested against Bevy's own depth
//!       ▲                  │               │
//!       └───── decode ◀────┴───────────────┘
//! ```
//!
//! The textures are from Bevy's cache, which frees each a few frames after it was last asked for.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::{
    sampler, texture_2d, texture_depth_2d, texture_depth_2d_multisampled, uniform_buffer_sized,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::{CachedTexture, TextureCache};
use bevy::render::view::{ExtractedView, ViewDepthTexture};

use super::GpuViewer;
use super::conversion::Conversions;

/// What a camera draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub(super) format: TextureFormat,
    pub(super) layer_format: TextureFormat,
    pub(super) samples: u32,
}

impl Target {
    pub(super) fn of(view: &ExtractedView, camera: &ExtractedCamera, msaa: Msaa) -> Self {
        let layer_format = if camera.hdr { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8Unorm };
        Self { format: view.target_format, layer_format, samples: msaa.samples() }
    }
}

/// One frame's textures, and their bind groups.
pub(super) struct Layer {
    /// The copy of Bevy's picture from before a stretch of effects. With MSAA it is the resolved one.
    pub(super) before: CachedTexture,
    /// The gamma-encoded picture that effects are drawn on. Its alpha is how much they cover.
    pub(super) canvas: CachedTexture,
    /// The copy of the depth. It has one pixel in a frame that does not read it.
    pub(super) depth_copy: CachedTexture,
    /// The copy of the canvas. It has one pixel in a frame that does not read it.
    pub(super) color_copy: CachedTexture,
    /// The frame's uniforms and the two copies, which all effects bind.
    pub(super) effects_group: BindGroup,
    pub(super) encoding_group: BindGroup,
    pub(super) decoding_group: BindGroup,
}

/// The functions through which the viewer's shaders read the copies.
pub(super) fn shader(target: Target) -> &'static str {
    if target.samples > 1 {
        concat!(include_str!("shader/copies.wgsl"), include_str!("shader/depth_multisampled.wgsl"))
    } else {
        concat!(include_str!("shader/copies.wgsl"), include_str!("shader/depth.wgsl"))
    }
}

/// The layout of [`Layer::effects_group`].
pub(super) fn layout(device: &RenderDevice, target: Target) -> BindGroupLayout {
    let types = (
        uniform_buffer_sized(false, None),
        if target.samples > 1 { texture_depth_2d_multisampled() } else { texture_depth_2d() },
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
    );
    let entries = BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, types);
    device.create_bind_group_layout("emberline_frame", &entries)
}

/// Has Bevy make each viewer's depth texture one that can be copied. The game's own `Camera3d` stays as it is.
pub(super) fn allow_depth_copies(mut cameras: Query<&mut Camera3d, With<GpuViewer>>) {
    for mut camera in &mut cameras {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        camera.depth_texture_usages = (usages | TextureUsages::COPY_SRC).into();
    }
}

pub(super) fn prepare_layers(
    mut viewers: Query<(&mut GpuViewer, &ExtractedView, &ExtractedCamera, &Msaa, &ViewDepthTexture)>,
    mut cache: ResMut<TextureCache>,
    device: Res<RenderDevice>,
) {
    let _span = debug_span!("prepare_layers").entered();
    for (mut viewer, view, camera, msaa, depth) in &mut viewers {
        if !viewer.calls.is_empty() {
            viewer.prepare_layer(&device, &mut cache, Target::of(view, camera, *msaa), depth.texture.size());
        }
    }
}

impl GpuViewer {
    fn prepare_layer(&mut self, device: &RenderDevice, cache: &mut TextureCache, target: Target, size: Extent3d) {
        let size_if = |is_read| if is_read { size } else { Extent3d::default() };
        let depth_size = size_if(self.calls.iter().any(|call| call.reads_depth));
        let color_size = size_if(self.calls.iter().any(|call| call.reads_color));
        let mut texture = |size, format, samples| cache.get(device, descriptor(size, format, samples));
        let before = texture(size, target.format, 1);
        let canvas = texture(size, target.layer_format, target.samples);
        let depth_copy = texture(depth_size, CORE_3D_DEPTH_FORMAT, target.samples);
        let color_copy = texture(color_size, target.layer_format, 1);

        let color_sampler = self.textures.clamping_sampler(device);
        let uniforms = self.buffers.frame_uniforms().as_entire_binding();
        let resources = (uniforms, &depth_copy.default_view, &color_copy.default_view, &color_sampler);
        let entries = BindGroupEntries::sequential(resources);
        let effects_group = device.create_bind_group("emberline_frame", &layout(device, target), &entries);

        self.conversions.take_if(|conversions| conversions.target != target);
        let conversions = self.conversions.get_or_insert_with(|| Conversions::new(device, target));
        let encoding_group = conversions.encoding.bind(device, &[&before]);
        let decoding_group = conversions.decoding.bind(device, &[&before, &canvas]);
        self.layer =
            Some(Layer { before, canvas, depth_copy, color_copy, effects_group, encoding_group, decoding_group });
    }
}

fn descriptor(size: Extent3d, format: TextureFormat, sample_count: u32) -> TextureDescriptor<'static> {
    let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    TextureDescriptor {
        label: Some("emberline_layer"),
        size,
        mip_level_count: 1,
        sample_count,
        dimension: TextureDimension::D2,
        format,
        usage: copies | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

//! What is shown over the picture: panels that are painted on the CPU, and laid on in a pass of their own.
//!
//! A panel is either a [`card`] of text or the [`TimelineBar`]. Places on it are in *points*, each of which is as many
//! pixels as the display's scale.

mod caption;
pub(super) mod card;
mod panel;
mod timeline;

pub use self::caption::write_caption;
pub(super) use self::panel::Panel;
pub(super) use self::timeline::TimelineBar;
use crate::render::gpu::{Gpu, binding, fullscreen, texture};

const SHADER: &str = include_str!("overlay.wgsl");
const PANEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The texture of one panel.
#[derive(Debug)]
struct PanelTexture {
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
    /// The panel whose pixels it holds.
    contents: Option<Panel>,
}

impl PanelTexture {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: [u32; 2]) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let view = texture::create(gpu, "panel", size, PANEL_FORMAT, usage);
        let group = binding::group(gpu, "panel", layout, [wgpu::BindingResource::TextureView(&view)]);
        Self { view, group, contents: None }
    }

    /// Paints a panel of its own size into it, unless it holds that already.
    fn set(&mut self, gpu: &Gpu, panel: &Panel) {
        if self.contents.as_ref() == Some(panel) {
            return;
        }
        let destination = self.view.texture();
        let row_bytes = texture::block_bytes(PANEL_FORMAT) * destination.width();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        gpu.queue.write_texture(destination.as_image_copy(), panel.pixels().as_flattened(), layout, destination.size());
        self.contents = Some(panel.clone());
    }
}

/// Lays panels over pictures, on one device.
#[derive(Debug)]
pub(super) struct Overlay {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    /// A texture for each panel of the latest picture, in their order.
    textures: Vec<PanelTexture>,
}

impl Overlay {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layout = binding::layout(gpu, "overlay", wgpu::ShaderStages::FRAGMENT, &[binding::UNFILTERED_TEXTURE]);
        let shader = fullscreen::shader(gpu, "overlay", SHADER);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = wgpu::ColorTargetState { blend, ..format.into() };
        let pipeline = fullscreen::color_pipeline(gpu, &shader, "panel", &layout, target);
        Self { pipeline, layout, textures: Vec::new() }
    }

    /// Lays panels over what `target` holds. One that does not fit is left out.
    pub(super) fn draw(&mut self, gpu: &Gpu, target: &wgpu::TextureView, panels: &[Panel]) {
        if panels.is_empty() {
            self.textures.clear();
            return;
        }
        let target_size = texture::size_of_view(target);
        let mut encoder = gpu.encoder("overlay");
        let mut pass = fullscreen::begin_pass(&mut encoder, "overlay", target, wgpu::LoadOp::Load);
        pass.set_pipeline(&self.pipeline);
        for (index, panel) in panels.iter().filter(|panel| panel.fits_in(target_size)).enumerate() {
            if self.textures.get(index).is_none_or(|held| texture::size_of_view(&held.view) != panel.size) {
                self.textures.truncate(index);
                self.textures.push(PanelTexture::new(gpu, &self.layout, panel.size));
            }
            self.textures[index].set(gpu, panel);

            let [left, top] = panel.corner.map(|pixels| pixels as f32);
            let [width, height] = panel.size.map(|pixels| pixels as f32);
            // The triangle covers the viewport, so this is what places the panel.
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
            pass.set_bind_group(0, &self.textures[index].group, &[]);
            fullscreen::draw(&mut pass);
        }
        drop(pass);
        gpu.submit(encoder);
    }
}

//! What is shown over the picture: panels that are painted on the CPU, and laid on in a pass of their own.

pub(crate) mod card;
mod panel;
pub(crate) mod timeline;

pub(crate) use self::panel::Panel;
use crate::Gpu;
use crate::render::binding;

const SHADER: &str = include_str!("overlay.wgsl");

#[derive(Debug)]
pub(crate) struct Overlay {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    /// One for each panel of the latest frame, with the panel that it holds.
    textures: Vec<(wgpu::Texture, wgpu::BindGroup, Option<Panel>)>,
}

impl Overlay {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layout = binding::layout(gpu, "overlay", wgpu::ShaderStages::FRAGMENT, &[binding::texture(false)]);
        let shader = binding::shader(gpu, "overlay", SHADER);
        let target =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() };
        Self {
            pipeline: binding::covering(gpu, &shader, "panel", &[Some(&layout)], target),
            layout,
            textures: Vec::new(),
        }
    }

    /// Lays panels over what `target` holds. One that does not fit is left out.
    pub(crate) fn draw(&mut self, gpu: &Gpu, target: &wgpu::TextureView, panels: &[Panel]) {
        if panels.is_empty() {
            return self.textures.clear();
        }
        let room = [target.texture().width(), target.texture().height()];
        let fits = |panel: &&Panel| {
            (0..2).all(|axis| panel.size[axis] > 0 && panel.corner[axis] + panel.size[axis] <= room[axis])
        };
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("overlay") });
        let mut pass = binding::color_pass(&mut encoder, "overlay", target, wgpu::LoadOp::Load);
        pass.set_pipeline(&self.pipeline);
        for (at, panel) in panels.iter().filter(fits).enumerate() {
            let ([x, y], [width, height]) = (panel.corner, panel.size);
            if self.textures.get(at).is_none_or(|(texture, ..)| [texture.width(), texture.height()] != panel.size) {
                let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
                let view = binding::plain_texture(gpu, "panel", panel.size, wgpu::TextureFormat::Rgba8Unorm, usage);
                self.textures.truncate(at);
                self.textures.push((
                    view.texture().clone(),
                    binding::group(gpu, "panel", &self.layout, [wgpu::BindingResource::TextureView(&view)]),
                    None,
                ));
            }
            let (texture, group, held) = &mut self.textures[at];
            if held.as_ref() != Some(panel) {
                let rows =
                    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
                gpu.queue.write_texture(texture.as_image_copy(), panel.pixels().as_flattened(), rows, texture.size());
                *held = Some(panel.clone());
            }
            pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
            pass.set_bind_group(0, &*group, &[]);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

//! A graphics device, and a canvas's surface on it.

use emberline_viewer::{Console, Error, Gpu};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use wgpu::CurrentSurfaceTexture;

use crate::options::Backend;

/// The formats that the viewer draws into.
///
/// Its colours stay gamma-encoded. WebGL2 offers an sRGB format first, which would encode them twice.
const PLAIN_FORMATS: [wgpu::TextureFormat; 2] = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];

/// Somewhere to draw. A canvas keeps the first kind of context that it is asked for, so each screen needs a new one.
#[wasm_bindgen]
pub struct Screen {
    /// The device that draws on the canvas.
    pub(crate) gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_surface_lost: bool,
}

#[wasm_bindgen]
impl Screen {
    /// Opens a device for a canvas. It fails where the browser lacks the back end, or has no GPU for it.
    pub async fn open(canvas: HtmlCanvasElement, backend: Backend) -> Result<Screen, JsError> {
        if backend == Backend::WebGpu && !wgpu::util::is_browser_webgpu_supported().await {
            return Err(JsError::new("the browser offers no adapter"));
        }
        let backends = match backend {
            Backend::WebGpu => wgpu::Backends::BROWSER_WEBGPU,
            Backend::WebGl2 => wgpu::Backends::GL,
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let gpu = match Gpu::open(&instance, Some(&surface)).await {
            Ok(gpu) => gpu,
            // Only the cause is shown, since the error's whole text gives advice for a desktop.
            Err(Error::NoGpu(cause)) => return Err(JsError::new(&cause)),
            Err(error) => return Err(error.into()),
        };

        let Some(config) = first_config(&surface, gpu.adapter()) else {
            return Err(JsError::new("the canvas has no plain 8-bit format"));
        };
        surface.configure(gpu.device(), &config);
        Ok(Self { gpu, surface, config, is_surface_lost: false })
    }

    /// The most pixels that a picture may have on a side.
    #[wasm_bindgen(getter, js_name = sidePixelsMax)]
    pub fn side_pixels_max(&self) -> u32 {
        self.gpu.device().limits().max_texture_dimension_2d
    }
}

impl Screen {
    /// The format of the canvas's pixels.
    pub(crate) fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    /// Whether the surface or its device has been lost.
    pub(crate) fn is_lost(&self) -> bool {
        self.is_surface_lost || self.gpu.is_lost()
    }

    /// Draws the console's picture, unless the one on the canvas still stands.
    pub(crate) fn show(&mut self, console: &mut Console, size: [u32; 2], scale: f32) -> Result<(), Error> {
        let [width, height] = size.map(|side| side.clamp(1, self.side_pixels_max()));
        let has_changed = console.update([width, height], scale)?;
        if !has_changed {
            return Ok(());
        }
        if width != self.config.width || height != self.config.height {
            self.config.width = width;
            self.config.height = height;
            self.surface.configure(self.gpu.device(), &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                console.draw(&frame.texture.create_view(&wgpu::TextureViewDescriptor::default()))?;
                self.gpu.queue().present(frame);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.surface.configure(self.gpu.device(), &self.config),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.is_surface_lost = true,
        }
        Ok(())
    }
}

/// A configuration with a plain format, if the surface has one. It is one pixel large until the first picture.
fn first_config(surface: &wgpu::Surface<'_>, adapter: &wgpu::Adapter) -> Option<wgpu::SurfaceConfiguration> {
    let offered_formats = surface.get_capabilities(adapter).formats;
    let format = offered_formats.into_iter().find(|format| PLAIN_FORMATS.contains(format))?;
    let default_config = surface.get_default_config(adapter, 1, 1)?;
    Some(wgpu::SurfaceConfiguration { format, ..default_config })
}

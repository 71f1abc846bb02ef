//! A graphics device, and a canvas's surface on it.

use emberline_viewer::{Console, Error, Gpu};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::Backend;

/// Colours stay gamma-encoded. WebGL2 offers an sRGB format first, which would encode them twice.
const FORMATS: [wgpu::TextureFormat; 2] = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];

/// Somewhere to draw. A canvas keeps the first kind of context that it is asked for, so each screen needs a new one.
#[wasm_bindgen]
pub struct Screen {
    pub(crate) gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_surface_lost: bool,
}

#[wasm_bindgen]
impl Screen {
    /// Fails where the browser lacks the back end, or has no GPU for it.
    pub async fn open(canvas: HtmlCanvasElement, backend: Backend) -> Result<Screen, JsError> {
        let backends = match backend {
            Backend::WebGpu if wgpu::util::is_browser_webgpu_supported().await => wgpu::Backends::BROWSER_WEBGPU,
            Backend::WebGpu => return Err(JsError::new("the browser offers no adapter")),
            Backend::WebGl2 => wgpu::Backends::GL,
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let gpu = Gpu::open(&instance, Some(&surface)).await.map_err(|error| match error {
            // The whole text gives advice for a desktop.
            Error::NoGpu(cause) => JsError::new(&cause),
            other => other.into(),
        })?;
        let format =
            surface.get_capabilities(gpu.adapter()).formats.into_iter().find(|format| FORMATS.contains(format));
        let config = surface.get_default_config(gpu.adapter(), 1, 1).zip(format);
        let (config, format) = config.ok_or_else(|| JsError::new("the canvas has no plain 8-bit format"))?;
        let config = wgpu::SurfaceConfiguration { format, ..config };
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
    pub(crate) fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_surface_lost || self.gpu.is_lost()
    }

    /// Draws the console's picture, unless the one on the canvas still stands.
    pub(crate) fn show(&mut self, console: &mut Console, size: [u32; 2], scale: f32) -> Result<(), Error> {
        use wgpu::CurrentSurfaceTexture::*;
        let size = size.map(|side| side.clamp(1, self.side_pixels_max()));
        if !console.update(size, scale)? {
            return Ok(());
        }
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(self.gpu.device(), &self.config);
        }
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                console.draw(&frame.texture.create_view(&wgpu::TextureViewDescriptor::default()))?;
                self.gpu.queue().present(frame);
            }
            Timeout | Occluded => {}
            Outdated => self.surface.configure(self.gpu.device(), &self.config),
            Lost | Validation => self.is_surface_lost = true,
        }
        Ok(())
    }
}

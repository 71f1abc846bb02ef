//! A graphics device, and a window's surface on it.

use std::sync::Arc;

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::error::Error;
use crate::render::Gpu;

/// Colours stay gamma-encoded all the way, so the surface must not encode them again.
const PLAIN_FORMATS: [wgpu::TextureFormat; 2] = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];

pub(super) fn window_error(cause: impl std::fmt::Display) -> Error {
    Error::Window(cause.to_string())
}

pub(super) struct Screen {
    pub(super) gpu: Gpu,
    instance: wgpu::Instance,
    pub(super) surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
}

impl Screen {
    pub(super) fn open(window: &Arc<Window>, display: OwnedDisplayHandle) -> Result<Self, Error> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        let instance = wgpu::Instance::new(descriptor);
        let surface = instance.create_surface(window.clone()).map_err(window_error)?;
        let gpu = pollster::block_on(Gpu::open(&instance, Some(&surface)))?;
        let config = plain_config(&surface, &gpu).ok_or_else(|| window_error("it has no 8-bit format"))?;
        let mut screen = Self { gpu, instance, surface, config };
        screen.fit_to(window);
        Ok(screen)
    }

    /// Configures the surface at the window's size, or as near to that as the device allows.
    pub(super) fn fit_to(&mut self, window: &Window) {
        let size = window.inner_size();
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        // A minimised window may have a size of 0, which a surface may not.
        self.config.width = size.width.clamp(1, limit);
        self.config.height = size.height.clamp(1, limit);
        self.surface.configure(&self.gpu.device, &self.config);
    }

    /// Makes a new surface in place of one that was lost.
    pub(super) fn replace_surface(&mut self, window: &Arc<Window>) -> Result<(), Error> {
        self.surface = self.instance.create_surface(window.clone()).map_err(window_error)?;
        self.fit_to(window);
        Ok(())
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    pub(super) fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }
}

/// A configuration with a plain 8-bit format, whose size is yet to be set.
fn plain_config(surface: &wgpu::Surface<'_>, gpu: &Gpu) -> Option<wgpu::SurfaceConfiguration> {
    let formats = surface.get_capabilities(&gpu.adapter).formats;
    let format = formats.into_iter().find(|format| PLAIN_FORMATS.contains(format))?;
    let default = surface.get_default_config(&gpu.adapter, 1, 1)?;
    Some(wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..default })
}

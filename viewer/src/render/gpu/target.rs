//! What a frame is drawn into.

use image::RgbaImage;

use super::buffer;
use crate::{Error, Gpu};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A colour view in the renderer's format, and a `Depth32Float` view of the same size that can be bound as a texture. Both
/// are cleared, unless the backdrop is a [`crate::Backdrop::Host`].
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The picture.
    pub color: &'a wgpu::TextureView,
    /// Reversed: nearer is greater.
    pub depth: &'a wgpu::TextureView,
}

impl Target<'_> {
    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.color.texture().width() as f32 / self.color.texture().height() as f32
    }
}

pub(crate) fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

/// Whether a shader writes linear light to a target of this format.
pub(crate) fn is_linear(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    format.has_srgb_suffix() || matches!(format, Rg11b10Ufloat | Rgba16Float | Rgba32Float)
}

pub(crate) fn attachment(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    let readable =
        if format == DEPTH_FORMAT { wgpu::TextureUsages::TEXTURE_BINDING } else { wgpu::TextureUsages::COPY_SRC };
    super::binding::plain_texture(gpu, "target", size, format, wgpu::TextureUsages::RENDER_ATTACHMENT | readable)
}

/// A target whose pixels can be read back.
#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Offscreen {
    /// The format of a renderer that has no window.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// `size` is width and height in pixels.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        Self::with_format(gpu, size, Self::FORMAT)
    }

    pub(crate) fn with_format(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Self, Error> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Gpu(format!(
                "a picture of {} × {} pixels is outside its range, 1 to {limit} a side",
                size[0], size[1]
            )));
        }
        Ok(Self { gpu: gpu.clone(), color: attachment(gpu, size, format), depth: attachment(gpu, size, DEPTH_FORMAT) })
    }

    /// To draw into.
    pub fn target(&self) -> Target<'_> {
        Target { color: &self.color, depth: &self.depth }
    }

    /// Waits for what has been drawn, and returns it.
    pub fn read(&self) -> Result<RgbaImage, Error> {
        let (gpu, texture) = (&self.gpu, self.color.texture());
        let row_bytes = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = buffer::create(gpu, "readback", usage, u64::from(row_bytes) * u64::from(texture.height()));
        let mut encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("readback") });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // A failure shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.finish()?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
        let order = if texture.format() == wgpu::TextureFormat::Bgra8Unorm { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        let pixel = |x: u32, y: u32| {
            image::Rgba(order.map(|channel| bytes[y as usize * row_bytes as usize + x as usize * 4 + channel]))
        };
        Ok(RgbaImage::from_fn(texture.width(), texture.height(), pixel))
    }
}

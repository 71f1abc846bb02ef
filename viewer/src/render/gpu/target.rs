//! What a frame is drawn into.

use image::{Rgba, RgbaImage};

use super::device::Gpu;
use super::{buffer, texture};
use crate::error::Error;

/// The bytes in a pixel of an [`Offscreen`], whose format has 8 bits for each channel.
const PIXEL_BYTES: u32 = 4;

/// A colour view in the renderer's format, and a `Depth32Float` view of the same size that can be bound as a texture. Both
/// are cleared, unless the backdrop is a [`crate::Backdrop::Host`].
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The view that the picture is drawn into.
    pub color: &'a wgpu::TextureView,
    /// The depth buffer. The renderer's own depth is reversed: nearer is greater.
    pub depth: &'a wgpu::TextureView,
}

impl Target<'_> {
    /// The picture's width over its height.
    pub fn aspect(&self) -> f32 {
        let [width, height] = self.size();
        width as f32 / height as f32
    }

    /// The picture's width and height in pixels.
    pub(crate) fn size(&self) -> [u32; 2] {
        texture::size_of_view(self.color)
    }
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

    /// Makes a target of this width and height in pixels.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        Self::with_format(gpu, size, Self::FORMAT)
    }

    /// Makes a target whose format is [`Self::FORMAT`], its sRGB twin or, as a window's may be, `Bgra8Unorm`.
    pub fn with_format(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Self, Error> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            let [width, height] = size;
            let message = format!("a picture of {width} × {height} pixels is outside its range, 1 to {limit} a side");
            return Err(Error::Gpu(message));
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let color = texture::create(gpu, "target", size, format, usage);
        Ok(Self { gpu: gpu.clone(), color, depth: texture::create_depth_target(gpu, size) })
    }

    /// The views to draw into.
    pub fn target(&self) -> Target<'_> {
        Target { color: &self.color, depth: &self.depth }
    }

    /// Waits for what has been drawn, and returns it.
    pub fn read(&self) -> Result<RgbaImage, Error> {
        let texture = self.color.texture();
        // wgpu pads each row of a copy into a buffer.
        let row_bytes = (PIXEL_BYTES * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.copy_to_buffer(row_bytes);
        // A failure shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.gpu.finish()?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;

        let is_bgra = texture.format() == wgpu::TextureFormat::Bgra8Unorm;
        let channel_offsets = if is_bgra { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        Ok(RgbaImage::from_fn(texture.width(), texture.height(), |x, y| {
            let start = y as usize * row_bytes as usize + x as usize * PIXEL_BYTES as usize;
            Rgba(channel_offsets.map(|offset| bytes[start + offset]))
        }))
    }

    /// Submits a copy of the picture into a new buffer that can be mapped.
    fn copy_to_buffer(&self, row_bytes: u32) -> wgpu::Buffer {
        let texture = self.color.texture();
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = buffer::create(&self.gpu, "readback", usage, u64::from(row_bytes) * u64::from(texture.height()));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = self.gpu.encoder("readback");
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.gpu.submit(encoder);
        buffer
    }
}

//! Textures that a frame draws into on the way to its target.

use super::memory_account::{Category, Charge, MemoryAccount};
use crate::render::gpu::{Gpu, texture};

/// A texture that can be drawn into and read, and that is charged to the memory account while it lasts.
#[derive(Debug)]
pub(crate) struct RenderTexture {
    pub(crate) view: wgpu::TextureView,
    _charge: Charge,
}

impl RenderTexture {
    pub(crate) fn new(
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        Self {
            view: texture::create(gpu, label, size, format, usage),
            _charge: memory_account.charge(Category::Targets, Self::bytes(size, format)),
        }
    }

    /// The memory that one of this size and format takes.
    pub(crate) fn bytes([width, height]: [u32; 2], format: wgpu::TextureFormat) -> u64 {
        u64::from(width) * u64::from(height) * u64::from(texture::block_bytes(format))
    }
}

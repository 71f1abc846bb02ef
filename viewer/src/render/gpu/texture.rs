//! Plain 2D textures, and the ways in which a render pass draws into them.

use super::device::Gpu;

/// The format of the renderer's own depth. Depth is reversed: nearer is greater.
pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The format of the textures that hold linear light, which may be brighter than white.
pub(crate) const HALF_FLOAT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// What depth is cleared to, which is infinitely far away.
pub(crate) const CLEAR_DEPTH: wgpu::LoadOp<f32> = wgpu::LoadOp::Clear(0.0);

/// Makes a texture with a single level and layer, and returns the view of it.
pub(crate) fn create(
    gpu: &Gpu,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

/// Makes the depth of a target. Soft particles read it, so it can be bound as a texture too.
pub(crate) fn create_depth_target(gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    create(gpu, "target", size, DEPTH_FORMAT, usage)
}

/// The width and height of a view's texture.
pub(crate) fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

/// The bytes in one texel of a format or, if it is compressed, in one block. A format that does not say counts as 4.
pub(crate) fn block_bytes(format: wgpu::TextureFormat) -> u32 {
    format.block_copy_size(None).unwrap_or(4)
}

/// Whether a shader writes linear light to a target of this format.
pub(crate) fn is_linear(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    format.has_srgb_suffix() || matches!(format, Rg11b10Ufloat | Rgba16Float | Rgba32Float)
}

/// The depth state of a pipeline that may test depth, and may write it.
pub(crate) fn depth_state(tests: bool, writes: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(if tests { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::Always }),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState::default(),
    }
}

/// The depth state of a pipeline that overwrites depth, whatever was there.
pub(crate) fn overwriting_depth_state() -> wgpu::DepthStencilState {
    depth_state(false, true)
}

pub(crate) fn depth_attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<f32>,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let operations = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(operations), stencil_ops: None }
}

pub(crate) fn color_attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

//! One draw call, as C sees it.

use emberline_viewer::embed::{Batch, Blend, BlendComponent, DrawList, TextureBinding};

use crate::vertex::EmberlineViewerLayout;

/// The most textures that one batch has.
pub const EMBERLINE_VIEWER_TEXTURES_MAX: u32 = 8;

/// The blend that an effect names, for an engine with shaders of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EmberlineViewerBlend {
    /// It adds light.
    Add = 0,
    /// It covers in proportion to alpha.
    Alpha = 1,
    /// It covers wholly.
    Opaque = 2,
    /// It covers wholly where alpha is at least 224/255, and nowhere else.
    AlphaKey = 3,
    /// It tints what is behind.
    Multiply = 4,
    /// It darkens or brightens about mid-grey.
    Mod2x = 5,
    /// It darkens by a share.
    Subtract = 6,
    /// It darkens by an amount.
    Minus = 7,
    /// It bends what is behind.
    Distort = 8,
}

impl From<Blend> for EmberlineViewerBlend {
    fn from(blend: Blend) -> Self {
        match blend {
            Blend::Add => Self::Add,
            Blend::Alpha => Self::Alpha,
            Blend::Opaque => Self::Opaque,
            Blend::AlphaKey => Self::AlphaKey,
            Blend::Multiply => Self::Multiply,
            Blend::Mod2x => Self::Mod2x,
            Blend::Subtract => Self::Subtract,
            Blend::Minus => Self::Minus,
            Blend::Distort => Self::Distort,
        }
    }
}

/// How colour or alpha is blended. Each field has the value of an OpenGL constant.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EmberlineViewerBlending {
    /// What multiplies the fragment, such as `GL_SRC_ALPHA`.
    pub source: u32,
    /// What multiplies that which is in the target.
    pub destination: u32,
    /// `GL_FUNC_ADD` or `GL_FUNC_REVERSE_SUBTRACT`.
    pub operation: u32,
}

impl From<BlendComponent> for EmberlineViewerBlending {
    fn from(BlendComponent { source, destination, operation }: BlendComponent) -> Self {
        Self { source: source as u32, destination: destination as u32, operation: operation as u32 }
    }
}

/// A texture, and how a batch reads it.
#[repr(C)]
pub struct EmberlineViewerBinding {
    /// The id that the texture was added with.
    pub texture: u32,
    /// `GL_REPEAT`, `GL_CLAMP_TO_EDGE` or `GL_MIRRORED_REPEAT`, for U and for V.
    pub wrap: [u32; 2],
    /// Whether the nearest texel is read, and not a blend of four.
    pub is_nearest: bool,
    /// Whether the smaller levels are read. Two of them are then always blended.
    pub has_mipmaps: bool,
}

impl From<&TextureBinding> for EmberlineViewerBinding {
    fn from(TextureBinding { texture, sampler }: &TextureBinding) -> Self {
        let wrap = sampler.wrap.map(|wrap| wrap as u32);
        Self { texture: texture.0, wrap, is_nearest: sampler.is_nearest, has_mipmaps: sampler.has_mipmaps }
    }
}

/// One draw call of indexed triangles. No faces are to be culled, and those that run anticlockwise are the front.
#[repr(C)]
pub struct EmberlineViewerBatch {
    /// The id of the program that draws it.
    pub program: u32,
    /// Which of the frame's two lists of vertices its indices count in.
    pub layout: EmberlineViewerLayout,
    /// Where its indices start among the frame's.
    pub first_index: u32,
    /// The number of its indices.
    pub index_count: u32,
    /// What the program reads as `vec4 emberline_draw[]`.
    pub uniforms: *const f32,
    /// The number of those `vec4`s.
    pub uniform_vectors: u32,
    /// What the program reads as `emberline_texture0` and onwards.
    pub textures: *const EmberlineViewerBinding,
    /// The number of those textures.
    pub texture_count: u32,
    /// The blend that its effect names.
    pub blend: EmberlineViewerBlend,
    /// Whether blending is on. If not, the next two fields are zeros.
    pub is_blended: bool,
    /// How red, green and blue are blended.
    pub color: EmberlineViewerBlending,
    /// How alpha is blended.
    pub alpha: EmberlineViewerBlending,
    /// Whether a fragment must be at least as near as the depth buffer's.
    pub depth_test: bool,
    /// Whether it writes depth.
    pub depth_write: bool,
    /// The factor of the slope of depth by which its fragments count as nearer.
    pub slope_bias: f32,
    /// Whether depth is to be copied just before it, into what programs read as `emberline_depth`.
    pub copies_depth: bool,
    /// Whether the picture is to be copied just before it, into what programs read as `emberline_color`.
    pub copies_color: bool,
    /// The point in the world that it sorts by.
    pub anchor: [f64; 3],
    /// Batches are in ascending order of this, less the depth of their anchors.
    pub sort_bias: f32,
}

impl EmberlineViewerBatch {
    /// `bindings` are the list's textures in C's form.
    pub(crate) fn new(batch: &Batch, list: &DrawList<'_>, bindings: &[EmberlineViewerBinding]) -> Self {
        Self {
            program: batch.program.0,
            layout: batch.layout.into(),
            first_index: batch.indices.start,
            index_count: batch.indices.len() as u32,
            uniforms: list.draw_uniforms[batch.uniforms.start as usize..].as_ptr().cast(),
            uniform_vectors: batch.uniforms.len() as u32,
            textures: bindings[batch.textures.start as usize..].as_ptr(),
            texture_count: batch.textures.len() as u32,
            blend: batch.blend.into(),
            is_blended: batch.blend_state.is_some(),
            color: batch.blend_state.map(|state| state.color.into()).unwrap_or_default(),
            alpha: batch.blend_state.map(|state| state.alpha.into()).unwrap_or_default(),
            depth_test: batch.depth_test,
            depth_write: batch.depth_write,
            slope_bias: batch.slope_bias,
            copies_depth: batch.copies_depth,
            copies_color: batch.copies_color,
            anchor: batch.anchor.into(),
            sort_bias: batch.sort_bias,
        }
    }
}

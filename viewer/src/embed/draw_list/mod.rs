//! A frame that is ready to draw, with its shaders, for a host that has only to bind and draw.
//!
//! # How it works
//! The lane's sorted draws become [`Batch`]es, each of which is one indexed draw call. All that differs between effects
//! is decided here, and reaches the host as fixed-function state and as arrays of `vec4` that it need not understand.
//!
//! ```text
//! quads and triangles ─▶ lane ─┬─ with no graph ──▶ plain vertices ────┐
//!                              └─ with a graph ─┬─▶ detailed vertices ─┴─▶ indices ─▶ batches
//! mesh particles ─▶ placed on the CPU ──────────┘
//! ```
//!
//! Mesh particles are not instanced. That would save copying their vertices, but every host would then have meshes to
//! keep and a second way to draw.
//!
//! | module | job |
//! | --- | --- |
//! | `builder` | makes a frame's buffers and batches |
//! | `meshes` | makes triangles of mesh particles |
//! | `resources` | decides which textures and programs a host holds |
//! | `program` | puts the files in `shader/` together |
//! | `uniforms`, `layout`, `sampler` | the numbers, the vertices and the textures, as those shaders read them |

mod builder;
mod layout;
mod meshes;
mod program;
mod resources;
mod sampler;
mod uniforms;

use std::ops::Range;

use emberline_codec::PointLight;
use emberline_lane::{Blend, UploadVertex};
use glam::{DVec3, Mat4};

pub(super) use self::builder::DrawListBuilder;
pub use self::layout::{Attribute, DetailedVertex, Layout};
pub use self::program::{Glsl, Program};
pub use self::resources::{Change, ProgramId, TextureId};
pub use self::sampler::{Sampler, TextureBinding, Wrap};
pub use self::uniforms::{DRAW_VECTORS_MAX, FRAME_VECTORS};
use crate::scene::{HostDepth, PlacedModel};
use crate::shading::blend::BlendState;

/// What a host's colour target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// It holds gamma-encoded colour, and blends that. Effects are authored for this.
    #[default]
    Gamma,
    /// It blends linear light, as an sRGB or a float format does.
    Linear,
    /// It holds linear light that may pass white, as that of a material which glows then does.
    Hdr,
    /// It is a float target that holds gamma-encoded colour, to which a material that glows adds its linear light past
    /// white. It suits a layer of effects that the host decodes afterwards.
    GammaHdr,
}

/// How a host draws one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostView {
    /// The picture's width over its height.
    pub aspect: f32,
    /// The host's perspective projection times its view's rotation. It has no translation, since the eye is at the origin.
    pub view_projection: Mat4,
    /// How that projection makes depth.
    pub depth: HostDepth,
    /// What the colour target holds.
    pub output: Output,
    /// Whether the host gives shaders a copy of its depth. Without one, soft particles have hard edges.
    pub has_depth_copy: bool,
    /// Whether the host gives shaders a copy of its picture. Without one, distortion is left out.
    pub has_color_copy: bool,
    /// Whether neighbouring draws with equal state become one batch. A host that sorts batches among its own does without.
    pub merges: bool,
}

/// One draw call of indexed triangles. No faces are to be culled, and those that run anticlockwise are the front.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// The shaders that draw it.
    pub program: ProgramId,
    /// Which of the two lists of vertices its indices count in.
    pub layout: Layout,
    /// Its range of [`DrawList::indices`].
    pub indices: Range<u32>,
    /// Its range of [`DrawList::draw_uniforms`], which has [`Program::draw_vectors`] entries.
    pub uniforms: Range<u32>,
    /// Its range of [`DrawList::textures`], which has one entry for each of its program's slots.
    pub textures: Range<u32>,
    /// The blend that its effect names.
    pub blend: Blend,
    /// The state that carries that blend out, or `None` for no blending.
    pub blend_state: Option<BlendState>,
    /// Whether a fragment must be at least as near as the depth buffer's.
    pub depth_test: bool,
    /// Whether it writes depth.
    pub depth_write: bool,
    /// The factor of the slope of depth by which its fragments count as nearer.
    pub slope_bias: f32,
    /// Whether its shader reads the copy of the depth.
    pub reads_depth: bool,
    /// Whether depth is to be copied just before it. That is so of the first batch that reads it.
    pub copies_depth: bool,
    /// Whether the picture is to be copied just before it, for distortion. That is so of at most four batches.
    pub copies_color: bool,
    /// The point in the world that its first draw sorts by.
    pub anchor: DVec3,
    /// Batches are in ascending order of this, less the depth of their anchors.
    pub sort_bias: f32,
}

/// One frame. Terrain and water are left out, since a host has its own, and so is whatever waits for a texture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawList<'a> {
    /// The textures and programs to make or to free, before anything is drawn. Each change comes once.
    pub changes: &'a [Change],
    /// The vertices of [`Layout::Plain`], in the world's axes about the camera.
    pub plain_vertices: &'a [UploadVertex],
    /// The vertices of [`Layout::Detailed`], in the same space.
    pub detailed_vertices: &'a [DetailedVertex],
    /// The indices of all the batches' triangles.
    pub indices: &'a [u32],
    /// The draw calls, in drawing order.
    pub batches: &'a [Batch],
    /// What every program reads as `emberline_frame`.
    pub frame_uniforms: &'a [[f32; 4]; FRAME_VECTORS],
    /// What the batches' programs read as `emberline_draw`, end to end.
    pub draw_uniforms: &'a [[f32; 4]],
    /// The batches' textures, end to end.
    pub textures: &'a [TextureBinding],
    /// The lights of effects, in no order. The batches are lit by them already.
    pub lights: &'a [PointLight],
    /// The models that a game server has placed, which the host draws by itself. Mesh particles are not among them.
    pub models: &'a [PlacedModel],
}

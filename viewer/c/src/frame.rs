//! All that an engine is given for one frame.

use std::ffi::c_char;

use emberline_viewer::embed::PointLight;

use crate::batch::EmberlineViewerBatch;
use crate::change::EmberlineViewerChange;
use crate::sound::{EmberlineViewerCue, EmberlineViewerSound};
use crate::vertex::{EmberlineViewerDetailedVertex, EmberlineViewerPlainVertex};

/// The light of an effect, for the engine to light its own scene with.
#[repr(C)]
pub struct EmberlineViewerLight {
    /// The light's position in the world.
    pub position: [f64; 3],
    /// The light's gamma-encoded colour, from 0 to 1.
    pub color: [f32; 3],
    /// The linear light that it gives at 1 m. It falls with the square of the distance.
    pub strength: f32,
    /// The distance at which it has faded to nothing.
    pub range: f32,
    /// The game's id for the instance that it belongs to, or 0 for none.
    pub owner: u64,
}

impl From<&PointLight> for EmberlineViewerLight {
    fn from(&PointLight { position, color, strength, range, owner, .. }: &PointLight) -> Self {
        Self { position: position.into(), color: color.into(), strength, range, owner }
    }
}

/// Something that could not be drawn as it was asked for. Each comes once, however long its cause lasts.
#[repr(C)]
pub struct EmberlineViewerNotice {
    /// The notice's stable name, such as `asset-unusable`.
    pub name: *const c_char,
    /// The whole notice, for people to read.
    pub message: *const c_char,
}

/// One frame. All that it points to lasts until the viewer's next frame, until it forgets its resources, or until it is
/// closed. The pointer of an empty list must not be read.
#[repr(C)]
#[derive(Default)]
pub struct EmberlineViewerFrame {
    /// The textures and programs to make or to free, in order, before anything is drawn.
    pub changes: *const EmberlineViewerChange,
    /// The number of changes.
    pub change_count: u32,
    /// The vertices of the batches whose layout is plain.
    pub plain_vertices: *const EmberlineViewerPlainVertex,
    /// The number of plain vertices.
    pub plain_vertex_count: u32,
    /// The vertices of the batches whose layout is detailed.
    pub detailed_vertices: *const EmberlineViewerDetailedVertex,
    /// The number of detailed vertices.
    pub detailed_vertex_count: u32,
    /// The indices of all the batches' triangles.
    pub indices: *const u32,
    /// The number of indices.
    pub index_count: u32,
    /// The draw calls, in drawing order.
    pub batches: *const EmberlineViewerBatch,
    /// The number of batches.
    pub batch_count: u32,
    /// What every program reads as `vec4 emberline_frame[]`.
    pub uniforms: *const f32,
    /// The number of those `vec4`s.
    pub uniform_vectors: u32,
    /// The lights of effects, in no order. The batches are lit by them already.
    pub lights: *const EmberlineViewerLight,
    /// The number of lights.
    pub light_count: u32,
    /// The sounds that have come due.
    pub cues: *const EmberlineViewerCue,
    /// The number of cues.
    pub cue_count: u32,
    /// What the speakers are to do, in order. There is nothing unless the options say `has_speakers`.
    pub sounds: *const EmberlineViewerSound,
    /// The number of those commands.
    pub sound_count: u32,
    /// The degradations that have first occurred in this frame.
    pub notices: *const EmberlineViewerNotice,
    /// The number of notices.
    pub notice_count: u32,
    /// Why nothing new is showing, for people to read, or null while all is well.
    pub trouble: *const c_char,
    /// Whether the frame is whole: the stream has begun, and all that it needs has come or been refused.
    pub is_ready: bool,
}

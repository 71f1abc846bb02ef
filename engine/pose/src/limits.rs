//! What one model may hold.

use crate::Error;

/// A model's file, and the GLB that it packs into. Also the bytes of all its images.
pub const FILE_BYTES_MAX: usize = 64 << 20;
/// The JSON of a GLB.
pub const JSON_BYTES_MAX: usize = 8 << 20;
/// The name of a node or a clip.
pub const NAME_BYTES_MAX: usize = 256;
/// Nodes in the default scene.
pub const NODES_MAX: usize = 1024;
/// Skins that those nodes use.
pub const SKINS_MAX: usize = 64;
/// Joints of one skin.
pub const JOINTS_MAX: usize = 256;
/// Parts of all meshes.
pub const PARTS_MAX: usize = 1024;
/// Vertices of all parts.
pub const VERTICES_MAX: usize = 1 << 20;
/// Triangles of all parts.
pub const TRIANGLES_MAX: usize = 2 << 20;
/// Morph targets of one part.
pub const MORPH_TARGETS_MAX: usize = 16;
/// Vertices times morph targets, over all parts.
pub const MORPH_OFFSETS_MAX: usize = 2 << 20;
/// Parts, counted once for each node that draws them.
pub const DRAWN_PARTS_MAX: usize = 4096;
/// Vertices, counted once for each node that draws them.
pub const DRAWN_VERTICES_MAX: usize = 4 << 20;
/// Triangles, counted once for each node that draws them.
pub const DRAWN_TRIANGLES_MAX: usize = 4 << 20;
/// Joints that move vertices, counted once for each node that draws them.
pub const DRAWN_JOINTS_MAX: usize = 16_384;
/// Images that materials use.
pub const IMAGES_MAX: usize = 64;
/// Clips.
pub const CLIPS_MAX: usize = 256;
/// Channels of all clips. A channel moves one property of one node.
pub const CHANNELS_MAX: usize = 65_536;
/// Times and values in the keys of all clips.
pub const KEY_NUMBERS_MAX: usize = 8 << 20;
/// How far from the model's origin a node or a vertex may go.
pub const REACH_METRES_MAX: f64 = 1e9;

/// Refuses a `count` of `what` above `limit`.
pub(crate) fn within(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit { Err(Error::Limit { what, count, limit }) } else { Ok(()) }
}

/// A running total under a limit.
pub(crate) struct Quota {
    what: &'static str,
    used: usize,
    limit: usize,
}

impl Quota {
    pub(crate) fn new(what: &'static str, limit: usize) -> Self {
        Self { what, used: 0, limit }
    }

    pub(crate) fn charge(&mut self, count: usize) -> Result<(), Error> {
        self.used = self.used.saturating_add(count);
        within(self.what, self.used, self.limit)
    }
}

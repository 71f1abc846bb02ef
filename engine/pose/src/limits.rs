//! What one model may hold.

use crate::error::Error;

/// The most bytes of a model's file, of the GLB that it packs into, and of all its images together.
pub const FILE_BYTES_MAX: usize = 64 << 20;
/// The most bytes of JSON in a GLB.
pub const JSON_BYTES_MAX: usize = 8 << 20;
/// The most bytes in the name of a node or a clip.
pub const NAME_BYTES_MAX: usize = 256;
/// The most nodes in a model's default scene.
pub const NODES_MAX: usize = 1024;
/// The most skins that the nodes of the default scene may use.
pub const SKINS_MAX: usize = 64;
/// The most joints in one skin.
pub const JOINTS_MAX: usize = 256;
/// The most parts in all of a model's meshes.
pub const PARTS_MAX: usize = 1024;
/// The most vertices in all of a model's parts.
pub const VERTICES_MAX: usize = 1 << 20;
/// The most triangles in all of a model's parts.
pub const TRIANGLES_MAX: usize = 2 << 20;
/// The most morph targets of one part.
pub const MORPH_TARGETS_MAX: usize = 16;
/// The most morph offsets in a model. Each part has its vertices times its morph targets.
pub const MORPH_OFFSETS_MAX: usize = 2 << 20;
/// The most parts that a model draws, counting a part once for each node that draws it.
pub const DRAWN_PARTS_MAX: usize = 4096;
/// The most vertices that a model draws, counting a vertex once for each node that draws it.
pub const DRAWN_VERTICES_MAX: usize = 4 << 20;
/// The most triangles that a model draws, counting a triangle once for each node that draws it.
pub const DRAWN_TRIANGLES_MAX: usize = 4 << 20;
/// The most joints that move a model's vertices, counting a joint once for each node that draws its vertices.
pub const DRAWN_JOINTS_MAX: usize = 16_384;
/// The most images that a model's materials may use.
pub const IMAGES_MAX: usize = 64;
/// The most clips in a model.
pub const CLIPS_MAX: usize = 256;
/// The most channels in all of a model's clips. A channel moves one property of one node.
pub const CHANNELS_MAX: usize = 65_536;
/// The most numbers, both times and values, in the keys of all of a model's clips.
pub const KEY_NUMBERS_MAX: usize = 8 << 20;
/// The furthest that a node or a vertex may go from the model's origin.
pub const REACH_METRES_MAX: f64 = 1e9;

/// Refuses a `count` of `what` that is above `limit`.
pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit {
        return Err(Error::Limit { what, count, limit });
    }
    Ok(())
}

/// A running total that must stay within a limit.
pub(crate) struct Quota {
    what: &'static str,
    used: usize,
    limit: usize,
}

impl Quota {
    /// Makes an unused quota. `what` names the things that it counts, for the error.
    pub(crate) fn new(what: &'static str, limit: usize) -> Self {
        Self { what, used: 0, limit }
    }

    /// Adds to the total, and fails if that passes the limit. Call it before allocating what is counted.
    pub(crate) fn charge(&mut self, count: usize) -> Result<(), Error> {
        self.used = self.used.saturating_add(count);
        check_limit(self.what, self.used, self.limit)
    }
}

//! Which views may get a source or a cue, and the reasons why one does not.

use emberline_proto::v1::{self, sky_object::Flag, watchers::Watcher};
use glam::DVec3;

/// Why a source is not in a view's list. A later variant is nearer to being in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CullReason {
    /// The source has nothing to draw.
    Empty,
    /// The view has no camera.
    NoCamera,
    /// The view lacks the source's layer.
    Layer,
    /// The eye is beyond the source's range.
    Range,
    /// The source is a sky object that the view's fog hides, or is weather while the eye is indoors.
    Covered,
    /// The camera faces away from the source.
    Frustum,
    /// The view's link has no room for the source's blocks.
    Shed,
    /// The source's keyframe has yet to be sent.
    Waiting,
}

/// Which views may get a source or a cue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audience {
    /// The layer that a view must have, from 0 to 63. Every view has layer 0.
    pub layer: u32,
    /// The greatest distance from the anchor to the eye, in metres. It may be infinite.
    pub range: f32,
    /// Whether a view gets the source regardless of the frustum and the range.
    pub always_in_view: bool,
    /// The flags of the sky object that the source belongs to, if any. Its positions are then relative to the eye.
    pub sky: Option<u32>,
    /// The source's rank on a thin link, where a view keeps those with the highest.
    pub priority: i32,
}

impl Audience {
    /// The audience of any view that faces the source, from any distance.
    pub const PUBLIC: Self = Self { layer: 0, range: f32::INFINITY, always_in_view: false, sky: None, priority: 0 };

    /// Whether the source belongs to a sky object that has this flag.
    pub fn has(&self, flag: Flag) -> bool {
        self.sky.is_some_and(|flags| flags & flag as u32 != 0)
    }

    /// Whether something at `position` is within a watcher's layers and range.
    pub fn includes(&self, watcher: &Watcher, position: DVec3) -> bool {
        self.judge(watcher, position).is_ok()
    }

    /// Checks that something at `position` is within a watcher's layers and range, or says which it is outside.
    pub fn judge(&self, watcher: &Watcher, position: DVec3) -> Result<(), CullReason> {
        // Every watcher has layer 0.
        let layers = watcher.layers | 1;
        if layers >> self.layer & 1 == 0 {
            return Err(CullReason::Layer);
        }
        let is_near = |eye: v1::Position| position.distance(eye.into()) <= f64::from(self.range) * watcher.range_scale;
        if self.always_in_view || watcher.eye.is_none_or(is_near) { Ok(()) } else { Err(CullReason::Range) }
    }
}

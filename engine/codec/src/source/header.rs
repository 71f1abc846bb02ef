//! What never changes about a source, and how a keyframe's message states it.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::v1::keyframe::Space;
use emberline_proto::{limits, v1};
use glam::DVec3;

use super::audience::Audience;
use crate::error::{DecodeError, require};
use crate::look::Look;

/// The furthest that an origin may be from the world's on any axis. An emitter may sit some way from an instance that
/// is at the world's edge.
const ORIGIN_METRES_MAX: f64 = 2.0 * limits::WORLD_METRES_MAX;

/// Identifies a source within a stage's epoch. Draws at equal depth go in order of id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u64);

/// Says which play of a viewer's own a source stands for too, so that the viewer draws only one of the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpawnKey {
    /// The key that the game server gave the spawn, or 0 for none.
    pub key: u64,
    /// The number of the source's root emitter in its effect's file. It is 0 without a key, and for a play.
    pub part: u32,
}

/// What never changes about a source.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// The source's id.
    pub id: SourceId,
    /// How the source's particles or rows are coded and drawn.
    pub look: Arc<Look>,
    /// The fixed point in the world that the source's positions are quantised about.
    pub origin: DVec3,
    /// Whether positions are relative to the origin, to the anchor, or to the anchor and the rotation.
    pub space: Space,
    /// The factor that multiplies positions and tails.
    pub scale: f32,
    /// The factor that multiplies half-extents.
    pub size_scale: f32,
    /// The game's id for the source's instance, or 0 for none.
    pub owner: u64,
    /// Which views may get the source.
    pub audience: Audience,
    /// The key of the spawn that the source comes from.
    pub spawn_key: SpawnKey,
}

impl Header {
    /// A keyframe that states this header, and has neither a state nor a first block yet.
    pub(super) fn to_empty_keyframe(&self) -> v1::Keyframe {
        v1::Keyframe {
            id: self.id.0,
            look: self.look.id().0,
            origin: Some(self.origin.into()),
            space: self.space.into(),
            scale: self.scale,
            size_scale: self.size_scale,
            owner: self.owner,
            state: Bytes::new(),
            first_block: Bytes::new(),
            layer: self.audience.layer,
            range: self.audience.range,
            always_in_view: self.audience.always_in_view,
            sky: self.audience.sky,
            priority: self.audience.priority,
            play: None,
            pose_step: Vec::new(),
            key: self.spawn_key.key,
            part: self.spawn_key.part,
        }
    }

    /// Checks the header that `keyframe` states. `look` is the one that it names.
    pub(super) fn from_keyframe(keyframe: &v1::Keyframe, look: Arc<Look>) -> Result<Self, DecodeError> {
        let &v1::Keyframe { layer, range, always_in_view, sky, priority, scale, size_scale, owner, .. } = keyframe;
        require(layer < limits::LAYERS && range >= 0.0, "a layer or a range out of its limits")?;
        let audience = Audience { layer, range, always_in_view, sky, priority };

        let origin = DVec3::from(keyframe.origin.unwrap_or_default());
        require(origin.abs().cmple(DVec3::splat(ORIGIN_METRES_MAX)).all(), "an origin outside the world")?;

        let is_positive = |factor: f32| factor.is_normal() && factor > 0.0;
        require(is_positive(scale) && is_positive(size_scale), "a scale that is not positive")?;
        Ok(Self {
            id: SourceId(keyframe.id),
            look,
            origin,
            space: keyframe.space(),
            scale,
            size_scale,
            owner,
            audience,
            spawn_key: SpawnKey { key: keyframe.key, part: keyframe.part },
        })
    }
}

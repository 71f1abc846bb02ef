//! Play blocks: the changes to one play in one tick. A block is the pose, and then the play's controls.

use std::sync::{Arc, LazyLock};

use emberline_proto::v1::{self, keyframe::Space};
use emberline_proto::{AssetHash, Tick};
use glam::DVec3;

use super::audience::Audience;
use super::header::{Header, SourceId, SpawnKey};
use super::play::{Play, PlayControls};
use super::pose::Pose;
use super::state::Source;
use crate::bits::{BitReader, BitWriter};
use crate::error::DecodeError;
use crate::look::Look;

/// A play's variant has the looks. This one is never sent and never drawn.
static PLAY_LOOK: LazyLock<Arc<Look>> = LazyLock::new(|| {
    let material = v1::Material { texture: AssetHash::of_texture(&[]).to_bytes(), ..v1::Material::default() };
    let message = v1::Look { family: "cached".into(), material: Some(material), ..v1::Look::default() };
    Arc::new(Look::new(message).expect("an empty look is valid"))
});

impl Header {
    /// The header of a play that all may see, and that has no owner and no key.
    pub fn of_play(id: SourceId, scale: f32) -> Self {
        Self {
            id,
            look: Source::play_look(),
            origin: DVec3::ZERO,
            space: Space::Unspecified,
            scale,
            size_scale: scale,
            owner: 0,
            audience: Audience::PUBLIC,
            spawn_key: SpawnKey::default(),
        }
    }
}

impl Source {
    /// The look that the header of every play has.
    pub(crate) fn play_look() -> Arc<Look> {
        PLAY_LOOK.clone()
    }

    /// A play that is at rest at `pose`, as it is after `tick`.
    pub fn new_play(header: Header, play: Play, pose: Pose, tick: Tick) -> Self {
        Self { pose, pose_before: pose, play: Some(Box::new(play)), is_new: false, ..Self::new(header, tick) }
    }

    /// Applies this tick's change to a play. Returns whether anything differed, and so a block was written.
    pub fn write_play(&mut self, bits: &mut BitWriter, pose: Pose, teleport: bool, controls: PlayControls) -> bool {
        let Some(play) = &mut self.play else { return false };
        let controls_before = std::mem::replace(&mut play.controls, controls);
        if pose == self.pose && controls == controls_before {
            return false;
        }
        self.write_pose(pose, teleport, bits);
        controls.write(&controls_before, bits);
        bits.align();
        true
    }

    /// Applies what [`Source::write_play`] wrote.
    pub(super) fn read_play_block(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        self.read_pose(bits)?;
        if let Some(play) = &mut self.play {
            play.controls = PlayControls::read(&play.controls, bits)?;
        }
        Ok(())
    }
}

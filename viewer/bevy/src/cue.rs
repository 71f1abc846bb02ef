//! Tells the game of the sounds that effects make.

use bevy::prelude::*;

use crate::pose::translation_of;
use crate::viewer::EmberlineViewer;

/// A sound that has come due, for the game's own mixer to play.
#[derive(Clone, Debug, Message, PartialEq)]
#[non_exhaustive]
pub struct SoundCue {
    /// The camera whose viewer heard it.
    pub camera: Entity,
    /// The sound's name, as its effect gives it.
    pub sound: String,
    /// The sound's position in the world.
    pub position: Vec3,
    /// The factor of the sound's amplitude.
    pub volume: f32,
    /// How much the sound matters when there are too many to play.
    pub priority: f32,
    /// The distance in metres at which it has faded to nothing. It may be infinite.
    pub range: f32,
    /// The game server's id for the instance that makes it.
    pub owner: u64,
}

pub(crate) fn write_cues(mut viewers: Query<(Entity, &mut EmberlineViewer)>, mut cues: MessageWriter<SoundCue>) {
    for (camera, mut viewer) in &mut viewers {
        cues.write_batch(viewer.cues.drain(..).map(|cue| SoundCue {
            camera,
            sound: cue.sound,
            position: translation_of(cue.position.unwrap_or_default().into()),
            volume: cue.volume,
            priority: cue.priority,
            range: cue.range,
            owner: cue.owner,
        }));
    }
}

//! Plays effects without waiting for the daemon.

use std::borrow::Cow;

use bevy::prelude::*;
use emberline_viewer::embed::LocalPlay;

use crate::pose::pose_of;
use crate::viewer::EmberlineViewer;

/// Plays a preloaded effect at this entity, from the frame in which the component is inserted.
///
/// The effect moves with the entity, and plays to its end even if the entity goes first. If the game server spawns it
/// with the same key, the two are one play. If it cannot be played, a warning says why, and the server's spawn shows as
/// usual.
#[derive(Clone, Component, Debug, PartialEq, Reflect)]
#[component(immutable)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct LocalEffect {
    /// The name of an effect that the game server has preloaded.
    pub effect: Cow<'static, str>,
    /// The key that the game server will repeat in its spawn. It must not be 0, nor that of any other recent spawn.
    pub key: u64,
    /// The effect's scale, which must be one that it was preloaded at. The entity's own scale does not count.
    pub scale: f32,
    /// The tint and the opacity that the game server will give its spawn.
    pub tint: Color,
}

impl LocalEffect {
    /// A play that is not tinted, at a scale of 1.
    pub fn new(effect: impl Into<Cow<'static, str>>, key: u64) -> Self {
        Self { effect: effect.into(), key, scale: 1.0, tint: Color::WHITE }
    }

    fn play_at(&self, transform: &GlobalTransform) -> LocalPlay<'_> {
        let (position, rotation) = pose_of(transform);
        LocalPlay {
            rotation: rotation.as_dquat(),
            scale: self.scale,
            tint: self.tint.to_srgba().to_f32_array().into(),
            ..LocalPlay::new(&self.effect, self.key, position)
        }
    }
}

/// Starts the plays that are new, and carries along those whose entities have moved.
pub(crate) fn play_local_effects(
    effects: Query<(Ref<LocalEffect>, &GlobalTransform), Or<(Changed<LocalEffect>, Changed<GlobalTransform>)>>,
    mut viewers: Query<&mut EmberlineViewer>,
) {
    for (effect, transform) in &effects {
        let play = effect.play_at(transform);
        for mut viewer in &mut viewers {
            if !effect.is_changed() {
                viewer.stage().move_play(play.key, play.position, play.rotation);
            } else if let Err(error) = viewer.stage().play(play) {
                warn!("cannot play {:?} locally: {error}", play.effect);
            }
        }
    }
}

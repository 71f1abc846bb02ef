//! Shows an Emberline stage's effects in a Bevy game.
//!
//! Add [`EmberlinePlugin`], and give a 3D camera an [`EmberlineViewer`]. `examples/stage.rs` is a whole game.
//!
//! | to | use |
//! | --- | --- |
//! | show a stage through a camera | [`EmberlineViewer`] |
//! | keep effects on a character | [`EffectOwner`] |
//! | play an effect without waiting for the daemon | [`LocalEffect`] |
//! | play the effects' sounds | [`SoundCue`] |
//! | find the lights that effects give | [`EffectLight`] |
//!
//! # How it works
//! The viewer's [`Vertices`](emberline_viewer::embed::Vertices) does the decoding and the sorting, and writes the
//! shaders. Once transforms are final, each camera asks it for a list of draws. The render world takes that list,
//! uploads it, and gives each draw a place among the camera's own transparent meshes.
//!
//! ```text
//! PostUpdate       owners' poses, local plays ─▶ the list of draws ─▶ cues, lights
//! ExtractSchedule  the two worlds swap lists
//! Render           textures, pipelines and buffers ─▶ a `Transparent3d` item for each draw
//! Core3d           the phase's meshes, and between them stretches of effects, blended in gamma space
//! ```
//!
//! All that a viewer holds is in components of its camera, in both worlds, and so goes when the camera does.

mod cue;
mod frame;
mod light;
mod local_effect;
mod owner;
mod pose;
mod render;
mod viewer;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;
pub use emberline_viewer::embed::Options;
pub use emberline_viewer::{DiskCache, Error, LinkOptions};

pub use self::cue::SoundCue;
pub use self::light::{EffectLight, EffectLights};
pub use self::local_effect::LocalEffect;
pub use self::owner::EffectOwner;
pub use self::viewer::EmberlineViewer;

/// What most games need.
pub mod prelude {
    pub use crate::{EffectLight, EffectOwner, EmberlinePlugin, EmberlineViewer, LocalEffect, SoundCue};
}

/// Draws the effects of each camera that has an [`EmberlineViewer`]. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct EmberlinePlugin;

/// The systems in `PostUpdate` that make a frame's effects. They run once transforms have been propagated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SystemSet)]
pub struct EmberlineSystems;

impl Plugin for EmberlinePlugin {
    fn build(&self, app: &mut App) {
        // Lights are placed before Bevy culls them, so that each shines in the same frame as its effect.
        let order = EmberlineSystems
            .after(TransformSystems::Propagate)
            .after(CameraUpdateSystems)
            .before(SimulationLightSystems::UpdateBounds)
            .before(VisibilitySystems::VisibilityPropagate);
        let systems = (
            owner::pose_owners,
            local_effect::play_local_effects,
            viewer::advance_viewers,
            cue::write_cues,
            light::place_lights,
        );
        app.add_message::<SoundCue>()
            .register_type::<EffectOwner>()
            .register_type::<LocalEffect>()
            .add_observer(light::despawn_lights)
            .configure_sets(PostUpdate, order)
            .add_systems(PostUpdate, systems.chain().in_set(EmberlineSystems))
            .add_plugins(render::EffectsRenderPlugin);
    }
}

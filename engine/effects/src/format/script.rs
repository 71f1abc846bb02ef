//! Scripts: lists of timed hooks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serialize::is_default;
use super::{Angle, Animate, Direction, Growth, Replace, Scroll};

/// A call with a shorter pause than this has none.
pub const PAUSE_MIN: f32 = 0.0002;

/// One entry of a script: a time, and at most one hook. One without a hook only lengthens the script.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// Seconds from the script's start.
    pub at: f64,
    /// In a clip's hooks, the frame that fires it.
    pub frame: Option<u32>,
    /// In a clip's hooks, which way the clip must be playing.
    pub direction: Direction,
    /// Starts an effect on the owner, in place of any in its slot.
    pub create: Option<Create>,
    /// The same, but only if the slot is free.
    pub blocking_create: Option<Create>,
    /// Ends the births of the effect in this slot.
    pub stop: Option<u32>,
    /// Removes the effect in this slot at once.
    pub destroy: Option<u32>,
    /// Queues another script.
    pub call: Option<Call>,
    /// Queues a default script.
    pub default_script: Option<DefaultScript>,
    /// Tells viewers to play a sound at the owner.
    pub sound: Option<Sound>,
    /// Hides the owner and all on it, or shows them again.
    pub hide: Option<bool>,
    /// Ramps the transparency of the owner and all on it, or of one part of its model. 1 is invisible.
    pub transparency: Option<PartRamp>,
    /// Ramps the light that its model gives off, as a share of its colour.
    pub glow: Option<PartRamp>,
    /// Ramps the share of the scene's light that its model takes.
    pub diffuse: Option<PartRamp>,
    /// Ramps its model's size.
    pub scale: Option<Growth>,
    /// Sets its model's textures moving.
    pub scroll: Option<Scroll>,
    /// Sets the owner turning about this axis of its own, by the vector's length each second.
    pub spin: Option<[Angle; 3]>,
    /// Turns its model's lights on or off.
    pub light: Option<bool>,
    /// Swaps the mesh of one part of its model.
    pub replace: Option<Replace>,
    /// Plays one of its model's clips.
    pub animate: Option<Animate>,
}

impl Entry {
    pub(crate) fn hooks(&self) -> usize {
        let Self { create, blocking_create, stop, destroy, call, default_script, sound, hide, transparency, .. } = self;
        let Self { glow, diffuse, scale, scroll, spin, light, replace, animate, .. } = self;
        let starts = [create.is_some(), blocking_create.is_some(), call.is_some(), default_script.is_some()];
        let others = [stop.is_some(), destroy.is_some(), sound.is_some(), hide.is_some(), spin.is_some()];
        let ramps = [transparency.is_some(), glow.is_some(), diffuse.is_some(), scale.is_some()];
        let of_models = [scroll.is_some(), light.is_some(), replace.is_some(), animate.is_some()];
        starts.into_iter().chain(others).chain(ramps).chain(of_models).filter(|&given| given).count()
    }
}

/// Which effect to start, and where.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Create {
    /// A name in the library.
    pub effect: String,
    /// The owner's part that it follows. The default is the owner's root.
    pub part: String,
    /// In that part's frame.
    pub offset: [f32; 3],
    /// Multiplies the owner's scale. The default is 1.
    pub scale: Option<f32>,
    /// A number that later hooks address it by. Slot 0 holds any number of effects, and addresses none.
    pub slot: u32,
}

/// Which script to queue, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// One of this file's, or `effect:script`.
    pub script: String,
    /// It is queued after a random delay of up to this many seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pause: f32,
}

/// Whose default script to queue.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DefaultScript {
    /// Each instance attached to this part plays its own. The default is the owner itself.
    pub part: String,
}

/// A sound, by its name or by a kind in the owner's `sounds`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sound {
    /// What viewers are told to play.
    pub name: String,
    /// In place of a name.
    pub kind: String,
    /// The chance that it plays. The default is 1.
    pub probability: f32,
    /// For the viewer's mixer.
    pub priority: f32,
    /// The default is 1.
    pub volume: f32,
}

impl Default for Sound {
    fn default() -> Self {
        Self { name: String::new(), kind: String::new(), probability: 1.0, priority: 0.0, volume: 1.0 }
    }
}

/// A straight ramp between two values from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PartRamp {
    /// A node of the model, with those below it. The default is all of it.
    pub part: String,
    /// Its first value.
    pub start: f32,
    /// The value that it stays at.
    pub end: f32,
    /// The seconds between them.
    pub duration: f32,
}

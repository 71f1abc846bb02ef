//! Scripts: lists of timed hooks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{Angle, Animate, Direction, Growth, Replace, Scroll};

/// The shortest pause of a call, in seconds. A call with a shorter one is queued at once.
pub const PAUSE_MIN: f32 = 0.0002;

/// An entry of a script has a time, and at most one hook. An entry without a hook only lengthens the script.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// The hook fires this many seconds after the script's start.
    pub at: f64,
    /// In a clip's hooks, this frame fires the hook.
    pub frame: Option<u32>,
    /// In a clip's hooks, this says which way the clip must be playing.
    pub direction: Direction,
    /// This hook starts an effect on the owner, in place of any in its slot.
    pub create: Option<Create>,
    /// This hook starts an effect on the owner, but only if its slot is free.
    pub blocking_create: Option<Create>,
    /// This hook ends the births of the effect in the given slot.
    pub stop: Option<u32>,
    /// This hook removes the effect in the given slot at once.
    pub destroy: Option<u32>,
    /// This hook queues another script.
    pub call: Option<Call>,
    /// This hook queues a default script.
    pub default_script: Option<DefaultScript>,
    /// This hook tells viewers to play a sound at the owner.
    pub sound: Option<Sound>,
    /// This hook hides the owner and all that is on it, or shows them again.
    pub hide: Option<bool>,
    /// This hook ramps the transparency of the owner and all that is on it, or of one part of its model. At 1 they are
    /// invisible.
    pub transparency: Option<PartRamp>,
    /// This hook ramps the light that the owner's model gives off, as a share of its colour.
    pub glow: Option<PartRamp>,
    /// This hook ramps the share of the scene's light that the owner's model takes.
    pub diffuse: Option<PartRamp>,
    /// This hook ramps the size of the owner's model.
    pub scale: Option<Growth>,
    /// This hook sets the textures of the owner's model moving.
    pub scroll: Option<Scroll>,
    /// This hook sets the owner rotating about this axis of its own, by the vector's length each second.
    pub spin: Option<[Angle; 3]>,
    /// This hook switches the lights of the owner's model on or off.
    pub light: Option<bool>,
    /// This hook swaps the mesh of one part of the owner's model.
    pub replace: Option<Replace>,
    /// This hook plays one of the clips of the owner's model.
    pub animate: Option<Animate>,
}

impl Entry {
    /// Returns how many hooks the entry sets. A valid entry sets at most one.
    pub(crate) fn hook_count(&self) -> usize {
        let is_set = [
            self.create.is_some(),
            self.blocking_create.is_some(),
            self.stop.is_some(),
            self.destroy.is_some(),
            self.call.is_some(),
            self.default_script.is_some(),
            self.sound.is_some(),
            self.hide.is_some(),
            self.transparency.is_some(),
            self.glow.is_some(),
            self.diffuse.is_some(),
            self.scale.is_some(),
            self.scroll.is_some(),
            self.spin.is_some(),
            self.light.is_some(),
            self.replace.is_some(),
            self.animate.is_some(),
        ];
        is_set.into_iter().filter(|&is_set| is_set).count()
    }
}

/// This says which effect to start, and where.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Create {
    /// This is the effect's name in the library.
    pub effect: String,
    /// The effect follows this part of the owner. The default is the owner's root.
    pub part: String,
    /// This is the effect's offset, in that part's space.
    pub offset: [f32; 3],
    /// This multiplies the owner's scale for the effect. The default is 1.
    pub scale: Option<f32>,
    /// Later hooks address the effect by this number. Slot 0 holds any number of effects, and addresses none.
    pub slot: u32,
}

/// This says which script to queue, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// This is the name of one of this file's scripts, or `effect:script`.
    pub script: String,
    /// The script is queued after a random delay of up to this many seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pause: f32,
}

/// This says whose default script to queue.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DefaultScript {
    /// Each instance that is attached to this part plays its own default script. If it is left out, the owner itself
    /// does.
    pub part: String,
}

/// A sound is given by its name, or by a kind in the owner's `sounds`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sound {
    /// This is the path of an Ogg or WAV file from the effect's folder, or any other name that a viewer's host knows.
    pub name: String,
    /// The owner's sound for this kind plays. Give it in place of `name`.
    pub kind: String,
    /// This is the chance that the sound plays. The default is 1.
    pub probability: f32,
    /// This priority is passed on to the viewer's mixer.
    pub priority: f32,
    /// This is the sound's volume. The default is 1.
    pub volume: f32,
}

impl Default for Sound {
    fn default() -> Self {
        Self { name: String::new(), kind: String::new(), probability: 1.0, priority: 0.0, volume: 1.0 }
    }
}

/// This ramp goes straight between two values, each from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PartRamp {
    /// The ramp applies to this node of the model, and to those below it. The default is the whole model.
    pub part: String,
    /// The ramp starts at this value.
    pub start: f32,
    /// The ramp ends, and stays, at this value.
    pub end: f32,
    /// The ramp takes this many seconds.
    pub duration: f32,
}

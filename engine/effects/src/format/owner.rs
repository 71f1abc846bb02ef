//! What an effect says of its instances as owners.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Angle;

/// This table makes each instance an owner that lasts until it is stopped or killed. A game's `owner` event can change
/// it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Owner {
    /// These are the least and the greatest corner of the owner's box at rest. The default is the size of a person.
    pub bounds: [[f32; 3]; 2],
    /// The owner's transparent parts lie this far from its origin. Its effects are drawn after those.
    pub reach: f32,
    /// If true, the owner's footprints and foam are counted apart from those of ordinary owners.
    pub important: bool,
    /// These are the named places on the owner that effects can attach to.
    pub parts: BTreeMap<String, Part>,
    /// Each kind of event has a list of `[threshold, script]` pairs. The first whose threshold is at least the event's
    /// intensity plays.
    pub triggers: BTreeMap<String, Vec<(f32, String)>>,
    /// This gives the sound for each kind that a `sound` hook may ask for.
    pub sounds: BTreeMap<String, String>,
}

impl Default for Owner {
    fn default() -> Self {
        Self {
            bounds: [[-0.4, 0.0, -0.4], [0.4, 1.8, 0.4]],
            reach: 0.0,
            important: false,
            parts: BTreeMap::new(),
            triggers: BTreeMap::new(),
            sounds: BTreeMap::new(),
        }
    }
}

/// A part is a named position and rotation within an owner's space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Part {
    /// This is the part's offset from the owner.
    pub position: [f32; 3],
    /// The part is rotated by these angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
}

/// This says what an attached effect does when its owner goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Orphaned {
    /// The effect stays at its last pose until its particles and edges expire, as a spent projectile's trail does. This
    /// is the default.
    #[default]
    Drain,
    /// The effect goes at once, as a removed torch's flame does.
    Free,
}

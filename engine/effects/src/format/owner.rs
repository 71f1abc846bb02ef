//! What an effect says of its instances as owners.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Angle;

/// Makes each instance an owner that lasts until it is stopped or killed. A game's `owner` event can change it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Owner {
    /// The least and the greatest corner of its box at rest. The default is a person's.
    pub bounds: [[f32; 3]; 2],
    /// How far its transparent parts lie from its origin. Its effects draw after those.
    pub reach: f32,
    /// Its footprints and foam have pools of their own.
    pub important: bool,
    /// Named frames that effects can attach to.
    pub parts: BTreeMap<String, Part>,
    /// For each kind of event, `[threshold, script]` pairs. The first whose threshold is at least the intensity plays.
    pub triggers: BTreeMap<String, Vec<(f32, String)>>,
    /// The sound for each kind that a `sound` hook may ask for.
    pub sounds: BTreeMap<String, String>,
}

impl Default for Owner {
    fn default() -> Self {
        let (parts, triggers, sounds) = Default::default();
        Self { bounds: [[-0.4, 0.0, -0.4], [0.4, 1.8, 0.4]], reach: 0.0, important: false, parts, triggers, sounds }
    }
}

/// A named frame within an owner's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Part {
    /// Its offset.
    pub position: [f32; 3],
    /// Angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
}

/// What an attached effect does when its owner goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Orphaned {
    /// It stays at its last pose until its particles and edges expire, as a spent projectile's trail.
    #[default]
    Drain,
    /// It goes at once, as a removed torch's flame.
    Free,
}

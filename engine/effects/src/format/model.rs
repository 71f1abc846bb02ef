//! The model that an effect's instances show.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Entry;
use super::serialize::is_default;

/// Gives each instance a model, whose nodes are its parts. It lasts until it is stopped or killed.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    /// A built-in model's name, or the path of a glTF file from the effect's folder. Without one, the hooks apply to
    /// the model that a game gives the instance.
    pub file: Option<String>,
    /// Multiplies the model's size, and not that of effects on it. The default is 1.
    pub scale: f32,
    /// The clip that loops from the start.
    pub clip: Option<String>,
    /// The frames in a second of a clip, for its hooks. The default is 30.
    pub frame_rate: f32,
    /// For each clip, the hooks that fire as its frames pass. Each has a `frame` in place of an `at`.
    pub hooks: BTreeMap<String, Vec<Entry>>,
}

impl Default for Model {
    fn default() -> Self {
        Self { file: None, scale: 1.0, clip: None, frame_rate: 30.0, hooks: BTreeMap::new() }
    }
}

impl Model {
    /// The range of a model's scale.
    pub const SCALE: std::ops::RangeInclusive<f32> = 0.0001..=10_000.0;
}

/// Which way a clip must be playing for a hook to fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Either. The default.
    #[default]
    Both,
    /// From its start to its end.
    Forward,
    /// From its end to its start.
    Backward,
}

/// Which clip to play, and how.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Animate {
    /// Its name. The default returns the model to rest.
    pub clip: String,
    /// Negative plays backwards. The default is 1.
    pub speed: f32,
    /// It holds its last pose instead of looping.
    pub once: bool,
    /// The clip's time to start from. The default is its start or, backwards, its end.
    pub from: Option<f32>,
    /// The seconds over which the previous pose blends into the clip.
    pub fade: f32,
}

impl Default for Animate {
    fn default() -> Self {
        Self { clip: String::new(), speed: 1.0, once: false, from: None, fade: 0.0 }
    }
}

impl Animate {
    /// The range of its speed.
    pub const SPEED: std::ops::RangeInclusive<f32> = -64.0..=64.0;
}

/// A straight ramp of a model's size from what it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    /// The multiple of its first size that it stays at.
    pub end: f32,
    /// The seconds that it takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: f32,
}

/// A steady movement of textures.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scroll {
    /// A node of the model, with those below it. The default is all of it.
    pub part: String,
    /// Widths a second.
    pub u: f32,
    /// Heights a second.
    pub v: f32,
}

/// Another model in place of one node's mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    /// A node of the model.
    pub part: String,
    /// A model's name in the library. The default brings the node's own mesh back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mesh: String,
}

//! The model that an effect's instances show.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Entry;

/// This table gives each instance a model, whose nodes are its parts. The instance lasts until it is stopped or killed.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    /// This is a built-in model's name, or the path of a glTF file from the effect's folder. Without one, the hooks
    /// apply to the model that a game gives the instance.
    pub file: Option<String>,
    /// This multiplies the model's size, and not that of effects on it. The default is 1.
    pub scale: f32,
    /// This clip loops from the start.
    pub clip: Option<String>,
    /// The hooks count this many frames in a second of a clip. The default is 30.
    pub frame_rate: f32,
    /// For each clip, these hooks fire as its frames pass. Each has a `frame` in place of an `at`.
    pub hooks: BTreeMap<String, Vec<Entry>>,
}

impl Default for Model {
    fn default() -> Self {
        Self { file: None, scale: 1.0, clip: None, frame_rate: 30.0, hooks: BTreeMap::new() }
    }
}

impl Model {
    /// The range that a model's scale must lie in.
    pub const SCALE: std::ops::RangeInclusive<f32> = 0.0001..=10_000.0;
}

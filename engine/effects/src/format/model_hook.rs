//! The settings of the hooks that act on a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;

/// This says which way a clip must be playing for a hook to fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The hook fires whichever way the clip plays. This is the default.
    #[default]
    Both,
    /// The hook fires only while the clip plays from its start to its end.
    Forward,
    /// The hook fires only while the clip plays from its end to its start.
    Backward,
}

/// This says which of a model's clips to play, and how.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Animate {
    /// This is the clip's name. If it is left out, the model returns to rest.
    pub clip: String,
    /// This multiplies the clip's speed, and a negative number plays it backwards. The default is 1.
    pub speed: f32,
    /// If true, the clip holds its last pose instead of looping.
    pub once: bool,
    /// The clip starts at this many seconds. The default is its start or, if it plays backwards, its end.
    pub from: Option<f32>,
    /// The previous pose blends into the clip over this many seconds.
    pub fade: f32,
}

impl Default for Animate {
    fn default() -> Self {
        Self { clip: String::new(), speed: 1.0, once: false, from: None, fade: 0.0 }
    }
}

impl Animate {
    /// The range that a clip's speed must lie in.
    pub const SPEED: std::ops::RangeInclusive<f32> = -64.0..=64.0;
}

/// A growth changes a model's size at a steady rate, from whatever it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    /// The model ends, and stays, at this multiple of its first size.
    pub end: f32,
    /// The change of size takes this many seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: f32,
}

/// A scroll moves a model's textures steadily.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scroll {
    /// The textures of this node of the model move, with those of the nodes below it. The default is the whole model.
    pub part: String,
    /// The textures move this many of their widths a second.
    pub u: f32,
    /// The textures move this many of their heights a second.
    pub v: f32,
}

/// This puts another model in place of one node's mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    /// The mesh of this node of the model is replaced.
    pub part: String,
    /// This is the name of a model in the library. If it is left out, the node's own mesh comes back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mesh: String,
}

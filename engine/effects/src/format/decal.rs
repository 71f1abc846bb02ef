//! What is projected onto ground and water.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Angle, Paint, Range};

/// A picture that drapes over the ground under the instance. The texture's top is towards the instance's −Z.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Decal {
    /// For people.
    pub name: String,
    /// What it is, which gives its box, its place in the order, and its defaults.
    #[serde(rename = "type")]
    pub kind: DecalKind,
    /// Its offset from the instance.
    pub position: [f32; 3],
    /// Half its size along X. The default is 0.64. A shadow takes its owner's bounds instead.
    pub radius: f32,
    /// Its size along Z over that along X. The default is 1.
    pub aspect: f32,
    /// Its turn about +Y.
    pub angle: Range<Angle>,
    /// The seconds that it lasts; 0 for until it is stopped.
    pub life: f32,
    /// How it looks.
    pub draw: Paint,
}

impl Default for Decal {
    fn default() -> Self {
        let (name, kind, position, angle, draw) = Default::default();
        Self { name, kind, position, radius: 0.64, aspect: 1.0, angle, life: 0.0, draw }
    }
}

/// What a decal is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecalKind {
    /// A scorch, a glow or a rune. The default is `glow`, added, with the fog of its blend.
    #[default]
    Ground,
    /// A marker around an owner. The default is `marker`, added, with no fog.
    Ring,
    /// A blob under an owner, as large as its bounds. The default is `shadow`, multiplied, with no fog.
    Shadow,
}

/// The prints that an owner leaves on soft ground.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Footprints {
    /// Half a print's width and length. The default is `[0.09, 0.17]`.
    pub size: [f32; 2],
    /// The metres of travel between footfalls; 0 for only those that the game sends. The default is 0.7.
    pub stride: f32,
    /// How far each foot falls from the owner's middle. The default is 0.13.
    pub spread: f32,
    /// The seconds that a print lasts. The default is 6.
    pub life: f32,
    /// The default is `footprint`, a left foot, alpha-blended, with no fog.
    pub draw: Paint,
}

impl Default for Footprints {
    fn default() -> Self {
        Self { size: [0.09, 0.17], stride: 0.7, spread: 0.13, life: 6.0, draw: Paint::default() }
    }
}

/// The rings and wakes that an owner makes in water.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Foam {
    /// The texture of a wake, whose top is ahead. The default is `wake`.
    pub wake_texture: String,
    /// The default is `ripple`, added, with no fog.
    pub draw: Paint,
}

impl Default for Foam {
    fn default() -> Self {
        Self { wake_texture: "wake".into(), draw: Paint::default() }
    }
}

impl Decal {
    /// Its texture's name.
    pub fn texture(&self) -> &str {
        self.draw.texture_or(match self.kind {
            DecalKind::Ground => "glow",
            DecalKind::Ring => "marker",
            DecalKind::Shadow => "shadow",
        })
    }
}

impl Footprints {
    /// Its texture's name.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("footprint")
    }
}

impl Foam {
    /// The name of a ring's texture.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("ripple")
    }
}

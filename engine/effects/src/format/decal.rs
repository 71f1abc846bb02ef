//! What is projected onto ground and water.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Angle, Paint, Range, Value};

/// A decal is a picture that drapes over the surfaces along the instance's −Y.
/// The texture's top is towards the instance's −Z.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Decal {
    /// This name is only for people who read the file.
    pub name: String,
    /// The decal's type gives its box, its place in the drawing order, and its defaults.
    #[serde(rename = "type")]
    pub kind: DecalKind,
    /// This is the decal's offset from the instance.
    pub position: [f32; 3],
    /// This is half the decal's size along X. The default is 0.64. A shadow takes its owner's bounds instead.
    pub radius: Value,
    /// This is the decal's size along Z over its size along X. The default is 1.
    pub aspect: f32,
    /// The decal is rotated about +Y by this angle.
    pub angle: Range<Angle>,
    /// If true, a `ground` decal lies on what is below it, however its instance is tilted. Rings and shadows always do.
    pub upright: bool,
    /// The decal lasts this many seconds. With 0, it lasts until it is stopped.
    pub life: f32,
    /// This says how the decal looks.
    pub draw: Paint,
}

impl Default for Decal {
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: DecalKind::default(),
            position: [0.0; 3],
            radius: 0.64.into(),
            aspect: 1.0,
            angle: Range::default(),
            upright: false,
            life: 0.0,
            draw: Paint::default(),
        }
    }
}

/// A decal's type says what it is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecalKind {
    /// The decal is a scorch, a glow or a rune. By default it is the texture `glow`, added, with the fog of its blend.
    #[default]
    Ground,
    /// The decal is a marker around an owner. By default it is the texture `marker`, added, with no fog.
    Ring,
    /// The decal is a blob under an owner, as large as the owner's bounds. By default it is the texture `shadow`,
    /// multiplied, with no fog.
    Shadow,
}

/// Footprints are the prints that an owner leaves on soft ground.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Footprints {
    /// These are half a print's width and half its length. The default is `[0.09, 0.17]`.
    pub size: [f32; 2],
    /// The owner travels this many metres between footfalls. With 0, it leaves only those that the game sends. The
    /// default is 0.7.
    pub stride: f32,
    /// Each foot falls this far from the owner's middle. The default is 0.13.
    pub spread: f32,
    /// A print lasts this many seconds. The default is 6.
    pub life: f32,
    /// This says how a print looks. The default is the texture `footprint`, a left foot, alpha-blended, with no fog.
    pub draw: Paint,
}

impl Default for Footprints {
    fn default() -> Self {
        Self { size: [0.09, 0.17], stride: 0.7, spread: 0.13, life: 6.0, draw: Paint::default() }
    }
}

/// Foam is the rings and wakes that an owner makes in water.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Foam {
    /// This is the texture of a wake, whose top is ahead. The default is `wake`.
    pub wake_texture: String,
    /// This says how the foam looks. The default is the texture `ripple`, added, with no fog.
    pub draw: Paint,
}

impl Default for Foam {
    fn default() -> Self {
        Self { wake_texture: "wake".into(), draw: Paint::default() }
    }
}

impl Decal {
    /// Returns the name of the decal's texture.
    pub fn texture(&self) -> &str {
        self.draw.texture_or(match self.kind {
            DecalKind::Ground => "glow",
            DecalKind::Ring => "marker",
            DecalKind::Shadow => "shadow",
        })
    }
}

impl Footprints {
    /// Returns the name of a print's texture.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("footprint")
    }
}

impl Foam {
    /// Returns the name of the texture of a ring of foam.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("ripple")
    }
}

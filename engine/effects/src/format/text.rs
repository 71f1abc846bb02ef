//! Names, damage numbers and other words in the world.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paint::Paint;
use super::values::{Color, Range};

/// A text faces the camera, and says what its instance's events give it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Text {
    /// This name is only for people who read the file.
    pub name: String,
    /// The text says this until an event gives another string.
    pub string: String,
    /// This is `sans`, `mono`, `emoji`, or the path of a TrueType or OpenType file from the effect's folder. The default
    /// is `sans`.
    pub font: String,
    /// A character that `font` lacks takes the first of these that has it, and then a built-in one.
    pub fallback_fonts: Vec<String>,
    /// This is the height of an em in metres. The default is 0.3.
    pub size: f32,
    /// Each stroke is this many ems thicker on either side than its font has it.
    pub weight: f32,
    /// The letters have an outline this many ems wide. The default is 0.06.
    pub outline: f32,
    /// This is the outline's colour. The default is black.
    pub outline_color: Color,
    /// This part of each line is at the text's position.
    pub align: Align,
    /// This is the text's offset from the instance.
    pub position: [f32; 3],
    /// The text moves at this velocity along the world's axes. Each of the three is a number or a random range.
    pub velocity: [Range; 3],
    /// This is the downward acceleration, in m/s².
    pub gravity: f32,
    /// The text lasts this many seconds. With 0, it lasts until it is stopped.
    pub life: f32,
    /// This says how the text looks. By default it is white and alpha-blended, with no fog.
    pub draw: Paint,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            name: String::new(),
            string: String::new(),
            font: "sans".into(),
            fallback_fonts: Vec::new(),
            size: 0.3,
            weight: 0.0,
            outline: 0.06,
            outline_color: Color([0.0; 3]),
            align: Align::default(),
            position: [0.0; 3],
            velocity: Default::default(),
            gravity: 0.0,
            life: 0.0,
            draw: Paint::default(),
        }
    }
}

impl Text {
    /// Returns the names of the text's fonts, in the order in which they are tried.
    pub fn fonts(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.font).chain(&self.fallback_fonts)
    }
}

/// This says which part of each line is at a text's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    /// Its left end is there.
    Left,
    /// Its middle is there.
    #[default]
    #[serde(alias = "center")]
    Centre,
    /// Its right end is there.
    Right,
}

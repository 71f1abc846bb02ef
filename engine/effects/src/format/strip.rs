//! Ribbons and beams.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Angle, Paint, Value};

/// A ribbon is a strip that a moving point leaves behind it. The texture's left is at the head, and its right is at the
/// end of life.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ribbon {
    /// This name is only for people who read the file.
    pub name: String,
    /// This is the offset of the ribbon's head from the instance.
    pub position: [f32; 3],
    /// The ribbon's Y axis is rotated by these angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
    /// The ribbon adds this many edges a second. The default is 60.
    pub rate: Value,
    /// An edge lasts this many seconds. The default is 0.5.
    pub life: f32,
    /// A new edge reaches this far along the ribbon's +Y. The default is 0.1.
    pub above: Value,
    /// A new edge reaches this far along the ribbon's −Y. The default is 0.1.
    pub below: Value,
    /// An edge rises by this times its age squared.
    pub gravity: f32,
    /// The ribbon shows only while this is positive. The default is 1.
    pub enabled: Value,
    /// The ribbon adds no more edges after this many seconds. With 0, it goes on until it is stopped.
    pub duration: f32,
    /// If true, edges spread across the line of sight instead of along Y.
    pub face_camera: bool,
    /// This says how the ribbon looks. The default is the texture `trail`, added.
    pub draw: Paint,
}

impl Default for Ribbon {
    fn default() -> Self {
        Self {
            name: String::new(),
            position: [0.0; 3],
            rotation: Default::default(),
            rate: 60.0.into(),
            life: 0.5,
            above: 0.1.into(),
            below: 0.1.into(),
            gravity: 0.0,
            enabled: 1.0.into(),
            duration: 0.0,
            face_camera: false,
            draw: Paint::default(),
        }
    }
}

/// A beam is a crawling line from the instance through its targets, one hop after another.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Beam {
    /// This name is only for people who read the file.
    pub name: String,
    /// This is the offset of the beam's origin from the instance.
    pub position: [f32; 3],
    /// The beam links these offsets from the instance when the game gives no targets.
    pub targets: Vec<[f32; 3]>,
    /// Each piece of a hop is about this many metres long. The default is 2.542.
    pub segment: f32,
    /// This is half the beam's width, in metres. The default is 0.4572.
    pub half_width: f32,
    /// The beam's points stray by this fraction of the hop's length. The default is 0.04.
    pub noise: f32,
    /// The texture scrolls once in this many seconds. It is still with 0, and scrolls backwards with a negative number.
    /// The default is 1.
    pub period: f32,
    /// Each hop shows for this many seconds. The default is 1.
    pub life: f32,
    /// Each hop starts this many seconds after the one before. The default is 0.3.
    pub stagger: f32,
    /// The beam has this many lines that stray independently, from 1 to 3. The default is 1.
    pub strands: u32,
    /// If true, the hops stay until the instance is stopped.
    pub persistent: bool,
    /// If true, the beam spreads across the line of sight instead of lying level.
    pub face_camera: bool,
    /// This says how the beam looks. The default is the texture `bolt`, added, with no fog.
    pub draw: Paint,
}

impl Default for Beam {
    fn default() -> Self {
        Self {
            name: String::new(),
            position: [0.0; 3],
            targets: Vec::new(),
            segment: 2.542,
            half_width: 0.4572,
            noise: 0.04,
            period: 1.0,
            life: 1.0,
            stagger: 0.3,
            strands: 1,
            persistent: false,
            face_camera: false,
            draw: Paint::default(),
        }
    }
}

impl Ribbon {
    /// Returns the name of the ribbon's texture.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("trail")
    }
}

impl Beam {
    /// The most targets that a beam links.
    pub const TARGETS_MAX: usize = 64;

    /// Returns the name of the beam's texture.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("bolt")
    }
}

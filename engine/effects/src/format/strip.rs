//! Ribbons and beams.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Angle, Paint, Value};

/// A strip that a moving point leaves behind it. The texture's left is at the head, and its right at the end of life.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ribbon {
    /// For people.
    pub name: String,
    /// Its head's offset from the instance.
    pub position: [f32; 3],
    /// Turns its Y axis: angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
    /// New edges a second. The default is 60.
    pub rate: Value,
    /// The seconds that an edge lasts. The default is 0.5.
    pub life: f32,
    /// How far a new edge reaches along its +Y. The default is 0.1.
    pub above: Value,
    /// How far along its −Y. The default is 0.1.
    pub below: Value,
    /// An edge rises by this times its age squared.
    pub gravity: f32,
    /// It shows only while this is positive. The default is 1.
    pub enabled: Value,
    /// Seconds after which it adds no more edges; 0 for never.
    pub duration: f32,
    /// Edges spread across the line of sight instead of along Y.
    pub face_camera: bool,
    /// The default is `trail`, added.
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

/// A crawling line from the instance through its targets, one hop after another.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Beam {
    /// For people.
    pub name: String,
    /// Its origin's offset from the instance.
    pub position: [f32; 3],
    /// Offsets from the instance that it links when the game gives no targets.
    pub targets: Vec<[f32; 3]>,
    /// About how long each piece of a hop is. The default is 2.542.
    pub segment: f32,
    /// The default is 0.4572.
    pub half_width: f32,
    /// How far its points stray, as a fraction of the hop's length. The default is 0.04.
    pub noise: f32,
    /// The seconds in which its texture scrolls once; 0 for still, and negative for backwards. The default is 1.
    pub period: f32,
    /// The seconds that each hop shows for. The default is 1.
    pub life: f32,
    /// The seconds from one hop's start to the next's. The default is 0.3.
    pub stagger: f32,
    /// Lines that stray independently: 1 to 3. The default is 1.
    pub strands: u32,
    /// Its hops stay until it is stopped.
    pub persistent: bool,
    /// It spreads across the line of sight instead of level.
    pub face_camera: bool,
    /// The default is `bolt`, added, with no fog.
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
    /// Its texture's name.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("trail")
    }
}

impl Beam {
    /// The most targets that a beam links.
    pub const TARGETS_MAX: usize = 64;

    /// Its texture's name.
    pub fn texture(&self) -> &str {
        self.draw.texture_or("bolt")
    }
}

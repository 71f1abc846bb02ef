//! How particles look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serialize::is_default;
use super::{Color, Curve, Ring, Strip, Tint};

/// How particles look. Curves are over the life fraction, 0 to 1.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// A built-in texture's name, or the path of a PNG file from the effect's folder. The default is `dot`.
    pub texture: String,
    /// In place of quads, copies of a model whose radius is the particle's size: a built-in model's name, or the path of a glTF file.
    pub mesh: Option<String>,
    /// The texture's columns and rows of cells. The default is a built-in texture's own, or one cell.
    pub grid: Option<[u32; 2]>,
    /// How particles combine with what is behind them.
    pub blend: Blend,
    /// What distance fades them towards. The default makes the blend fade to nothing.
    pub fog: Option<Fog>,
    /// The scene's light does not apply, so that fire stays bright at night.
    pub unlit: bool,
    /// The order of particles. The default is `depth` for the `alpha` blend, else `oldest_first`.
    pub order: Option<Order>,
    /// Whether nearer things hide them. The default is true.
    pub depth_test: Option<bool>,
    /// Whether they hide things drawn later. The default is true only for `opaque` and `alpha_key`.
    pub depth_write: Option<bool>,
    /// Sorts the emitter as if it were this many metres nearer.
    pub sort_bias: f32,
    /// Particles fade over this many metres in front of the ground and of models, so that they cut no hard line.
    pub soft: f32,
    /// The metres by which the `distort` blend shifts what is behind, at most. The default is 0.05.
    pub distortion: f32,
    /// The quad at each particle.
    pub head: Facing,
    /// A streak behind each particle. With no head and no tail, the emitter only carries its children.
    pub tail: Option<Tail>,
    /// Multiplies the birth size.
    pub size: Curve,
    /// The head's height over its width. The default is 1.
    pub aspect: f32,
    /// The instance's scale multiplies sizes too.
    pub scale_size: bool,
    /// Multiplies the texture.
    pub color: Curve<Color>,
    /// Multiplies the texture's alpha.
    pub alpha: Curve,
    /// The head's texture cells over its life.
    pub flipbook: Vec<Cells>,
    /// Size, colour and alpha that depend on the particle's speed.
    pub by_speed: Option<BySpeed>,
    /// Flicker.
    pub twinkle: Option<Twinkle>,
    /// Viewers may draw fewer of the particles beyond 45.72 m, down to a quarter.
    pub thin: bool,
    /// The texture repeats past its edges. Only for an animated emitter, as are the keys below.
    pub repeat: bool,
    /// The quad's top left, top right, bottom right and bottom left, in multiples of its size.
    pub corners: Option<[[f32; 2]; 4]>,
    /// A ring in place of the quad.
    pub ring: Option<Box<Ring>>,
    /// One strip in place of the quads.
    pub strip: Option<Strip>,
    /// Multiply the colour at a quad's 4 corners; a ring's outer, middle and inner circles; a strip's 2 edges; or the left,
    /// centre and right of a strip of `widths` at its ends, and then at its middle.
    pub shades: Vec<Tint>,
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            texture: "dot".into(),
            mesh: None,
            grid: None,
            blend: Blend::Alpha,
            fog: None,
            unlit: false,
            order: None,
            depth_test: None,
            depth_write: None,
            sort_bias: 0.0,
            soft: 0.0,
            distortion: 0.05,
            head: Facing::Camera,
            tail: None,
            size: Curve::constant(1.0),
            aspect: 1.0,
            scale_size: false,
            color: Curve::constant(Color::WHITE),
            alpha: Curve::constant(1.0),
            flipbook: Vec::new(),
            by_speed: None,
            twinkle: None,
            thin: false,
            repeat: false,
            corners: None,
            ring: None,
            strip: None,
            shades: Vec::new(),
        }
    }
}

impl Draw {
    /// Whether there is a head or a tail.
    pub fn is_visible(&self) -> bool {
        self.head != Facing::None || self.tail.is_some()
    }
}

/// How particles combine with what is behind them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// Covers it in proportion to alpha: smoke. The default.
    Alpha,
    /// Adds light: fire, sparks.
    Add,
    /// Covers it, whatever the alpha.
    Opaque,
    /// Covers it where alpha is at least 224/255: debris.
    AlphaKey,
    /// Tints it: stains, shadows.
    Multiply,
    /// Darkens it below mid-grey and brightens it above.
    Mod2x,
    /// Darkens it by the particle's brightness.
    Subtract,
    /// Takes light away.
    Minus,
    /// Shifts it by the texture's red and green, about mid-grey: heat haze, shock waves.
    Distort,
}

/// What distance fades particles towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fog {
    /// Nothing.
    Off,
    /// The scene's fog colour.
    Scene,
    /// Black.
    Black,
    /// White.
    White,
    /// Mid-grey.
    Grey,
    /// Mid-grey from 64 m to 68.6 m, even in clear air.
    Rain,
}

/// The order in which one emitter's particles are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Far to near.
    Depth,
    /// The newest on top.
    OldestFirst,
    /// The oldest on top.
    NewestFirst,
}

/// Which way a particle's quad faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    /// The camera. The default.
    Camera,
    /// The camera, but staying vertical.
    Upright,
    /// It lies in the root emitter's XZ plane.
    Plane,
    /// For an animated particle: it faces the camera, and keeps its rotation about Z.
    Roll,
    /// For an animated particle: it keeps its Y axis, and turns about that to the camera.
    Axis,
    /// Like `axis`, with its Y along the way that it moves.
    Travel,
    /// For an animated particle: it lies in its own axes.
    Fixed,
    /// There is no quad.
    None,
}

/// A streak from the particle (the texture's left) back along its velocity (the texture's right).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tail {
    /// Its length, in seconds of travel.
    pub time: f32,
    /// It is never longer than the particle's age, so it does not reach back past the birth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cap_by_age: bool,
    /// Its texture cells over its life.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flipbook: Vec<Cells>,
}

/// A run of texture cells, numbered row by row from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cells {
    /// The first and the last, which may be lower. Both show.
    pub cells: [u32; 2],
    /// The life fraction at which the next run takes over. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub until: f32,
    /// How many times it plays. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub repeat: f32,
}

fn one() -> f32 {
    1.0
}

fn is_one(number: &f32) -> bool {
    *number == one()
}

/// Multipliers that go from their first value to their second between two speeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BySpeed {
    /// The two speeds, in m/s.
    pub speeds: [f32; 2],
    /// Multiplies the size.
    pub size: Option<[f32; 2]>,
    /// Multiplies the colour.
    pub color: Option<[Color; 2]>,
    /// Multiplies alpha.
    pub alpha: Option<[f32; 2]>,
}

/// Flicker, from a random number `n` between 0 and 1 that changes as the particle ages.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Twinkle {
    /// Changes a second. They end after 255. The default is 10.
    pub speed: f32,
    /// Multiplies the size, from the first at `n` = 0 to the second at 1, unless they are equal.
    pub size: [f32; 2],
    /// The particle shows while `n` is at most this. The default is 1.
    pub show_fraction: f32,
}

impl Default for Twinkle {
    fn default() -> Self {
        Self { speed: 10.0, size: [1.0; 2], show_fraction: 1.0 }
    }
}

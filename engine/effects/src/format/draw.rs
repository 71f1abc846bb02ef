//! How particles look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{Angle, Axes, Beyond, Channel, Color, Curve, Material, Ring, Strip, Tint, Wrap};

/// This table says how particles look. Its curves run over the life fraction, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// This is a built-in texture's name, or the path of a texture file from the effect's folder. The default is `dot`.
    pub texture: String,
    /// Copies of this model are drawn in place of quads, each with the particle's size as its radius. Give a built-in
    /// model's name, or the path of a glTF file.
    pub mesh: Option<String>,
    /// If this is not 0, a particle shows the model's meshes one at a time, this many in a second.
    pub mesh_rate: f32,
    /// The texture has this many columns and rows of cells. The default is a built-in texture's own grid, or one cell.
    pub grid: Option<[u32; 2]>,
    /// This says how particles combine with what is behind them.
    pub blend: Blend,
    /// This says what distance fades particles towards. The default makes the blend fade to nothing.
    pub fog: Option<Fog>,
    /// If true, the scene's light does not apply, so that fire stays bright at night.
    pub unlit: bool,
    /// Particles are drawn in this order. The default is `depth` for the `alpha` blend, and `oldest_first` for the
    /// others.
    pub order: Option<Order>,
    /// If true, nearer things hide the particles. The default is true.
    pub depth_test: Option<bool>,
    /// If true, the particles hide things that are drawn later. The default is true only for `opaque` and `alpha_key`.
    pub depth_write: Option<bool>,
    /// The emitter is sorted as if it were this many metres nearer.
    pub sort_bias: f32,
    /// Particles fade over this many metres in front of the ground and of models, so that they cut no hard line.
    pub soft: f32,
    /// The `distort` blend shifts what is behind by at most this many metres. The default is 0.05.
    pub distortion: f32,
    /// If true, the `distort` blend keeps its place in the drawing order, and bends only what was drawn before it.
    pub distort_in_order: bool,
    /// This makes the particles more than their texture times their colour.
    pub material: Box<Material>,
    /// This says which way the quad at each particle faces.
    pub head: Facing,
    /// This draws a streak behind each particle. With no head and no tail, the emitter only carries its children.
    pub tail: Option<Tail>,
    /// This curve multiplies the size that the particle was born with.
    pub size: Curve,
    /// These channels multiply the size along the head's own axes. Each is 1 by default.
    pub scale: Axes,
    /// These channels rotate the head about its own X, Y and Z, applied Z first, then X, then Y.
    pub rotation: Axes<Angle>,
    /// These are the chances that a head is mirrored along its X, Y and Z. One that does not lie in axes of its own is
    /// turned over instead, which mirrors its rotation too.
    pub flip: [f32; 3],
    /// This is the head's height over its width. The default is 1.
    pub aspect: f32,
    /// If true, the instance's scale multiplies sizes too.
    pub scale_size: bool,
    /// This curve multiplies the texture's colour.
    pub color: Curve<Color>,
    /// The colour parameter of this name tints the particles.
    pub color_parameter: Option<String>,
    /// This curve multiplies the texture's alpha.
    pub alpha: Curve,
    /// These channels multiply the colour and alpha.
    pub tint: Tint,
    /// The head shows these runs of texture cells over its life.
    pub flipbook: Vec<Cells>,
    /// This chooses the texture's cell by a channel.
    pub frames: Option<Frames>,
    /// This makes size, colour and alpha depend on the particle's speed.
    pub by_speed: Option<BySpeed>,
    /// This makes the particles flicker.
    pub twinkle: Option<Twinkle>,
    /// If true, viewers may draw fewer of the particles beyond 45.72 m, down to a quarter.
    pub thin: bool,
    /// If true, the texture repeats past its edges.
    pub repeat: bool,
    /// These are the quad's top left, top right, bottom right and bottom left corners, in multiples of its size.
    pub corners: Option<[[f32; 2]; 4]>,
    /// This draws a ring in place of each quad.
    pub ring: Option<Box<Ring>>,
    /// This draws one strip in place of the quads.
    pub strip: Option<Strip>,
    /// The strip is drawn in this many pieces between two particles, along a smooth curve. The default is 1.
    pub strip_pieces: u32,
    /// If true, the strip shows its texture once between each two particles, and not once over its whole length.
    pub strip_tiled: bool,
    /// These multiply the colour at a quad's 4 corners; a ring's outer, middle and inner circles; a strip's 2 edges; or
    /// the left, centre and right of a strip of `widths` at its ends, and then at its middle.
    pub shades: Vec<Tint>,
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            texture: "dot".into(),
            mesh: None,
            mesh_rate: 0.0,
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
            distort_in_order: false,
            material: Box::default(),
            head: Facing::Camera,
            tail: None,
            size: Curve::constant(1.0),
            scale: Axes::default(),
            rotation: Axes::default(),
            flip: [0.0; 3],
            aspect: 1.0,
            scale_size: false,
            color: Curve::constant(Color::WHITE),
            color_parameter: None,
            alpha: Curve::constant(1.0),
            tint: Tint::default(),
            flipbook: Vec::new(),
            frames: None,
            by_speed: None,
            twinkle: None,
            thin: false,
            repeat: false,
            corners: None,
            ring: None,
            strip: None,
            strip_pieces: 1,
            strip_tiled: false,
            shades: Vec::new(),
        }
    }
}

impl Draw {
    /// Returns what the particles' own texture shows past its edges.
    pub fn wrap(&self) -> Wrap {
        self.material.own_wrap(self.repeat || self.strip_tiled || self.mesh.is_some())
    }

    /// Returns whether a particle has a head or a tail to draw.
    pub fn is_visible(&self) -> bool {
        self.head != Facing::None || self.tail.is_some()
    }
}

/// A blend says how a texture combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// The texture covers what is behind it in proportion to alpha, as smoke does. This is the default for particles.
    Alpha,
    /// The texture adds light, as fire and sparks do.
    Add,
    /// The texture covers what is behind it, whatever the alpha.
    Opaque,
    /// The texture covers what is behind it where alpha is at least 224/255, which suits debris.
    AlphaKey,
    /// The texture tints what is behind it, as stains and shadows do.
    Multiply,
    /// The texture darkens what is behind it where it is below mid-grey, and brightens that where it is above.
    Mod2x,
    /// The texture darkens what is behind it by its own brightness.
    Subtract,
    /// The texture takes light away from what is behind it.
    Minus,
    /// The texture's red and green, about mid-grey, shift what is behind it, as heat haze and shock waves do.
    Distort,
}

/// A fog says what distance fades something towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fog {
    /// Distance does not fade it.
    Off,
    /// Distance fades it towards the scene's fog colour.
    Scene,
    /// Distance fades it towards black.
    Black,
    /// Distance fades it towards white.
    White,
    /// Distance fades it towards mid-grey.
    Grey,
    /// It fades to mid-grey between 64 m and 68.6 m, even in clear air.
    Rain,
}

/// One emitter's particles are drawn in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Particles are drawn from far to near.
    Depth,
    /// The oldest particle is drawn first, so the newest is on top.
    OldestFirst,
    /// The newest particle is drawn first, so the oldest is on top.
    NewestFirst,
}

/// This says which way a particle's quad faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    /// The quad faces the camera. This is the default.
    Camera,
    /// This is like `camera`, but a mesh faces the camera too, with its Z.
    View,
    /// The quad faces the camera, but stays vertical.
    Upright,
    /// The quad lies in the root emitter's XZ plane.
    Plane,
    /// The quad faces the camera, and keeps its rotation about Z.
    Roll,
    /// The quad keeps its Y axis, and rotates about that to face the camera.
    Axis,
    /// The quad is like `axis`, with its Y along the way that the particle moves.
    Travel,
    /// The particle's own axes are turned by the shortest way, until their Y lies along the way that it moves.
    Velocity,
    /// The quad lies in the particle's own axes.
    Fixed,
    /// The particle has no quad.
    None,
}

/// A tail is a streak from the particle (the texture's left) back along its velocity (the texture's right).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tail {
    /// The tail is as long as the particle travels in this many seconds. If that is negative, it points forwards.
    pub time: f32,
    /// The tail is longer by this many times the particle's half-height, at any speed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub length: f32,
    /// If true, the tail's time is never more than the particle's age, so it does not reach back past the birthplace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cap_by_age: bool,
    /// The tail shows these runs of texture cells over its life.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flipbook: Vec<Cells>,
}

/// This is a run of texture cells, which are numbered row by row from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cells {
    /// These are the run's first cell and its last, which may be lower. Both show.
    pub cells: [u32; 2],
    /// The next run takes over at this life fraction. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub until: f32,
    /// The run plays this many times. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub repeat: f32,
}

/// The default of both `until` and `repeat`.
fn one() -> f32 {
    1.0
}

fn is_one(number: &f32) -> bool {
    *number == one()
}

/// Frames choose the cell of the texture's grid that a particle shows. They add to `birth.cell`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Frames {
    /// This channel, rounded down, is the cell. One below 0 is the first.
    pub cell: Channel,
    /// This says what shows past the grid's last cell.
    pub after: Beyond,
    /// If true, each particle counts its cells from the start of a random row.
    pub random_row: bool,
}

/// These curves run from 0 at the first of two speeds to 1 at the second, and hold past them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BySpeed {
    /// These are the two speeds, in m/s.
    pub speeds: [f32; 2],
    /// This curve multiplies the size.
    pub size: Option<Curve>,
    /// This curve multiplies the colour.
    pub color: Option<Curve<Color>>,
    /// This curve multiplies alpha.
    pub alpha: Option<Curve>,
}

/// A twinkle is flicker, driven by a random number `n` between 0 and 1 that changes as the particle ages.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Twinkle {
    /// The random number changes this many times a second, and stops after 255 changes. The default is 10.
    pub speed: f32,
    /// The size is multiplied by the first of these at `n` = 0 and by the second at `n` = 1, unless they are equal.
    pub size: [f32; 2],
    /// The particle shows while `n` is at most this. The default is 1.
    pub show_fraction: f32,
}

impl Default for Twinkle {
    fn default() -> Self {
        Self { speed: 10.0, size: [1.0; 2], show_fraction: 1.0 }
    }
}

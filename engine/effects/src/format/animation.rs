//! Particles with axes of their own, which channels animate and children inherit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serialize::is_default;
use super::{Angle, Axes, Beyond, Channel, Range, Tint};

/// Gives each particle a position, rotation, scale and colour within its parent's. A tree is animated if its root is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Animation {
    /// Added to where it was born.
    pub position: Axes,
    /// In metres a second, added up over time.
    pub velocity: Axes,
    /// A further velocity in the XY plane.
    pub travel: Option<Travel>,
    /// A further position in the XY plane.
    pub orbit: Option<Orbit>,
    /// Angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: Axes<Angle>,
    /// A turn about one axis, applied before those.
    pub turn: Option<Turn>,
    /// Along its own axes. Each is 1 by default.
    pub scale: Axes,
    /// Multiplies the scale on all three axes.
    pub size: Channel,
    /// Its colour and alpha.
    pub color: Tint,
    /// Raises alpha from 0 after birth.
    pub fade_in: Option<Fade>,
    /// Lowers alpha to 0 by the end of the life.
    pub fade_out: Option<Fade>,
    /// The part of the texture that shows.
    pub window: Window,
    /// Plays the cells of `draw.grid`, which divide the window.
    pub cells: Option<CellRun>,
    /// The way that the shape faces at its birthplace turns its own motion and rotation.
    pub aligned: bool,
    /// Seconds for which it outlasts its life, at the end of its channels' easing; `inf` for until it is stopped.
    pub linger: f32,
    /// What a child takes from its parent particle.
    pub inherit: Inheritance,
    /// It goes when its parent particle does or, for a root, when the instance is stopped.
    pub ends_with_parent: bool,
    /// It goes once its child emitters have ended, and their particles have gone.
    pub ends_with_children: bool,
    /// Forces, each with a velocity of its own.
    pub fields: Vec<Field>,
}

/// A velocity in the XY plane.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Travel {
    /// In metres a second.
    pub speed: Channel,
    /// From +X towards +Y.
    pub heading: Channel<Angle>,
    /// The heading is added to the particle's rotation about Z.
    pub turns: bool,
}

/// A position in the XY plane.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// The distance.
    pub radius: Channel,
    /// From +X towards +Y.
    pub angle: Channel<Angle>,
}

/// A turn about one axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// Its direction, drawn at birth.
    pub axis: [Range; 3],
    /// Anticlockwise about it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub angle: Channel<Angle>,
}

/// A change of alpha at one end of the life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fade {
    /// How long it takes.
    pub seconds: f32,
    /// How fast it goes at first and at last; 1 is the mean.
    pub slopes: Option<[f32; 2]>,
    /// A fade out starts at the end of the life instead, and needs `linger`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_life: bool,
}

/// A rectangle of a texture, in its widths and heights from the top left. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    /// Its left edge.
    pub x: Channel,
    /// Its top edge.
    pub y: Channel,
    /// Its width.
    pub width: Channel,
    /// Its height.
    pub height: Channel,
}

/// A texture's cells, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CellRun {
    /// Its floor is the first that shows.
    pub start: Range,
    /// How long each shows; 0 for ever.
    pub seconds: f32,
    /// What happens after the last.
    pub after: Beyond,
}

/// What a child takes from its parent particle.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inheritance {
    /// The default is `always`. With `birth`, the particle also stays behind when the instance moves.
    pub position: Bond,
    /// The default is `always`.
    pub rotation: Bond,
    /// The default is `always`.
    pub scale: Bond,
    /// The default is `never`.
    pub color: Bond,
    /// What is taken at birth is the parent's at the birth's own moment, and not at the end of its tick. The default is true.
    pub between_ticks: bool,
}

impl Default for Inheritance {
    fn default() -> Self {
        let always = Bond::Always;
        Self { position: always, rotation: always, scale: always, color: Bond::Never, between_ticks: true }
    }
}

/// When a part of a parent particle's state applies to a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bond {
    /// For as long as the parent lives, and then as it was last.
    Always,
    /// As it was at the child's birth.
    Birth,
    /// Not at all: the root emitter's applies.
    Never,
}

/// A force on an animated particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// What it does.
    #[serde(rename = "type")]
    pub kind: FieldKind,
    /// Drawn at birth. Its unit depends on the type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strength: Range,
    /// For `gravity`, in m/s².
    #[serde(default, skip_serializing_if = "is_default")]
    pub vector: [f32; 3],
    /// Its centre, in the parent's frame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: [f32; 3],
    /// Turns its axes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: [Angle; 3],
    /// For `turbulence`, the size of its swirls. The default is 1.
    pub wavelength: Option<f32>,
    /// For `turbulence`, picks another pattern.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u32,
    /// For `attractor`, the share of the way that its velocity turns towards the target in each sixtieth of a second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steering: f32,
    /// For `attractor`, the distances between which it fades from whole to nothing.
    pub fade: Option<[f32; 2]>,
    /// Limits it by distance and direction.
    pub falloff: Option<Falloff>,
}

impl Field {
    /// A field of this kind, with every other key at its default.
    pub fn new(kind: FieldKind) -> Self {
        Self {
            kind,
            strength: Range::default(),
            vector: [0.0; 3],
            position: [0.0; 3],
            rotation: [Angle(0.0); 3],
            wavelength: None,
            seed: 0,
            steering: 0.0,
            fade: None,
            falloff: None,
        }
    }
}

/// What a field does. All but the first two act in the parent's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// Accelerates by `vector`, in the world's axes.
    Gravity,
    /// Accelerates towards the instance, in m/s².
    Attractor,
    /// Accelerates away from the centre, in m/s².
    Push,
    /// The same, divided by the distance.
    Repel,
    /// Accelerates along the field's Y, in m/s².
    Wind,
    /// Accelerates around the field's Z, in m/s².
    Swirl,
    /// Carries it around the field's Y, in radians a second.
    Vortex,
    /// Carries it around the field's Y, in metres a second.
    Current,
    /// Takes this fraction of its whole velocity a second.
    Drag,
    /// Carries it along a swirling pattern, at about this many metres a second.
    Turbulence,
}

/// Where a field acts. Outside any range it does nothing, and within one it weakens as `(1 + excess)^−power`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Falloff {
    /// `[least, most, power]` of the distance from the centre.
    pub distance: Option<[f32; 3]>,
    /// The same of the distance from the field's Y axis.
    pub radius: Option<[f32; 3]>,
    /// The same of the angle from its +Y, in radians. The excess is the fraction of that range.
    pub angle: Option<[f32; 3]>,
}

/// A band about an animated particle's Z axis, between two circles and through a third.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ring {
    /// Its pieces. The default is 16.
    pub segments: u32,
    /// The outer circle's radius. The default is 2.
    pub outer: Channel,
    /// That circle's place along Z.
    pub outer_height: Channel,
    /// The inner circle's radius. The default is 1.
    pub inner: Channel,
    /// That circle's place along Z.
    pub inner_height: Channel,
    /// The third circle's share of the way from the inner to the outer. The default is 0.5.
    pub middle: Channel,
    /// Where it starts, anticlockwise from +Y.
    pub start: Channel<Angle>,
    /// Where it ends. The default is a whole turn.
    pub end: Channel<Angle>,
    /// The angles over which alpha rises from its start, and falls to its end.
    pub fades: [Angle; 2],
}

impl Default for Ring {
    fn default() -> Self {
        let (outer, outer_height, inner, inner_height, middle, start, end, fades) = Default::default();
        Self { segments: 16, outer, outer_height, inner, inner_height, middle, start, end, fades }
    }
}

/// One strip through the particles that an animated emitter has borne at one parent, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Strip {
    /// Each particle gives an edge along its own X, between these two multiples of its size.
    Edges([f32; 2]),
    /// It lies across its path and the view. These are its half-widths at its oldest end, its middle and its newest end.
    Widths([f32; 3]),
}

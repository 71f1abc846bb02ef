//! Particles with axes of their own, which channels animate and children inherit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{Angle, Axes, Beyond, Channel, Range, Tint};

/// An animation gives each particle a position, rotation, scale and colour within its parent's. A tree is animated if
/// its root is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Animation {
    /// This offset, in metres, is added to the place where the particle was born.
    pub position: Axes,
    /// This velocity, in metres a second, is added up over time and moves the particle.
    pub velocity: Axes,
    /// This moves the particle with a further velocity in the XY plane.
    pub travel: Option<Travel>,
    /// This moves the particle by a further offset in the XY plane.
    pub orbit: Option<Orbit>,
    /// The particle is rotated by these angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: Axes<Angle>,
    /// The particle is rotated about one axis, before `rotation` is applied.
    pub turn: Option<Turn>,
    /// The particle is scaled along its own axes. Each factor is 1 by default.
    pub scale: Axes,
    /// This multiplies the particle's scale on all three axes.
    pub size: Channel,
    /// This gives the particle's colour and alpha over time.
    pub color: Tint,
    /// This raises the particle's alpha from 0 after its birth.
    pub fade_in: Option<Fade>,
    /// This lowers the particle's alpha to 0 by the end of its life.
    pub fade_out: Option<Fade>,
    /// This is the part of the texture that the particle shows.
    pub window: Window,
    /// This plays the cells of `draw.grid`, which divide the window.
    pub cells: Option<CellRun>,
    /// If true, the particle's own motion and rotation follow the way that the shape faces at its birthplace.
    pub aligned: bool,
    /// The particle outlasts its life by this many seconds, at the end of its channels' easing. With `inf` it stays
    /// until it is stopped.
    pub linger: f32,
    /// This says what a child takes from its parent particle.
    pub inherit: Inheritance,
    /// If true, the particle is removed when its parent particle is or, for a root, when the instance is stopped.
    pub ends_with_parent: bool,
    /// If true, the particle is removed once its child emitters have ended and their particles have gone.
    pub ends_with_children: bool,
    /// These forces act on the particle. Each keeps a velocity of its own.
    pub fields: Vec<Field>,
}

/// A travel is a velocity in the XY plane, given as a speed and a heading.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Travel {
    /// This is the speed of travel, in metres a second.
    pub speed: Channel,
    /// This is the direction of travel, as an angle from +X towards +Y.
    pub heading: Channel<Angle>,
    /// If true, the heading is added to the particle's rotation about Z.
    pub turns: bool,
}

/// An orbit is an offset in the XY plane, given as a distance and an angle.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// This is the distance from the orbit's centre, in metres.
    pub radius: Channel,
    /// This is the angle about the orbit's centre, from +X towards +Y.
    pub angle: Channel<Angle>,
}

/// A turn is a rotation about one axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// This is the direction of the axis, which is drawn at birth.
    pub axis: [Range; 3],
    /// The particle is rotated anticlockwise about the axis by this angle.
    #[serde(default, skip_serializing_if = "is_default")]
    pub angle: Channel<Angle>,
}

/// A fade changes a particle's alpha at one end of its life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fade {
    /// The fade takes this many seconds.
    pub seconds: f32,
    /// These say how fast the fade goes at first and at last, where 1 is its mean speed.
    pub slopes: Option<[f32; 2]>,
    /// If true, a fade out starts at the end of the life instead of ending there. That needs `linger`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_life: bool,
}

/// A window is a rectangle of a texture, measured in the texture's widths and heights from its top left. The default is
/// the whole texture.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    /// This is the window's left edge, in widths of the texture.
    pub x: Channel,
    /// This is the window's top edge, in heights of the texture.
    pub y: Channel,
    /// This is the window's width, in widths of the texture.
    pub width: Channel,
    /// This is the window's height, in heights of the texture.
    pub height: Channel,
}

/// A cell run plays a texture's cells one after another, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CellRun {
    /// This number, rounded down, is the first cell that shows.
    pub start: Range,
    /// Each cell shows for this many seconds. With 0, the first shows for ever.
    pub seconds: f32,
    /// This says what happens after the last cell.
    pub after: Beyond,
}

/// An inheritance says what a child takes from its parent particle, and when.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inheritance {
    /// This says when the parent's position applies. The default is `always`. With `birth`, the particle also stays
    /// behind when the instance moves.
    pub position: Bond,
    /// This says when the parent's rotation applies. The default is `always`.
    pub rotation: Bond,
    /// This says when the parent's scale applies. The default is `always`.
    pub scale: Bond,
    /// This says when the parent's colour applies. The default is `never`.
    pub color: Bond,
    /// If true, a birth takes the parent's state at the birth's own moment, and not at the end of its tick. The default
    /// is true.
    pub between_ticks: bool,
}

impl Default for Inheritance {
    fn default() -> Self {
        Self {
            position: Bond::Always,
            rotation: Bond::Always,
            scale: Bond::Always,
            color: Bond::Never,
            between_ticks: true,
        }
    }
}

/// A bond says when a part of a parent particle's state applies to a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bond {
    /// The parent's state applies for as long as the parent lives, and then stays as it last was.
    Always,
    /// The parent's state applies as it was at the child's birth.
    Birth,
    /// The parent's state does not apply, and the root emitter's applies instead.
    Never,
}

/// A field is a force on an animated particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// This says what the field does to a particle.
    #[serde(rename = "type")]
    pub kind: FieldKind,
    /// This is the field's strength, which is drawn at birth. Its unit depends on the field's type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strength: Range,
    /// This is the acceleration of a `gravity` field, in m/s².
    #[serde(default, skip_serializing_if = "is_default")]
    pub vector: [f32; 3],
    /// This is the field's centre, in the parent's space.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: [f32; 3],
    /// The field's axes are rotated by these angles about X, Y and Z.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: [Angle; 3],
    /// This is the size of the swirls of a `turbulence` field. The default is 1.
    pub wavelength: Option<f32>,
    /// Each seed gives a `turbulence` field another pattern.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u32,
    /// This chooses the kind of pattern of a `turbulence` field.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Pattern,
    /// A `curl` or `lattice` pattern adds this many layers of noise, each with swirls of half the size. The default is 1.
    pub octaves: Option<u32>,
    /// An `attractor` steers the velocity this share of the way towards its target in each sixtieth of a second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steering: f32,
    /// An `attractor` fades from full strength to nothing between these two distances.
    pub fade: Option<[f32; 2]>,
    /// This limits the field by distance and direction.
    pub falloff: Option<Falloff>,
}

impl Field {
    /// Returns a field of this kind, with every other key at its default.
    pub fn new(kind: FieldKind) -> Self {
        Self {
            kind,
            strength: Range::default(),
            vector: [0.0; 3],
            position: [0.0; 3],
            rotation: [Angle(0.0); 3],
            wavelength: None,
            seed: 0,
            pattern: Pattern::Waves,
            octaves: None,
            steering: 0.0,
            fade: None,
            falloff: None,
        }
    }
}

/// A field's type says what it does. All types but `gravity` and `attractor` act in the parent's space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// The field accelerates the particle by `vector`, in the world's axes.
    Gravity,
    /// The field accelerates the particle towards the instance. Its strength is in m/s².
    Attractor,
    /// The field accelerates the particle away from its centre. Its strength is in m/s².
    Push,
    /// The field accelerates the particle away from its centre, by its strength divided by the distance.
    Repel,
    /// The field accelerates the particle along its Y axis. Its strength is in m/s².
    Wind,
    /// The field accelerates the particle around its Z axis. Its strength is in m/s².
    Swirl,
    /// The field carries the particle around its Y axis. Its strength is in radians a second.
    Vortex,
    /// The field carries the particle around its Y axis. Its strength is in metres a second.
    Current,
    /// The field slows the particle. Its strength is the fraction of the whole velocity that is lost in a second.
    Drag,
    /// The field carries the particle along a swirling pattern. Its strength is about the speed, in metres a second.
    Turbulence,
}

/// A pattern gives the velocity of a `turbulence` field at each place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// The pattern is a few crossing waves, which cost least. This is the default.
    #[default]
    Waves,
    /// The pattern is the curl of gradient noise, which never gathers particles or thins them out.
    Curl,
    /// The pattern blends the vectors at the points of a lattice, which repeats after one `wavelength`.
    Lattice,
    /// This is the same lattice with every vector made half a unit long, so that it has no calm places.
    EvenLattice,
}

/// A falloff says where a field acts. Outside any range the field does nothing, and within one it weakens as `(1 +
/// excess)^−power`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Falloff {
    /// This limits the field by the distance from its centre, as `[least, most, power]`.
    pub distance: Option<[f32; 3]>,
    /// This limits the field by the distance from its Y axis, as `[least, most, power]`.
    pub radius: Option<[f32; 3]>,
    /// This limits the field by the angle from its +Y, in radians, as `[least, most, power]`. The excess is the
    /// fraction of that range.
    pub angle: Option<[f32; 3]>,
}

/// A ring is a band about a particle's Z axis, between two circles and through a third.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ring {
    /// The ring is made of this many pieces. The default is 16.
    pub segments: u32,
    /// This is the radius of the outer circle. The default is 2.
    pub outer: Channel,
    /// This is the place of the outer circle along Z.
    pub outer_height: Channel,
    /// This is the radius of the inner circle. The default is 1.
    pub inner: Channel,
    /// This is the place of the inner circle along Z.
    pub inner_height: Channel,
    /// The third circle lies this share of the way from the inner circle to the outer. The default is 0.5.
    pub middle: Channel,
    /// The ring starts at this angle, anticlockwise from +Y.
    pub start: Channel<Angle>,
    /// The ring ends at this angle. The default is a whole turn.
    pub end: Channel<Angle>,
    /// Alpha rises over the first of these angles from the ring's start, and falls over the second to its end.
    pub fades: [Angle; 2],
}

impl Default for Ring {
    fn default() -> Self {
        // An empty channel stands for the default that its key's description gives.
        Self {
            segments: 16,
            outer: Channel::default(),
            outer_height: Channel::default(),
            inner: Channel::default(),
            inner_height: Channel::default(),
            middle: Channel::default(),
            start: Channel::default(),
            end: Channel::default(),
            fades: [Angle(0.0); 2],
        }
    }
}

/// A strip joins the particles that an emitter has spawned at one parent, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Strip {
    /// Each particle gives the strip an edge along its own X, between these two multiples of its size.
    Edges([f32; 2]),
    /// The strip lies across its path and the view. These are its half-widths at its oldest end, its middle and its
    /// newest end.
    Widths([f32; 3]),
}

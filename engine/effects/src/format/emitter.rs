//! A node of the tree: when it emits, and what its particles start as.

use emberline_proto::limits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{
    Aim, Angle, Animation, Burst, ClosedForm, Color, Draw, Gradient, Motion, Range, Shape, ShapeTransform, Value,
};

/// An emitter spawns particles. Its children emit from each of its particles.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    /// This name is only for people who read the file.
    pub name: String,
    /// This number stands for the emitter in index paths, in place of its position among its siblings.
    pub number: Option<u32>,
    /// This is the emitter's offset from the instance, or from the parent particle.
    pub position: [f32; 3],
    /// One independent emitter runs at each of these offsets from `position`. This is only for a root.
    pub copies: Vec<[f32; 3]>,
    /// The shape is rotated by these angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
    /// This says what the particles follow once they are born.
    pub space: Space,
    /// If true, stopping the instance removes the particles at once, instead of letting them finish. This is only for a
    /// root.
    pub vanish_on_stop: bool,
    /// This says when particles are born.
    pub emit: Emit,
    /// This says where particles are born, and in which direction they leave.
    pub shape: Shape,
    /// This moves, rotates and scales the shape within the emitter.
    pub shape_transform: ShapeTransform,
    /// This says what particles start as.
    pub birth: Birth,
    /// This says which forces move the particles.
    pub motion: Motion,
    /// This moves the particles by a formula of their age, which adds to `motion`.
    pub closed_form: Option<ClosedForm>,
    /// This gives the particles axes of their own, which channels animate and children inherit.
    pub animate: Option<Box<Animation>>,
    /// This says how the particles look.
    pub draw: Draw,
    /// These emitters run once for each of this emitter's particles.
    #[serde(rename = "child")]
    pub children: Vec<Emitter>,
}

/// A space says what particles follow once they are born. A child that is not in `world` space follows its parent
/// particle's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Particles follow nothing: they stay behind and form trails. This is the default.
    #[default]
    World,
    /// Particles follow the emitter's position.
    Anchored,
    /// Particles follow the emitter's position and rotation.
    Local,
}

/// This table says when particles are born. The ways of emitting add up.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emit {
    /// This many particles are born in a second, each at its own moment within the tick.
    pub rate: Value,
    /// This many particles are born together whenever the value becomes positive. A constant therefore bursts once.
    pub burst: Value,
    /// These batches of particles are born at set times, and may come again.
    pub bursts: Vec<Burst>,
    /// This many particles are born for each metre that the emitter moves, evenly along its way.
    pub per_metre: Value,
    /// One particle is born in a tick once more than this many seconds have passed since the last.
    pub interval: Option<f32>,
    /// One particle is born in a tick once the emitter has moved more than this many metres since the last.
    pub spacing: Option<f32>,
    /// Particles are born at these set times, however many fall in one tick.
    pub steps: Option<Steps>,
    /// This many particles are born when the emitter starts.
    pub initial: u32,
    /// The emitter emits only while this is positive. The default is 1.
    pub enabled: Value,
    /// The emitter waits this many seconds before it starts.
    pub delay: f32,
    /// The emitter starts as if it had already run for this many seconds, its delay included. This is only for a root.
    pub prewarm: f32,
    /// The emitter stops after this many seconds. With 0, time never stops it.
    pub duration: f32,
    /// The emitter stops after this many births. With 0, there is no such limit.
    pub total: u32,
    /// At most this many particles are alive at once; for a child, that is over all parent particles. If it is left
    /// out, the emitter gets as many as it needs, up to the limit of 131,072.
    pub max_live: u32,
    /// This says at which moments of its parent particle a child emits.
    pub when: When,
}

impl Default for Emit {
    fn default() -> Self {
        Self {
            rate: 0.0.into(),
            burst: 0.0.into(),
            bursts: Vec::new(),
            per_metre: 0.0.into(),
            interval: None,
            spacing: None,
            steps: None,
            initial: 0,
            enabled: 1.0.into(),
            delay: 0.0,
            prewarm: 0.0,
            duration: 0.0,
            total: 0,
            max_live: limits::SOURCE_PARTICLES_MAX as u32,
            when: When::Life,
        }
    }
}

impl Emit {
    /// The longest `prewarm`, in seconds. All of it may have to be simulated within one tick.
    pub const PREWARM_SECONDS_MAX: f32 = 30.0;

    /// Returns the seconds by which all of `bursts` have come. They are infinite if one comes without end.
    pub fn bursts_end_seconds(&self) -> f32 {
        self.bursts.iter().map(Burst::end_seconds).fold(0.0, f32::max)
    }

    /// Returns whether `interval`, `spacing` or `steps` is given, each of which spawns one particle at a time.
    pub(crate) fn spawns_one_by_one(&self) -> bool {
        self.interval.is_some() || self.spacing.is_some() || self.steps.is_some()
    }
}

/// Steps are births at set times.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// This many seconds pass between one birth and the next. A range is drawn afresh each time.
    pub every: Range,
    /// The first birth is at this many seconds. Births before 0 all happen at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first: Range,
}

/// A child emits at these moments of its parent particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// The child emits all through the parent's life, with the parent's age as its time. This is the default.
    #[default]
    Life,
    /// The child emits one `burst` when the parent dies.
    Death,
    /// The child emits one `burst` each time that the parent hits the ground.
    Bounce,
}

/// This table says what a particle starts as.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Birth {
    /// The particle lives this many seconds. The default is 1.
    pub life: Value,
    /// A random life is drawn once in each span of this many seconds of the emitter's time, for all the births in it;
    /// with `inf`, once for the emitter. If it is left out, each particle draws its own.
    pub shared_life: Option<f32>,
    /// If true, an animated particle is born at its own moment within the tick, as any other is, and not at its end.
    pub mid_tick: bool,
    /// The particle leaves along the shape's direction at this many metres a second.
    pub speed: Value,
    /// The speed varies by up to this fraction either way.
    pub speed_variation: f32,
    /// This is added to every particle's velocity, in the emitter's axes.
    pub velocity: [f32; 3],
    /// If this is not 0, particles leave directly away from the point at this height on the emitter's Y axis.
    pub pivot: f32,
    /// This gives particles a direction in place of their shape's.
    pub aim: Option<Aim>,
    /// The shape's direction goes this share of the way to a random one.
    pub randomize: f32,
    /// The shape's direction then goes this share of the way to the one that points away from the shape's centre.
    pub spherize: f32,
    /// The particle takes on this much of the velocity of the emitter, or of the parent particle.
    pub inherit_velocity: Option<Inherit>,
    /// This adds `Δ / (30·T)` m/s, where `Δ` is one tick's movement of the emitter, sampled whenever the time `T` since
    /// the last sample exceeds 1/30 s. It is only for a root.
    pub inherit_movement: Option<Inherit>,
    /// If true, the birth is moved to one size above the ground, if that is within 18.288 m below.
    pub ground_snap: bool,
    /// This is half the quad's width, in metres. The default is 0.1.
    pub size: Value,
    /// The quad starts rotated about its own normal by this angle.
    pub angle: Value<Angle>,
    /// The quad rotates about its normal by this angle a second. A spin that is never positive is reversed for half the
    /// particles.
    pub spin: Value<Angle>,
    /// The quad rotates about each of its other two axes by this angle a second. A tumble that is never positive is
    /// reversed as a `spin` is.
    pub tumble: Value<Angle>,
    /// This multiplies red, green and blue. The default is 1.
    pub shade: Value,
    /// This multiplies alpha. The default is 1.
    pub alpha: Value,
    /// One of these colours, picked at random, multiplies the particle's colour.
    pub tints: Vec<Color>,
    /// The colour and the alpha at one place of this gradient multiply the particle's.
    pub gradient: Option<Gradient>,
    /// If true, the parent particle's tint multiplies the colour.
    pub inherit_tint: bool,
    /// This says what a child takes of how its parent particle is drawn at the child's birth.
    pub inherit_look: InheritLook,
    /// This number, rounded down, is added to the texture cell: `[0, 4]` picks one of four at random.
    pub cell: Value,
}

impl Default for Birth {
    fn default() -> Self {
        Self {
            life: 1.0.into(),
            shared_life: None,
            mid_tick: false,
            speed: 0.0.into(),
            speed_variation: 0.0,
            velocity: [0.0; 3],
            pivot: 0.0,
            aim: None,
            randomize: 0.0,
            spherize: 0.0,
            inherit_velocity: None,
            inherit_movement: None,
            ground_snap: false,
            size: 0.1.into(),
            angle: 0.0.into(),
            spin: 0.0.into(),
            tumble: 0.0.into(),
            shade: 1.0.into(),
            alpha: 1.0.into(),
            tints: Vec::new(),
            gradient: None,
            inherit_tint: false,
            inherit_look: InheritLook::default(),
            cell: 0.0.into(),
        }
    }
}

/// This says what a child takes, at its birth, of what its parent particle's `birth` and `draw` tables give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InheritLook {
    /// If true, half the parent's width, in metres, multiplies the child's size.
    pub size: bool,
    /// If true, the parent's angle about its own normal is added to the child's.
    pub angle: bool,
    /// If true, the parent's colour and alpha multiply the child's.
    pub color: bool,
}

impl InheritLook {
    /// Returns whether the child takes anything.
    pub fn takes_any(self) -> bool {
        self.size || self.angle || self.color
    }
}

/// This says how much velocity a particle takes on at its birth.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inherit {
    /// This multiplies the velocity that is taken on. The default is 1.
    pub scale: f32,
    /// The velocity that is taken on varies by up to this fraction either way.
    pub variation: f32,
}

impl Default for Inherit {
    fn default() -> Self {
        Self { scale: 1.0, variation: 0.0 }
    }
}

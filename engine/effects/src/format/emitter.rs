//! A node of the tree: when it emits, and what its particles start as.

use emberline_proto::limits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serialize::is_default;
use super::{Angle, Animation, ClosedForm, Color, Draw, Motion, Range, Shape, Value};

/// A source of particles. Its children emit from each of its particles.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    /// For people.
    pub name: String,
    /// Stands for it in index paths, in place of its position among its siblings.
    pub number: Option<u32>,
    /// Its offset from the instance, or from the parent particle.
    pub position: [f32; 3],
    /// Makes one independent emitter at each of these offsets from `position`. Only for a root.
    pub copies: Vec<[f32; 3]>,
    /// Turns its shape: angles about X, Y and Z, applied Z first, then X, then Y.
    pub rotation: [Angle; 3],
    /// What its particles follow once born.
    pub space: Space,
    /// Removes its particles at once when the instance is stopped, instead of letting them finish. Only for a root.
    pub vanish_on_stop: bool,
    /// When particles are born.
    pub emit: Emit,
    /// Where they are born, and in which direction they leave.
    pub shape: Shape,
    /// What they start as.
    pub birth: Birth,
    /// How they move.
    pub motion: Motion,
    /// How they move, as a formula of age, in place of `motion` and a birth velocity.
    pub closed_form: Option<ClosedForm>,
    /// Gives them axes of their own, which channels animate and children inherit.
    pub animate: Option<Box<Animation>>,
    /// How they look.
    pub draw: Draw,
    /// Emitters that run once for each of its particles.
    #[serde(rename = "child")]
    pub children: Vec<Emitter>,
}

/// What particles follow once born. A child that is not in `world` space follows its parent particle's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Nothing: they stay behind and form trails.
    #[default]
    World,
    /// The emitter's position.
    Anchored,
    /// The emitter's position and rotation.
    Local,
}

/// When particles are born. The ways of emitting add up.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emit {
    /// Births a second, each at its own moment within the tick.
    pub rate: Value,
    /// Births released together whenever this turns positive; so once, if it is constant.
    pub burst: Value,
    /// One birth in a tick, once more than this many seconds have passed since the last.
    pub interval: Option<f32>,
    /// One birth in a tick, once the emitter has moved more than this many metres since the last.
    pub spacing: Option<f32>,
    /// Births at set times, however many fall in one tick.
    pub steps: Option<Steps>,
    /// Births when the emitter starts.
    pub initial: u32,
    /// It emits only while this is positive. The default is 1.
    pub enabled: Value,
    /// Seconds before it starts.
    pub delay: f32,
    /// Seconds after which it stops; 0 for never.
    pub duration: f32,
    /// Births after which it stops; 0 for never.
    pub total: u32,
    /// The most particles alive at once; for a child, over all parent particles. Left out, the emitter gets as many as it
    /// needs, up to the limit of 131,072.
    pub max_live: u32,
    /// For a child, which moments of the parent particle it emits at.
    pub when: When,
}

impl Default for Emit {
    fn default() -> Self {
        Self {
            rate: 0.0.into(),
            burst: 0.0.into(),
            interval: None,
            spacing: None,
            steps: None,
            initial: 0,
            enabled: 1.0.into(),
            delay: 0.0,
            duration: 0.0,
            total: 0,
            max_live: limits::SOURCE_PARTICLES_MAX as u32,
            when: When::Life,
        }
    }
}

/// Births at set times.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// The seconds from each to the next, drawn afresh each time.
    pub every: Range,
    /// The time of the first. Those before 0 all happen at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first: Range,
}

/// The moments of a parent particle at which a child emits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// All through its life, with its age as the emitter's time.
    #[default]
    Life,
    /// One `burst` when it dies.
    Death,
    /// One `burst` each time that it hits the ground.
    Bounce,
}

/// What a particle starts as.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Birth {
    /// Seconds. The default is 1.
    pub life: Value,
    /// A random life is drawn once in each span of this many seconds of the emitter's time, for all the births in it;
    /// with `inf`, once for the emitter. Left out, each particle draws its own.
    pub shared_life: Option<f32>,
    /// Metres a second along the shape's direction.
    pub speed: Value,
    /// Varies the speed by up to this fraction either way.
    pub speed_variation: f32,
    /// Added to every particle's velocity, in the emitter's axes.
    pub velocity: [f32; 3],
    /// If not 0, particles leave directly away from the point at this height on the emitter's Y axis.
    pub pivot: f32,
    /// Takes on the velocity of the emitter, or of the parent particle.
    pub inherit_velocity: Option<Inherit>,
    /// Adds `Δ / (30·T)` m/s, where `Δ` is one tick's movement of the emitter, sampled whenever the time `T` since the
    /// last sample exceeds 1/30 s. Only for a root.
    pub inherit_movement: Option<Inherit>,
    /// Moves the birth to one size above the ground, if that is within 18.288 m below.
    pub ground_snap: bool,
    /// Half the quad's width, in metres. The default is 0.1.
    pub size: Value,
    /// The quad's turn about its own normal.
    pub angle: Value<Angle>,
    /// That turn's rate a second. A spin that is never positive is reversed for half the particles.
    pub spin: Value<Angle>,
    /// The rate a second at which the quad turns about each of its other two axes. Negative as for `spin`.
    pub tumble: Value<Angle>,
    /// Multiplies red, green and blue. The default is 1.
    pub shade: Value,
    /// Multiplies alpha. The default is 1.
    pub alpha: Value,
    /// One of these, picked at random, multiplies the colour.
    pub tints: Vec<Color>,
    /// The parent particle's tint multiplies the colour.
    pub inherit_tint: bool,
    /// Its floor is added to the texture cell: `[0, 4]` picks one of four at random.
    pub cell: Value,
}

impl Default for Birth {
    fn default() -> Self {
        Self {
            life: 1.0.into(),
            shared_life: None,
            speed: 0.0.into(),
            speed_variation: 0.0,
            velocity: [0.0; 3],
            pivot: 0.0,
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
            inherit_tint: false,
            cell: 0.0.into(),
        }
    }
}

/// How much velocity a birth takes on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inherit {
    /// The default is 1.
    pub scale: f32,
    /// Varies it by up to this fraction either way.
    pub variation: f32,
}

impl Default for Inherit {
    fn default() -> Self {
        Self { scale: 1.0, variation: 0.0 }
    }
}

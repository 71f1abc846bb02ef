//! A particle's initial attributes: fills a newborn's row.
//!
//! A birth takes all its random numbers from one sequence, in the order that [`BirthRule::spawn`] draws them. A draw
//! that is added, removed or moved shifts every later one, and so changes the effects that use it.

use emberline_codec::SUBTICKS;
use emberline_effects::Effect;
use emberline_effects::format::{Bond, EffectFile, Emitter, Inherit, Shape};
use emberline_proto::{Tick, TickRate};
use glam::{Mat3, Vec3};

use super::birthplace::{Adjustment, Birthplace};
use super::places::Surface;
use super::releases::BirthOrder;
use super::shape;
use crate::math::{Quaternion, Random, axes, derive_seed, euler};
use crate::particles::appearance::BirthColor;
use crate::particles::row::{Attributes, BirthRandomness, Clocks, Column, Draw, Drivers, Number};
use crate::particles::update::{Animation, Body, Inherited, NodeModules, OverLifeStart};

/// No particle lasts longer, lingering included. At the highest tick rate, the stream's lives reach a little further.
const SECONDS_MAX: f32 = 4200.0;

/// How long a node's particles last, in subticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lives {
    /// The shortest life, without lingering.
    shortest: u32,
    /// The longest life, without lingering.
    longest: u32,
    /// How long a particle stays after its life is over.
    pub(crate) linger: u32,
    /// Whether particles are born at the very end of a tick, as animated ones are unless they have `mid_tick`.
    pub(crate) is_whole_ticks: bool,
    subticks_per_second: f32,
}

impl Lives {
    pub(crate) fn new(emitter: &Emitter, file: &EffectFile, is_animated: bool, rate: TickRate) -> Self {
        let subticks_per_second = (rate.per_second() * SUBTICKS) as f32;
        let is_whole_ticks = is_animated && !emitter.birth.mid_tick;
        let mut lives = Self { shortest: 0, longest: 0, linger: 0, is_whole_ticks, subticks_per_second };
        let [shortest, longest] = emitter.birth.life.bounds(file).map(|seconds| lives.subticks(seconds));
        // A spread is cut to whole subticks, so one more covers its rounding.
        let spread = emitter.closed_form.map_or(0.0, |form| form.life_spread);
        let spread = if spread > 0.0 { lives.subticks(spread) + 1 } else { 0 };
        lives.shortest = shortest.saturating_sub(spread).max(is_animated.into());
        lives.longest = (longest + spread).max(is_animated.into());
        let linger = emitter.animate.as_ref().map_or(0.0, |animate| animate.linger);
        let linger_max = lives.subticks(SECONDS_MAX).saturating_sub(lives.longest);
        lives.linger = ((linger.min(SECONDS_MAX) * subticks_per_second).ceil() as u32).min(linger_max);
        lives
    }

    #[inline(always)]
    fn subticks(&self, seconds: f32) -> u32 {
        (seconds * self.subticks_per_second + 0.5) as u32
    }

    /// Returns the least and the most that a particle lasts, lingering included.
    pub(crate) fn bounds(&self) -> [u32; 2] {
        [self.shortest + self.linger, self.longest + self.linger]
    }

    /// Returns a life in the seconds that its fraction is measured against.
    #[inline(always)]
    fn seconds(&self, life: u32) -> f32 {
        life.max(1) as f32 / self.subticks_per_second
    }

    /// Returns the least and the most seconds of a life, without lingering.
    pub(crate) fn life_seconds(&self) -> [f32; 2] {
        [self.seconds(self.shortest), self.seconds(self.longest)]
    }

    /// Returns the clocks of a particle that has an age and goes at `end`, both in subticks.
    pub(crate) fn clocks(&self, age: u32, end: u32) -> Clocks<f32> {
        Clocks::new(age as f32, (end - self.linger).max(1) as f32, self.subticks_per_second)
    }

    /// Returns the greatest age in seconds that a particle is evaluated at. A parent's last can be a tick past its end.
    pub(crate) fn age_max(&self) -> f32 {
        (self.bounds()[1] + SUBTICKS) as f32 / self.subticks_per_second
    }

    /// Returns the last age at which the transform of a particle that is born at `phase` and lasts for `end` changes.
    ///
    /// An animated one still moves and emits in the tick that it ends in.
    #[inline(always)]
    fn last_age(&self, phase: u32, end: u32) -> u32 {
        let last_living = phase + end.saturating_sub(phase + 1) / SUBTICKS * SUBTICKS;
        if self.is_whole_ticks { last_living + SUBTICKS } else { last_living }
    }
}

/// The emitter's pose at a birth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    /// The emitter's rotation, in the world's axes.
    pub(crate) rotation: Quaternion<f32>,
    /// The emitter's position, in the buffer's space.
    pub(crate) position: Vec3,
}

/// Where and when a birth happens, in the space and units of its buffer.
pub(crate) struct Origin {
    pub(crate) inherited: Inherited,
    pub(crate) launch: Launch,
    /// The emitter's axes.
    pub(crate) axes: Mat3,
    /// The velocity of the emitter, or of the parent particle.
    pub(crate) velocity: Vec3,
    /// The emitter's sampled movement, which `inherit_movement` takes.
    pub(crate) movement: Vec3,
    /// The parent particle's tint.
    pub(crate) tint: Vec3,
    /// The tick that it is born in, counted from 1 at its root emitter's start.
    pub(crate) tick: Tick,
    /// How long before that tick's end it is born.
    pub(crate) seconds_ago: f32,
}

/// What a birth has beside its row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Newborn {
    /// The particle's age at the end of its tick, in subticks.
    pub(crate) phase: u32,
    /// The age at which it goes, in subticks.
    pub(crate) end: u32,
    /// What its children inherit as `inherit_tint`.
    pub(crate) tint: Vec3,
}

/// Where a child's shape is, from its parent particle. A root's is a part of its emitter's pose.
#[derive(Clone, Copy, Debug)]
struct Placement {
    offset: Vec3,
    axes: Mat3,
}

/// How one node's particles start. The fields that have no comment are the file's keys.
#[derive(Debug)]
pub(crate) struct BirthRule {
    shape: Shape,
    /// The model that a `surface` shape lies on. It is empty for any other.
    surface: Surface,
    adjustment: Option<Box<Adjustment>>,
    /// Where the shape is; `None` if it is at the emitter or the parent, and not rotated.
    placement: Option<Placement>,
    is_aligned: bool,
    speed: Number,
    speed_variation: f32,
    velocity: Vec3,
    pivot: f32,
    inherit_velocity: Option<Inherit>,
    inherit_movement: Option<Inherit>,
    life: Number,
    /// The seconds of the emitter's time in which all births draw the same life.
    shared_life: Option<f32>,
    /// What a closed form may add to the life, or take from it, in seconds.
    life_spread: f32,
    pub(crate) lives: Lives,
    tints: Vec<Vec3>,
    inherit_tint: bool,
    /// The columns that a birth draws, in order.
    draws: Vec<(Column, Draw)>,
}

/// A birth's place and velocity, in the axes of its emitter or of its parent.
#[derive(Clone, Copy)]
struct LocalStart {
    position: Vec3,
    velocity: Vec3,
}

impl BirthRule {
    /// Makes a node's rule. `draws` are those of all the node's channels.
    pub(crate) fn new(
        emitter: &Emitter,
        effect: &Effect,
        is_child: bool,
        lives: Lives,
        draws: Vec<(Column, Draw)>,
    ) -> Self {
        let birth = &emitter.birth;
        let placement =
            Placement { offset: emitter.position.into(), axes: axes(euler(emitter.rotation.map(f32::from))) };
        let is_displaced = placement.offset != Vec3::ZERO || placement.axes != Mat3::IDENTITY;
        Self {
            shape: emitter.shape.clone(),
            surface: effect.surface(emitter).map(|mesh| Surface::of(&mesh.model)).unwrap_or_default(),
            adjustment: Adjustment::of(emitter).map(Box::new),
            placement: (is_child && is_displaced).then_some(placement),
            is_aligned: emitter.animate.as_ref().is_some_and(|animate| animate.aligned),
            speed: Number::new(&birth.speed, effect.file()),
            speed_variation: birth.speed_variation,
            velocity: birth.velocity.into(),
            pivot: birth.pivot,
            inherit_velocity: birth.inherit_velocity,
            inherit_movement: birth.inherit_movement,
            life: Number::new(&birth.life, effect.file()),
            shared_life: birth.shared_life,
            life_spread: emitter.closed_form.map_or(0.0, |form| form.life_spread),
            lives,
            tints: birth.tints.iter().map(|tint| tint.0.into()).collect(),
            inherit_tint: birth.inherit_tint,
            draws,
        }
    }

    /// Whether a birth takes on any velocity from outside.
    pub(crate) fn inherits_velocity(&self) -> bool {
        self.inherit_velocity.or(self.inherit_movement).is_some()
    }

    /// Fills the node's own columns of one birth, as it is at its own moment.
    #[inline(always)]
    pub(crate) fn spawn(
        &self,
        row: &mut [f32],
        modules: &NodeModules,
        color: Option<&BirthColor>,
        origin: &Origin,
        order: BirthOrder,
        randomness: &mut BirthRandomness<'_>,
    ) -> Newborn {
        if modules.animation.is_some() {
            // What drifts starts at nothing, and the row has held other births.
            for column in &modules.state {
                row[column.0] = 0.0;
            }
        }
        let mut birthplace = shape::sample(&self.shape, &self.surface, order, &mut randomness.random);
        if let Some(adjustment) = &self.adjustment {
            birthplace = adjustment.apply(birthplace, &mut randomness.random);
        }
        let start = self.local_start(&birthplace, randomness.drivers, &mut randomness.random);
        let inherited_velocity = self.inherited_velocity(origin, &mut randomness.random);
        let life = self.draw_life(randomness);
        randomness.life_seconds = self.lives.seconds(life);
        let mut tint = self.draw_tint(origin.tint, &mut randomness.random);
        if let Some(color) = color {
            if let Some((gradient, alpha_column)) = &color.gradient {
                let [red, green, blue, alpha] = gradient.draw(randomness.drivers, &mut randomness.random);
                tint *= Vec3::new(red, green, blue);
                row.set(*alpha_column, alpha);
            }
            row.set_vector(color.columns, (tint * color.shade.draw(randomness.drivers, &mut randomness.random)).into());
        }
        for (column, draw) in &self.draws {
            row[column.0] = draw.draw(row, randomness);
        }

        let seconds_ago = if self.lives.is_whole_ticks { 0.0 } else { origin.seconds_ago };
        let phase = ((seconds_ago * self.lives.subticks_per_second) as u32).min(SUBTICKS - 1);
        let end = life + self.lives.linger;
        if let Some(timing) = modules.timing {
            row.set(timing.age, phase as f32);
            row.set(timing.life, life.max(1) as f32);
            row.set(timing.last_age, self.lives.last_age(phase, end) as f32);
        }
        modules.inheritance.inherit(row, &origin.inherited);
        if let Some(launch) = modules.launch {
            row.set_quaternion(launch, origin.launch.rotation);
            row.set_vector(launch.plus(4), origin.launch.position.into());
        }

        // An animated particle is placed and launched within its base, and any other in its buffer's space.
        let mut body = Body { position: Vec3::ZERO.into(), velocity: inherited_velocity.into() };
        match &modules.animation {
            Some(animation) => self.place_within_base(row, animation, &birthplace, start, &mut randomness.random),
            None => {
                // A base that has a position carries the parent's already.
                let anchor = if modules.inheritance.has_position() {
                    Vec3::ZERO
                } else {
                    origin.inherited.parent.position.into()
                };
                body.position = (anchor + origin.axes * start.position).into();
                body.velocity = (origin.axes * start.velocity + inherited_velocity).into();
            }
        }
        if let Some(module) = &modules.body {
            let unaged = seconds_ago - phase as f32 / self.lives.subticks_per_second;
            module.launch(row, body, Tick(origin.tick.0 - 1), unaged);
        }
        if let Some(over_life) = &modules.over_life {
            over_life.launch(row, &self.over_life_start(modules, origin, seconds_ago));
        }
        if let Some(form) = &modules.closed_form {
            let axes = self.placement.map_or(origin.axes, |placement| origin.axes * placement.axes);
            form.draw(row, &axes, &mut Random::new(!randomness.particle_seed));
        }
        Newborn { phase, end, tint }
    }

    /// Returns where the emitter is, and when, for a birth `seconds_ago` before the end of its tick.
    fn over_life_start(&self, modules: &NodeModules, origin: &Origin, seconds_ago: f32) -> OverLifeStart {
        // Forces on a particle that is attached to its parent measure from there.
        let is_attached = modules.inheritance.bonds.inherit.position == Bond::Always;
        let anchor = if is_attached { Vec3::ZERO } else { origin.inherited.parent.position.into() };
        let placement = self.placement.unwrap_or(Placement { offset: Vec3::ZERO, axes: Mat3::IDENTITY });
        OverLifeStart {
            emitter_position: anchor + origin.axes * placement.offset,
            emitter_axes: origin.axes * placement.axes,
            world_rotation: origin.launch.rotation,
            seconds: origin.tick.0 as f64 * f64::from(modules.tick_seconds) - f64::from(seconds_ago),
        }
    }

    /// Draws a birth's speed, and returns where and how fast it starts.
    #[inline(always)]
    fn local_start(&self, birthplace: &Birthplace, drivers: Drivers<'_>, random: &mut Random) -> LocalStart {
        let mut direction = birthplace.direction;
        if self.pivot != 0.0 {
            direction = (birthplace.position - Vec3::Y * self.pivot).normalize_or_zero();
        }
        let speed = self.speed.draw(drivers, random) * random.varied(self.speed_variation);
        let velocity = direction * speed + self.velocity;
        match self.placement {
            Some(Placement { offset, axes }) => {
                LocalStart { position: offset + axes * birthplace.position, velocity: axes * velocity }
            }
            None => LocalStart { position: birthplace.position, velocity },
        }
    }

    #[inline(always)]
    fn inherited_velocity(&self, origin: &Origin, random: &mut Random) -> Vec3 {
        let mut velocity = Vec3::ZERO;
        for (inherit, given) in [(self.inherit_velocity, origin.velocity), (self.inherit_movement, origin.movement)] {
            if let Some(Inherit { scale, variation }) = inherit {
                velocity += given * (scale * random.varied(variation));
            }
        }
        velocity
    }

    /// Draws a life in subticks, without lingering.
    #[inline(always)]
    fn draw_life(&self, randomness: &mut BirthRandomness<'_>) -> u32 {
        let BirthRandomness { random, drivers, emitter_seed, .. } = randomness;
        // Birth indices take the emitter's seeds below 2³², so the spans of a shared life take those above.
        let span = self.shared_life.map(|seconds| (1 << 32) + u64::from((drivers.time / f64::from(seconds)) as u32));
        let mut shared = span.map(|span| Random::new(derive_seed(*emitter_seed, span)));
        let mut life = self.lives.subticks(self.life.draw(*drivers, shared.as_mut().unwrap_or(random)));
        if self.life_spread > 0.0 {
            let spread = self.life_spread * random.signed() * self.lives.subticks_per_second;
            life = life.saturating_add_signed(spread as i32);
        }
        life.max(self.lives.shortest)
    }

    #[inline(always)]
    fn draw_tint(&self, parent_tint: Vec3, random: &mut Random) -> Vec3 {
        let inherited = if self.inherit_tint { parent_tint } else { Vec3::ONE };
        match self.tints.len() {
            0 => inherited,
            count => inherited * self.tints[random.below(count as u32) as usize],
        }
    }

    /// Fills the columns of an animated particle's place, launch and facing.
    fn place_within_base(
        &self,
        row: &mut [f32],
        animation: &Animation,
        birthplace: &Birthplace,
        start: LocalStart,
        random: &mut Random,
    ) {
        if let Some(column) = animation.place {
            row.set_vector(column, start.position.into());
        }
        if let Some(column) = animation.launch_velocity {
            row.set_vector(column, start.velocity.into());
        }
        if let Some(column) = animation.facing {
            let shape_axes = self.placement.map_or(Mat3::IDENTITY, |placement| placement.axes);
            let facing = if self.is_aligned { shape_axes * birthplace.axes() } else { shape_axes };
            row.set_quaternion(column, Quaternion::of_axes(facing));
        }
        if let Some(turn) = &animation.turn {
            let axis = Vec3::from(turn.axis_ranges.map(|range| random.between(range)));
            row.set_vector(turn.axis, axis.normalize_or(Vec3::Y).into());
        }
    }
}

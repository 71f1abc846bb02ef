//! One tick under the forces and collisions of `motion`.
//!
//! # How it works
//! A step has three parts, which a body that other modules move too takes separately:
//!
//! 1. `accelerate`: `position += velocity·dt + acceleration·dt²/2`, then `velocity += acceleration·dt`, and then drag;
//! 2. `collide`: the level ground in the vector itself, and then any [`Obstacles`];
//! 3. `settle`: tiny speeds become zero, and a particle dies if it has passed its emitter or left its reach.

use emberline_effects::format::{self, Collision, Follow, Space};
use emberline_proto::{Tick, TickRate};
use glam::{Vec3, Vec4};

use super::regions::DeadlyRegions;
use crate::math::{Quaternion, Real, V3, sin_turns};

/// A position and a velocity in the buffer's space, in units of the instance's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Body<R> {
    pub(crate) position: V3<R>,
    pub(crate) velocity: V3<R>,
}

/// All that forces read from outside the particle, in the buffer's space. A change disturbs the buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inputs<R> {
    pub(crate) wind: V3<R>,
    /// The level ground's height above the buffer's origin.
    pub(crate) ground: R,
    /// The emitter's position.
    pub(crate) emitter: V3<R>,
    /// How far the emitter drags particles in a tick.
    pub(crate) carry: V3<R>,
    /// What turns the buffer's axes into the world's.
    pub(crate) turn: Quaternion<R>,
}

impl Default for Inputs<f32> {
    fn default() -> Self {
        Self {
            wind: V3::default(),
            ground: 0.0,
            emitter: V3::default(),
            carry: V3::default(),
            turn: Quaternion::IDENTITY,
        }
    }
}

/// Which inputs a node's particles, or the ancestors that they follow, depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reads {
    pub(crate) wind: bool,
    pub(crate) ground: bool,
    pub(crate) emitter: bool,
    pub(crate) follow: Option<Follow>,
    pub(crate) turn: bool,
}

impl Reads {
    /// Whether any event can change a particle's future.
    #[inline(always)]
    pub(crate) fn any(&self) -> bool {
        self.wind | self.ground | self.emitter | self.follow.is_some()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            wind: self.wind || other.wind,
            ground: self.ground || other.ground,
            emitter: self.emitter || other.emitter,
            follow: self.follow.or(other.follow),
            turn: self.turn || other.turn,
        }
    }
}

/// A body after one step.
#[derive(Clone, Copy)]
pub(crate) struct Stepped<R: Real> {
    pub(crate) body: Body<R>,
    /// Whether the particle dies in this step.
    pub(crate) dead: R::Mask,
    /// Whether the particle hits something in this step, and is not just resting on it.
    pub(crate) hit: R::Mask,
}

/// What particles may hit beside the level ground.
pub(crate) trait Obstacles<R: Real> {
    /// Returns the step from `before`, changed by what it meets.
    fn deflect(&self, forces: &Forces, before: Body<R>, stepped: Stepped<R>) -> Stepped<R>;
}

/// A world with nothing to hit beside the level ground.
pub(crate) struct NoObstacles;

impl<R: Real> Obstacles<R> for NoObstacles {
    #[inline(always)]
    fn deflect(&self, _: &Forces, _: Body<R>, stepped: Stepped<R>) -> Stepped<R> {
        stepped
    }
}

/// A field of swirling acceleration.
#[derive(Clone, Copy, Debug)]
struct Turbulence {
    strength: f32,
    turns_per_metre: f32,
    /// The field repeats after this many ticks; 1 for a still one.
    period_ticks: u32,
    turns_per_tick: f32,
}

/// A node's forces. Those that it lacks are `None`, and cost nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forces {
    /// This and `spring` have a fourth part of 0. Scalar code loads four numbers at once, and if the fourth were some
    /// other field that reads as a denormal, a step would take twice as long.
    acceleration: Vec4,
    drag: Option<f32>,
    wind: Option<f32>,
    attraction: Option<f32>,
    spring: Option<Vec4>,
    turbulence: Option<Turbulence>,
    pub(super) collision: Option<Collision>,
    die_past_emitter: bool,
    deadly_regions: Option<DeadlyRegions>,
    follow: Option<Follow>,
    /// Whether the emitter moves within the buffer's space, instead of being its origin.
    free_of_emitter: bool,
    /// A particle that goes into the ground slower than this settles instead of bouncing.
    pub(super) hit_speed: f32,
    /// A particle that is further than this from the buffer's origin is removed.
    reach: f32,
}

/// Slower than this is at rest. Otherwise decay would end in denormals, which are slow, and never in stillness.
const REST_SPEED: f32 = 1e-6;

impl Forces {
    /// `is_attached` says whether the particles' positions are added to their parents'.
    pub(crate) fn new(motion: &format::Motion, space: Space, is_attached: bool, rate: TickRate, reach: f32) -> Self {
        let nonzero = |value: f32| (value != 0.0).then_some(value);
        let acceleration = Vec3::from(motion.acceleration) - Vec3::Y * motion.gravity;
        let ticks_per_second = rate.per_second() as f32;
        let turbulence = motion.turbulence.map(|field| {
            // The clock counts whole ticks in an `f32`, which bounds the period.
            let period_ticks = nonzero(field.frequency)
                .map_or(1.0, |frequency| (ticks_per_second / frequency).round().clamp(2.0, 4e6));
            Turbulence {
                strength: field.strength,
                turns_per_metre: 1.0 / field.wavelength,
                period_ticks: period_ticks as u32,
                turns_per_tick: 1.0 / period_ticks,
            }
        });
        Self {
            acceleration: acceleration.extend(0.0),
            drag: nonzero(motion.drag),
            wind: nonzero(motion.wind),
            attraction: nonzero(motion.attraction),
            spring: (motion.spring != [0.0; 3]).then(|| Vec3::from(motion.spring).extend(0.0)),
            turbulence,
            collision: motion.collision,
            die_past_emitter: motion.die_past_emitter,
            deadly_regions: DeadlyRegions::new(motion, space == Space::World),
            follow: motion.follow,
            free_of_emitter: space == Space::World && !is_attached,
            // This is more than a resting particle gains in a tick, so that it does not bounce for ever.
            hit_speed: 0.25 + 1.5 * acceleration.y.abs() / ticks_per_second,
            reach,
        }
    }

    /// Returns gravity, with any other acceleration that is the same everywhere.
    #[inline(always)]
    pub(super) fn steady_acceleration(&self) -> Vec3 {
        self.acceleration.truncate()
    }

    pub(crate) fn reads(&self) -> Reads {
        let seeks_emitter = self.attraction.is_some() || self.spring.is_some() || self.die_past_emitter;
        Reads {
            wind: self.wind.is_some(),
            ground: self.collision.is_some(),
            emitter: (self.free_of_emitter && seeks_emitter)
                || self.deadly_regions.is_some_and(|regions| regions.is_in_world),
            follow: self.follow,
            turn: false,
        }
    }

    /// Whether there is nothing but a steady acceleration.
    pub(crate) fn is_steady(&self) -> bool {
        let is_pulled = self.attraction.is_some() || self.spring.is_some() || self.turbulence.is_some();
        let may_die = self.die_past_emitter || self.deadly_regions.is_some();
        !(is_pulled || self.drag.is_some() || may_die || self.reads().any())
    }

    /// Whether a step depends on which tick it is.
    #[inline(always)]
    pub(crate) fn is_timed(&self) -> bool {
        self.turbulence.is_some_and(|field| field.period_ticks > 1)
    }

    /// Returns where the turbulence is in its cycle during the step that follows `tick`.
    #[inline(always)]
    pub(crate) fn clock(&self, tick: Tick) -> f32 {
        match self.turbulence {
            Some(field) if self.is_timed() => (tick.0 % u64::from(field.period_ticks)) as f32,
            _ => 0.0,
        }
    }

    /// Returns the turbulence's clock for the next step.
    #[inline(always)]
    pub(crate) fn next_clock<R: Real>(&self, clock: R) -> R {
        let Some(field) = self.turbulence else { return clock };
        R::choose(clock.below(clock.constant((field.period_ticks - 1) as f32)), clock + 1.0, clock.constant(0.0))
    }

    #[inline(always)]
    fn offset_from_emitter<R: Real>(&self, position: V3<R>, inputs: &Inputs<R>) -> V3<R> {
        if self.free_of_emitter { position - inputs.emitter } else { position }
    }

    #[inline(always)]
    fn acceleration<R: Real>(&self, position: V3<R>, inputs: &Inputs<R>, clock: R) -> V3<R> {
        let mut total = V3::splat(clock, self.steady_acceleration());
        if let Some(wind) = self.wind {
            total = total + inputs.wind * clock.constant(wind);
        }
        if let Some(spring) = self.spring {
            let offset = self.offset_from_emitter(position, inputs);
            total = total - V3 { x: offset.x * spring.x, y: offset.y * spring.y, z: offset.z * spring.z };
        }
        if let Some(attraction) = self.attraction {
            let offset = self.offset_from_emitter(position, inputs);
            // Within a centimetre the pull fades out, since its direction is undefined at the emitter.
            total = total - offset * (clock.constant(attraction) / (offset.dot(offset) + 1e-4).root());
        }
        if let Some(field) = self.turbulence {
            // Each axis depends only on the other two, so the field has no divergence and does not clump particles.
            // The uneven wavelengths keep it from repeating visibly.
            let V3 { x, y, z } = position * clock.constant(field.turns_per_metre);
            let time = clock * field.turns_per_tick;
            let waves = V3 {
                x: sin_turns(y + time) + sin_turns(z * 1.19 - (time + 0.31)),
                y: sin_turns(z * 0.87 + (time + 0.57)) + sin_turns(x * 1.09 - time),
                z: sin_turns(x * 0.93 + (time + 0.19)) + sin_turns(y * 1.13 - (time + 0.77)),
            };
            total = total + waves * clock.constant(field.strength * 0.5);
        }
        total
    }

    /// Advances a body that nothing else moves by `seconds`: a whole tick, or what is left of one after a birth.
    #[inline(always)]
    pub(crate) fn step<R: Real>(
        &self,
        before: Body<R>,
        inputs: &Inputs<R>,
        obstacles: &impl Obstacles<R>,
        clock: R,
        seconds: f32,
    ) -> Stepped<R> {
        let moved = self.accelerate(before, inputs, clock, seconds);
        let mut stepped = self.settle(before, self.collide(before, moved, inputs, obstacles), inputs);
        stepped.dead = stepped.dead | self.is_deadly(stepped.body.position, inputs);
        stepped
    }

    /// Takes the first part of a step: where the forces alone take a body.
    #[inline(always)]
    pub(super) fn accelerate<R: Real>(&self, before: Body<R>, inputs: &Inputs<R>, clock: R, seconds: f32) -> Body<R> {
        let acceleration = self.acceleration(before.position, inputs, clock);
        let position = before.position
            + before.velocity * clock.constant(seconds)
            + acceleration * clock.constant(0.5 * seconds * seconds);
        let mut velocity = before.velocity + acceleration * clock.constant(seconds);
        if let Some(drag) = self.drag {
            velocity = velocity * clock.constant(1.0 - (drag * seconds).min(1.0));
        }
        Body { position: self.dragged_by_emitter(position, inputs), velocity }
    }

    /// Returns a position with the share of the emitter's movement that a particle follows in a step.
    #[inline(always)]
    pub(super) fn dragged_by_emitter<R: Real>(&self, position: V3<R>, inputs: &Inputs<R>) -> V3<R> {
        if self.follow.is_some() { position + inputs.carry } else { position }
    }

    /// Takes the second part of a step: what the body meets on the way. Both bodies are in the world's axes.
    #[inline(always)]
    pub(super) fn collide<R: Real>(
        &self,
        before: Body<R>,
        moved: Body<R>,
        inputs: &Inputs<R>,
        obstacles: &impl Obstacles<R>,
    ) -> Stepped<R> {
        let Body { mut position, velocity } = moved;
        let zero = position.y.constant(0.0);
        let Some(collision) = self.collision else {
            return Stepped { body: moved, dead: zero.never(), hit: zero.never() };
        };
        let touching = position.y.below(inputs.ground);
        let hit = touching & velocity.y.below(zero.constant(-self.hit_speed));
        let rebound = R::choose(hit, velocity.y * -collision.bounce, velocity.y.most(zero));
        let after = V3 { x: velocity.x * collision.slide, y: rebound, z: velocity.z * collision.slide };
        position.y = R::choose(touching, inputs.ground, position.y);
        let body = Body { position, velocity: V3::choose(touching, after, velocity) };
        let dead = if collision.die { touching } else { zero.never() };
        obstacles.deflect(self, before, Stepped { body, dead, hit })
    }

    /// Takes the last part of a step: the body comes to rest, or dies of where it has got to.
    #[inline(always)]
    pub(super) fn settle<R: Real>(&self, before: Body<R>, mut stepped: Stepped<R>, inputs: &Inputs<R>) -> Stepped<R> {
        let Body { position, velocity } = stepped.body;
        if self.drag.is_some() || self.collision.is_some() {
            stepped.body.velocity = V3 { x: rested(velocity.x), y: rested(velocity.y), z: rested(velocity.z) };
        }
        if self.die_past_emitter {
            let outward = before.velocity.dot(self.offset_from_emitter(position, inputs));
            stepped.dead = stepped.dead | outward.constant(0.0).below(outward);
        }
        stepped.dead = stepped.dead | !self.reaches(position);
        stepped
    }

    /// Whether a particle dies at a position in the buffer's space.
    #[inline(always)]
    pub(super) fn is_deadly<R: Real>(&self, position: V3<R>, inputs: &Inputs<R>) -> R::Mask {
        match &self.deadly_regions {
            Some(regions) => regions.kill(position, inputs.emitter),
            None => position.x.never(),
        }
    }

    /// Whether a position is within the buffer's reach. It is false for NaN.
    #[inline(always)]
    pub(crate) fn reaches<R: Real>(&self, position: V3<R>) -> R::Mask {
        position.dot(position).below(position.x.constant(self.reach * self.reach))
    }
}

/// Returns zero for a speed that counts as rest, and otherwise the speed.
#[inline(always)]
pub(super) fn rested<R: Real>(speed: R) -> R {
    R::choose(speed.magnitude().below(speed.constant(REST_SPEED)), speed.constant(0.0), speed)
}

impl<R: Real> Body<R> {
    /// Returns this body in the space that `carrier` moves in.
    #[inline(always)]
    pub(crate) fn plus(self, carrier: Self) -> Self {
        Self { position: self.position + carrier.position, velocity: self.velocity + carrier.velocity }
    }

    /// Returns this body as `carrier` sees it.
    #[inline(always)]
    pub(crate) fn minus(self, carrier: Self) -> Self {
        Self { position: self.position - carrier.position, velocity: self.velocity - carrier.velocity }
    }
}

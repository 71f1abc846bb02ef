//! One tick of a particle's motion: the only definition, for one particle or a vector of them.

use emberline_effects::format::{self, Collision};
use emberline_proto::{Tick, TickRate};
use glam::Vec3;

use super::Obstacles;
use crate::math::{Real, V3, sin_turns};

/// Positions and velocities are in the pool's frame, in units of the instance's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Body<R> {
    pub(crate) position: V3<R>,
    pub(crate) velocity: V3<R>,
}

/// The most ancestors that a particle can follow.
pub(crate) const GHOSTS_MAX: usize = 3;

/// A particle's own copy of an ancestor that it follows. Stepping the copy tells the ancestor's future exactly,
/// without looking at another pool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ghost<R> {
    pub(crate) body: Body<R>,
    /// It stops where the ancestor dies.
    pub(crate) ticks_left: R,
}

/// All that motion reads from outside the particle, in the pool's frame. A change disturbs the pool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inputs<R> {
    pub(crate) wind: V3<R>,
    pub(crate) ground: R,
    pub(crate) emitter: V3<R>,
    /// How far the emitter drags particles in a tick.
    pub(crate) carry: V3<R>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stepped<R: Real> {
    pub(crate) body: Body<R>,
    /// It dies in this step.
    pub(crate) dead: R::Truth,
    /// It hits the ground in this step, and is not just resting on it.
    pub(crate) hit: R::Truth,
}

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
pub(crate) struct Motion {
    acceleration: Vec3,
    drag: Option<f32>,
    wind: Option<f32>,
    attraction: Option<f32>,
    spring: Option<Vec3>,
    turbulence: Option<Turbulence>,
    pub(super) collision: Option<Collision>,
    die_past_emitter: bool,
    carried: bool,
    /// The emitter moves within the frame, instead of being its origin.
    free_of_emitter: bool,
    /// Slower than this into the ground, a particle settles instead of bouncing.
    pub(super) hit_speed: f32,
    /// Further than this from the frame's origin, a particle is removed.
    pub(crate) reach: f32,
}

/// Slower than this is at rest. Otherwise decay would end in denormals, which are slow, and never in stillness.
const REST_SPEED: f32 = 1e-6;

impl Motion {
    pub(crate) fn new(emitter: &format::Emitter, rate: TickRate, reach: f32) -> Self {
        let motion = &emitter.motion;
        let nonzero = |value: f32| (value != 0.0).then_some(value);
        let acceleration = Vec3::from(motion.acceleration) - Vec3::Y * motion.gravity;
        let ticks_per_second = rate.per_second() as f32;
        let turbulence = motion.turbulence.map(|field| {
            let period_ticks = nonzero(field.frequency).map_or(1.0, |f| (ticks_per_second / f).round().clamp(2.0, 4e6));
            Turbulence {
                strength: field.strength,
                turns_per_metre: 1.0 / field.wavelength,
                period_ticks: period_ticks as u32,
                turns_per_tick: 1.0 / period_ticks,
            }
        });
        Self {
            acceleration,
            drag: nonzero(motion.drag),
            wind: nonzero(motion.wind),
            attraction: nonzero(motion.attraction),
            spring: (motion.spring != [0.0; 3]).then(|| motion.spring.into()),
            turbulence,
            collision: motion.collision,
            die_past_emitter: motion.die_past_emitter,
            carried: motion.follow.is_some(),
            free_of_emitter: emitter.space == format::Space::World,
            hit_speed: 0.25 + 1.5 * acceleration.y.abs() / ticks_per_second,
            reach,
        }
    }

    pub(crate) fn reads_wind(&self) -> bool {
        self.wind.is_some()
    }

    pub(crate) fn reads_ground(&self) -> bool {
        self.collision.is_some()
    }

    pub(crate) fn reads_emitter(&self) -> bool {
        self.free_of_emitter && (self.attraction.is_some() || self.spring.is_some() || self.die_past_emitter)
    }

    /// Whether a step depends on which tick it is.
    #[inline(always)]
    pub(crate) fn is_timed(&self) -> bool {
        self.turbulence.is_some_and(|field| field.period_ticks > 1)
    }

    /// Where the field is in its cycle during the step that follows `tick`.
    #[inline(always)]
    pub(crate) fn clock(&self, tick: Tick) -> f32 {
        self.turbulence.filter(|_| self.is_timed()).map_or(0.0, |field| (tick.0 % u64::from(field.period_ticks)) as f32)
    }

    /// The clock of the next step.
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
        let mut total = position.constant(self.acceleration);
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

    /// Advances a body by `seconds`: a whole tick, or what is left of one after a birth.
    #[inline(always)]
    pub(crate) fn step<R: Real>(
        &self,
        before: Body<R>,
        inputs: &Inputs<R>,
        obstacles: &impl Obstacles<R>,
        clock: R,
        seconds: f32,
    ) -> Stepped<R> {
        let zero = clock.constant(0.0);
        let never = zero.below(zero);
        let acceleration = self.acceleration(before.position, inputs, clock);
        let mut position = before.position
            + before.velocity * zero.constant(seconds)
            + acceleration * zero.constant(0.5 * seconds * seconds);
        let mut velocity = before.velocity + acceleration * zero.constant(seconds);
        if let Some(drag) = self.drag {
            velocity = velocity * zero.constant(1.0 - (drag * seconds).min(1.0));
        }
        if self.carried {
            position = position + inputs.carry;
        }
        let (mut dead, mut hit) = (never, never);
        if let Some(collision) = self.collision {
            let touching = position.y.below(inputs.ground);
            hit = touching & velocity.y.below(zero.constant(-self.hit_speed));
            let rebound = R::choose(hit, velocity.y * -collision.bounce, velocity.y.most(zero));
            let after = V3 { x: velocity.x * collision.slide, y: rebound, z: velocity.z * collision.slide };
            velocity = V3::choose(touching, after, velocity);
            position.y = R::choose(touching, inputs.ground, position.y);
            if collision.die {
                dead = touching;
            }
            Stepped { body: Body { position, velocity }, dead, hit } =
                obstacles.deflect(self, before, Stepped { body: Body { position, velocity }, dead, hit });
        }
        if self.drag.is_some() || self.collision.is_some() {
            velocity = V3 { x: rested(velocity.x), y: rested(velocity.y), z: rested(velocity.z) };
        }
        if self.die_past_emitter {
            dead = dead | zero.below(before.velocity.dot(self.offset_from_emitter(position, inputs)));
        }
        Stepped { body: Body { position, velocity }, dead: dead | !self.reaches(position), hit }
    }

    /// False for NaN too.
    #[inline(always)]
    pub(crate) fn reaches<R: Real>(&self, position: V3<R>) -> R::Truth {
        position.dot(position).below(position.x.constant(self.reach * self.reach))
    }

    /// Advances a copy of an ancestor that moves by this motion.
    #[inline(always)]
    pub(crate) fn step_ghost<R: Real>(
        &self,
        ghost: Ghost<R>,
        inputs: &Inputs<R>,
        obstacles: &impl Obstacles<R>,
        clock: R,
        seconds: f32,
    ) -> Ghost<R> {
        let zero = clock.constant(0.0);
        let stepped = self.step(ghost.body, inputs, obstacles, clock, seconds);
        let alive = zero.below(ghost.ticks_left) & !stepped.dead;
        let body = Body {
            position: V3::choose(alive, stepped.body.position, ghost.body.position),
            velocity: V3::choose(alive, stepped.body.velocity, V3 { x: zero, y: zero, z: zero }),
        };
        Ghost { body, ticks_left: R::choose(alive, ghost.ticks_left - 1.0, zero) }
    }
}

#[inline(always)]
pub(super) fn rested<R: Real>(speed: R) -> R {
    R::choose(speed.magnitude().below(speed.constant(REST_SPEED)), speed.constant(0.0), speed)
}

impl<R: Real> Body<R> {
    /// This body in the frame that `carrier` moves in.
    #[inline(always)]
    pub(crate) fn carried_by(self, carrier: Self) -> Self {
        Self { position: self.position + carrier.position, velocity: self.velocity + carrier.velocity }
    }
}

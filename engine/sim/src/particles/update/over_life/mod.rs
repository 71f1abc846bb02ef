//! One tick under `motion.over_life`: the forces and velocities that are channels of each particle.
//!
//! # How it works
//! A particle has two velocities. Forces change its *own*, which lasts. The *flow* that carries it is worked out afresh
//! in each step, so it is gone as soon as its channels are 0. A body stores their sum, since that is what collides and
//! what a tail shows, and one more column remembers the flow:
//!
//! ```text
//! own    = stored velocity − last flow, then accelerated, slowed and steered
//! whole  = own + flow, then limited
//! moves by whole × pace × seconds
//! ```
//!
//! The particle moves at the velocity that the step ends with, as in Unity and Godot. With the mean of the step's two
//! velocities, one that is born at 50 m/s under a limit of 1 m/s would leap 0.4 m.
//!
//! The table's centre and axes are kept from the birth. Following the emitter would make each of its moves change the
//! future of every particle, and no moving instance could play a variant.

mod channels;
mod kinematics;
mod limit;
mod noise;

use emberline_effects::format::{self, Space};
use glam::{Mat3, Vec3};

use self::channels::{KEY, VectorChannel, acting};
use self::kinematics::{Situation, direction_from_centre, orbital_velocity, slowed};
use self::limit::SpeedLimit;
use self::noise::Noise;
use super::{Body, Forces, Inputs};
use crate::math::{Quaternion, Real, V3, axes, euler, out_of_line};
use crate::particles::channel::{Channel, ChannelCompiler, CurveReader};
use crate::particles::row::{Attributes, Clocks, Column};

/// A step of no length counts as this many seconds where it is divided by.
const STEP_SECONDS_MIN: f32 = 1e-5;

/// What a birth tells the module, in the buffer's space.
pub(crate) struct OverLifeStart {
    pub(crate) emitter_position: Vec3,
    pub(crate) emitter_axes: Mat3,
    /// The root emitter's rotation in the world.
    pub(crate) world_rotation: Quaternion<f32>,
    /// The seconds since the root emitter began.
    pub(crate) seconds: f64,
}

/// What a step reads beside the row.
#[derive(Clone, Copy)]
pub(super) struct OverLifeStep<'a, R> {
    pub(super) forces: &'a Forces,
    pub(super) inputs: &'a Inputs<R>,
    /// The particle's age at the step's end.
    pub(super) clocks: &'a Clocks<R>,
    /// Where the turbulence of `motion` is in its cycle.
    pub(super) turbulence_clock: R,
    pub(super) seconds: f32,
}

/// The module that evaluates `motion.over_life`. The fields that have no comment are the file's keys, and are `None`
/// if they do nothing.
#[derive(Debug)]
pub(crate) struct OverLife {
    rotation: Mat3,
    centre: Vec3,
    /// The first of seven columns: the rotation of the table's axes, and then its centre.
    frame: Column,
    /// The columns of the emitter's rotation in the world, if the world's axes are needed and are not the buffer's.
    world_rotation: Option<Column>,
    /// The columns of the flow in the latest step.
    flow: Column,
    acceleration: Option<VectorChannel>,
    world_acceleration: Option<VectorChannel>,
    thrust: Option<Channel>,
    outward: Option<Channel>,
    around: Option<Channel>,
    axis: Vec3,
    braking: Option<Channel>,
    square_drag: Option<Channel>,
    limit: Option<SpeedLimit>,
    velocity: Option<VectorChannel>,
    world_velocity: Option<VectorChannel>,
    orbit: Option<VectorChannel>,
    radial: Option<Channel>,
    noise: Option<Noise>,
    pace: Channel,
}

impl OverLife {
    /// Whether the particles of a space need to know how their emitter is rotated in the world.
    pub(crate) fn needs_world_rotation(rule: &format::OverLife, space: Space) -> bool {
        space == Space::Local && rule.world_axes_used().contains(&true)
    }

    pub(super) fn new(rule: &format::OverLife, space: Space, channels: &mut ChannelCompiler<'_>) -> Self {
        Self {
            rotation: axes(euler(rule.rotation.map(f32::from))),
            centre: rule.centre.into(),
            frame: channels.layout.constant(7),
            world_rotation: Self::needs_world_rotation(rule, space).then(|| channels.layout.constant(4)),
            flow: channels.layout.state(3),
            acceleration: VectorChannel::new(&rule.acceleration, channels),
            world_acceleration: VectorChannel::new(&rule.world_acceleration, channels),
            thrust: acting(&rule.thrust, channels),
            outward: acting(&rule.outward, channels),
            around: acting(&rule.around, channels),
            axis: Vec3::from(rule.axis).normalize_or(Vec3::Y),
            braking: acting(&rule.braking, channels),
            square_drag: acting(&rule.square_drag, channels),
            limit: rule.limit.as_ref().map(|limit| SpeedLimit::new(limit, channels)),
            velocity: VectorChannel::new(&rule.velocity, channels),
            world_velocity: VectorChannel::new(&rule.world_velocity, channels),
            orbit: VectorChannel::new(&rule.orbit, channels),
            radial: acting(&rule.radial, channels),
            noise: rule.noise.as_ref().map(|noise| Noise::new(noise, channels)),
            pace: channels.channel(&rule.pace, 1.0, KEY),
        }
    }

    /// Writes what a newborn keeps.
    pub(crate) fn launch(&self, row: &mut [f32], start: &OverLifeStart) {
        let axes = start.emitter_axes * self.rotation;
        row.set_quaternion(self.frame, Quaternion::of_axes(axes));
        row.set_vector(self.frame.plus(4), (start.emitter_position + axes * self.centre).into());
        if let Some(column) = self.world_rotation {
            row.set_quaternion(column, start.world_rotation);
        }
        row.set_vector(self.flow, V3::default());
        if let Some(noise) = &self.noise {
            noise.launch(row, start.seconds);
        }
    }

    /// Takes the first part of a step in place of [`Forces::accelerate`], whose forces act too.
    #[inline(always)]
    pub(super) fn accelerate<R: Real>(
        &self,
        row: &mut (impl Attributes<R> + ?Sized),
        before: Body<R>,
        step: &OverLifeStep<'_, R>,
    ) -> Body<R> {
        out_of_line!(step.clocks.age, {
            let &OverLifeStep { forces, inputs, clocks, turbulence_clock, seconds } = step;
            let reader = &mut CurveReader::new(clocks);
            let situation = Situation {
                axes: row.quaternion(self.frame).axes(),
                offset: before.position - row.vector(self.frame.plus(4)),
            };

            let unforced = Body { velocity: before.velocity - row.vector(self.flow), ..before };
            let acceleration = self.acceleration(row, reader, situation, unforced.velocity);
            let forced = forces.accelerate(unforced, inputs, turbulence_clock, seconds).velocity;
            let mut own = self.braked(row, reader, forced + acceleration * row.constant(seconds), seconds);

            let mut flow = self.flow(row, reader, situation, seconds.max(STEP_SECONDS_MIN));
            if let Some(noise) = &self.noise {
                let swirl = noise.swirl(row, situation, clocks.age);
                own = noise.steered(row, reader, own, swirl, seconds);
                flow = flow + swirl * noise.speed(row, reader);
            }
            row.set_vector(self.flow, flow);

            let mut velocity = own + flow;
            if let Some(limit) = &self.limit {
                velocity = limit.apply(row, reader, situation.axes, velocity, seconds);
            }
            let moved = velocity * (self.pace.value(row, reader) * seconds);
            Body { position: forces.dragged_by_emitter(before.position + moved, inputs), velocity }
        })
    }

    /// Turns a vector of the world into the buffer's space.
    #[inline(always)]
    fn in_buffer<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), of_world: V3<R>) -> V3<R> {
        match self.world_rotation {
            Some(column) => row.quaternion(column).axes().turn_back(of_world),
            None => of_world,
        }
    }

    /// Returns the sum of the table's accelerations, for a particle with an `own` velocity.
    #[inline(always)]
    fn acceleration<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
        Situation { axes, offset }: Situation<R>,
        own: V3<R>,
    ) -> V3<R> {
        let nothing = V3::splat(own.x, Vec3::ZERO);
        let mut total = nothing;
        if let Some(acceleration) = &self.acceleration {
            total = total + axes * acceleration.value(row, reader);
        }
        if let Some(acceleration) = &self.world_acceleration {
            total = total + self.in_buffer(row, acceleration.value(row, reader));
        }
        if let Some(thrust) = &self.thrust {
            total = total + own.normalize_or(nothing) * thrust.value(row, reader);
        }
        if let Some(outward) = &self.outward {
            total = total + direction_from_centre(offset) * outward.value(row, reader);
        }
        if let Some(around) = &self.around {
            let axis = axes * V3::splat(own.x, self.axis);
            total = total + direction_from_centre(axis.cross(offset)) * around.value(row, reader);
        }
        total
    }

    /// Returns a particle's own velocity after `braking` and `square_drag`.
    #[inline(always)]
    fn braked<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
        own: V3<R>,
        seconds: f32,
    ) -> V3<R> {
        if self.braking.is_none() && self.square_drag.is_none() {
            return own;
        }
        let mut deceleration = row.constant(0.0);
        if let Some(braking) = &self.braking {
            deceleration = deceleration + braking.value(row, reader);
        }
        if let Some(drag) = &self.square_drag {
            deceleration = deceleration + drag.value(row, reader) * own.dot(own);
        }
        slowed(own, deceleration.most(row.constant(0.0)) * seconds)
    }

    /// Returns the velocity that carries a particle through a step, but for its noise.
    #[inline(always)]
    fn flow<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        reader: &mut CurveReader<'_, R>,
        Situation { axes, offset }: Situation<R>,
        seconds: f32,
    ) -> V3<R> {
        let mut flow = V3::splat(offset.x, Vec3::ZERO);
        if let Some(velocity) = &self.velocity {
            flow = flow + axes * velocity.value(row, reader);
        }
        if let Some(velocity) = &self.world_velocity {
            flow = flow + self.in_buffer(row, velocity.value(row, reader));
        }
        if let Some(orbit) = &self.orbit {
            flow = flow + orbital_velocity(offset, axes * orbit.value(row, reader), seconds);
        }
        if let Some(radial) = &self.radial {
            let speed_to_centre = offset.length() * (-1.0 / seconds);
            flow = flow + direction_from_centre(offset) * radial.value(row, reader).most(speed_to_centre);
        }
        flow
    }
}

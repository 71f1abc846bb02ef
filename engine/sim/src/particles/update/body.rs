//! The part of a particle's position that its birth's own velocity and `motion` give.

use emberline_proto::Tick;
use glam::Vec3;

use super::{Body, Forces, Inputs, Obstacles, Stepped};
use crate::math::{Real, V3};
use crate::particles::row::{Attributes, Column, Layout};

/// What is around a particle during a step.
pub(crate) struct Environment<'a, R, O> {
    pub(crate) inputs: &'a Inputs<R>,
    pub(crate) obstacles: &'a O,
}

/// How the other modules move a particle during one step.
#[derive(Clone, Copy)]
pub(super) struct CarriedMotion<R> {
    /// The parent that it is attached to, or else the buffer's origin. Forces act relative to this.
    pub(super) anchor: Body<R>,
    /// What its own channels give, from the anchor.
    pub(super) own: Body<R>,
    /// Where the anchor was before the step.
    pub(super) anchor_before: V3<R>,
    /// Where its own channels had it before the step.
    pub(super) own_before: V3<R>,
}

impl<R: Real> CarriedMotion<R> {
    /// Returns a body as forces see it at the step's start: with the motion of its own channels, and from its anchor.
    #[inline(always)]
    pub(super) fn with_own(&self, body: Body<R>) -> Body<R> {
        body.plus(Body { position: self.own_before, ..self.own })
    }
}

/// The module that holds a position and a velocity in the buffer's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyModule {
    /// The first of six columns: the position, and then the velocity.
    pub(crate) columns: Column,
    pub(crate) forces: Forces,
    /// Whether its acceleration is steady, so that the columns keep the birth's values and the flight is a formula of
    /// age.
    pub(crate) is_ballistic: bool,
    /// The column of where its turbulence is in its cycle, if that changes.
    pub(crate) clock: Option<Column>,
    /// Whether the buffer's axes are the emitter's, so that collisions have to turn them into the world's.
    pub(super) is_local: bool,
}

impl BodyModule {
    pub(super) fn new(forces: Forces, is_ballistic: bool, is_local: bool, layout: &mut Layout) -> Self {
        let columns = if is_ballistic { layout.constant(6) } else { layout.state(6) };
        Self { columns, forces, is_ballistic, clock: forces.is_timed().then(|| layout.state(1)), is_local }
    }

    /// Returns the acceleration of a ballistic body.
    pub(crate) fn acceleration(&self) -> Vec3 {
        self.forces.steady_acceleration()
    }

    /// Returns the body that its columns hold.
    #[inline(always)]
    pub(crate) fn stored<R: Real>(&self, row: &(impl Attributes<R> + ?Sized)) -> Body<R> {
        Body { position: row.vector(self.columns), velocity: row.vector(self.columns.plus(3)) }
    }

    #[inline(always)]
    pub(crate) fn store<R: Real>(&self, row: &mut (impl Attributes<R> + ?Sized), body: Body<R>) {
        row.set_vector(self.columns, body.position);
        row.set_vector(self.columns.plus(3), body.velocity);
    }

    /// Writes a newborn's body, for a birth during the step that follows the tick `before`.
    ///
    /// Ages are whole subticks, and `unaged` is the seconds that rounding took from this one's.
    #[inline(always)]
    pub(crate) fn launch(&self, row: &mut [f32], body: Body<f32>, before: Tick, unaged: f32) {
        self.store(row, if self.is_ballistic { self.flight(body, unaged) } else { body });
        if let Some(clock) = self.clock {
            row.set(clock, self.forces.clock(before));
        }
    }

    /// Returns where a ballistic body is after some seconds.
    #[inline(always)]
    fn flight<R: Real>(&self, start: Body<R>, seconds: R) -> Body<R> {
        let acceleration = V3::splat(seconds, self.forces.steady_acceleration());
        Body {
            position: start.position + start.velocity * seconds + acceleration * (seconds * seconds * 0.5),
            velocity: start.velocity + acceleration * seconds,
        }
    }

    /// Returns the body at an age in seconds. One that is not ballistic must have been stepped to that age.
    #[inline(always)]
    pub(super) fn at<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), age: R) -> Body<R> {
        if self.is_ballistic { self.flight(self.stored(row), age) } else { self.stored(row) }
    }

    /// Returns the turbulence's clock for this step, and moves it on for the next.
    #[inline(always)]
    pub(crate) fn take_clock<R: Real>(&self, row: &mut (impl Attributes<R> + ?Sized)) -> R {
        let Some(column) = self.clock else { return row.constant(0.0) };
        let clock = row.number(column);
        row.set(column, self.forces.next_clock(clock));
        clock
    }

    /// Ends the step of a body that other modules move too. `before` and `moved` are from
    /// [`CarriedMotion::with_own`], without and with this step's forces.
    ///
    /// Drag slows all of the particle's own motion, and a collision stops its whole motion, so the body takes up
    /// whatever cancels the rest.
    #[inline(always)]
    pub(super) fn end_carried_step<R: Real>(
        &self,
        before: Body<R>,
        moved: Body<R>,
        carried: &CarriedMotion<R>,
        environment: &Environment<'_, R, impl Obstacles<R>>,
    ) -> Stepped<R> {
        let Environment { inputs, obstacles } = *environment;
        let never = moved.position.x.never();
        let mut stepped = Stepped { body: moved, dead: never, hit: never };
        if self.forces.collision.is_some() {
            let turn = inputs.turn.axes();
            let mut from = before.plus(Body { position: carried.anchor_before, ..carried.anchor });
            let mut to = moved.plus(carried.anchor);
            if self.is_local {
                from = Body { position: turn * from.position, velocity: turn * from.velocity };
                to = Body { position: turn * to.position, velocity: turn * to.velocity };
            }
            stepped = self.forces.collide(from, to, inputs, obstacles);
            // Only the change is turned back, so that a particle that meets nothing gathers no rounding.
            let mut change = stepped.body.minus(to);
            if self.is_local {
                change = Body { position: turn.turn_back(change.position), velocity: turn.turn_back(change.velocity) };
            }
            stepped.body = moved.plus(change);
        }
        stepped = self.forces.settle(before, stepped, inputs);
        stepped.dead = stepped.dead | self.forces.is_deadly(stepped.body.position + carried.anchor.position, inputs);
        Stepped { body: stepped.body.minus(carried.own), ..stepped }
    }
}

//! What an animated particle's velocity channels and fields have added to its position so far.
//!
//! # How it works
//! These velocities have no formula for their sum, so each tick adds `velocity × seconds` to an offset. There are two:
//!
//! | offset | is in | and gathers |
//! | --- | --- | --- |
//! | inner | the particle's base, so it rotates with the parent | velocity channels, and most fields |
//! | outer | the buffer's space | gravity and attractors, which act in the instance's space |

use emberline_effects::format::{self, Space};
use glam::{Mat3, Vec3};

use super::fields::{Field, FieldInput, is_outer};
use super::{Animation, Pass};
use crate::math::{M3, Real, V3, out_of_line};
use crate::particles::channel::ChannelCompiler;
use crate::particles::row::{Attributes, Clocks, Column, Operand};

/// Some fields divide by the length of a step, so none is shorter than this.
const STEP_SECONDS_MIN: f32 = 1e-6;

/// A field, with what each particle keeps for it.
#[derive(Debug)]
struct ActingField {
    field: Field,
    strength: Operand,
    /// The first column of the velocity that this field has given the particle so far.
    velocity: Column,
}

/// The columns that fields in the instance's space need.
#[derive(Clone, Copy, Debug)]
struct Outer {
    /// What those fields have added, in the buffer's space.
    offset: Column,
    /// The particle's whole position at the tick before.
    last_position: Column,
    /// The emitter's rotation and position at the birth.
    launch: Column,
    /// Whether the buffer's space is the instance's own.
    is_local: bool,
}

/// What the drift has added to a particle's position.
pub(super) struct DriftOffsets<R> {
    /// The part that is within the particle's base.
    pub(super) inner: V3<R>,
    /// The part that is in the buffer's space.
    pub(super) outer: V3<R>,
}

/// The module that adds up velocities.
#[derive(Debug)]
pub(super) struct Drift {
    /// What has been added within the base.
    inner: Column,
    /// The place that channels gave at the tick before, for the fields that read a velocity.
    last_place: Option<Column>,
    outer: Option<Outer>,
    has_velocity_channels: bool,
    fields: Vec<ActingField>,
}

/// What a step of the drift reads.
pub(super) struct DriftStep<'a, R: Real> {
    pub(super) animation: &'a Animation,
    pub(super) clocks: &'a Clocks<R>,
    /// The place that its channels give the particle, within its base.
    pub(super) place: V3<R>,
    pub(super) is_running: R::Mask,
    pub(super) pass: Pass,
    /// Whether a birth is before the end of its tick, so that its first step is only the rest of that.
    pub(super) is_mid_tick: bool,
    pub(super) tick_seconds: f32,
}

/// Whether any of these fields acts in the instance's space.
pub(super) fn has_outer_fields(fields: &[format::Field]) -> bool {
    fields.iter().any(is_outer)
}

impl Drift {
    /// Returns `None` if nothing drifts. `launch` must be present if any field is outer.
    pub(super) fn new(
        animation: &Animation,
        fields: &[format::Field],
        space: Space,
        launch: Option<Column>,
        channels: &mut ChannelCompiler<'_>,
    ) -> Option<Self> {
        if fields.is_empty() && !animation.has_velocity() {
            return None;
        }
        let acting = |field: &format::Field| ActingField {
            field: Field::new(field),
            strength: channels.operand(field.strength.ends()),
            velocity: channels.layout.state(3),
        };
        let acting = fields.iter().map(acting).collect();
        let layout = &mut channels.layout;
        let outer = launch.filter(|_| has_outer_fields(fields)).map(|launch| Outer {
            offset: layout.state(3),
            last_position: layout.state(3),
            launch,
            is_local: space == Space::Local,
        });
        Some(Self {
            inner: layout.state(3),
            last_place: (!fields.is_empty()).then(|| layout.state(3)),
            outer,
            has_velocity_channels: animation.has_velocity(),
            fields: acting,
        })
    }

    #[inline(always)]
    pub(super) fn offsets<R: Real>(&self, row: &(impl Attributes<R> + ?Sized)) -> DriftOffsets<R> {
        let outer = match self.outer {
            Some(outer) => row.vector(outer.offset),
            None => V3::splat(row.constant(0.0), Vec3::ZERO),
        };
        DriftOffsets { inner: row.vector(self.inner), outer }
    }

    /// Whether any field reads the position that [`Drift::remember`] keeps.
    #[inline(always)]
    pub(super) fn reads_position(&self) -> bool {
        self.outer.is_some()
    }

    /// Keeps the particle's whole position for the next step.
    #[inline(always)]
    pub(super) fn remember<R: Real>(&self, row: &mut (impl Attributes<R> + ?Sized), position: V3<R>) {
        if let Some(outer) = self.outer {
            row.set_vector(outer.last_position, position);
        }
    }

    /// Adds one tick's drift. Fields act in a particle's first tick too, and velocity channels from its second.
    ///
    /// With `mid_tick` both act from the moment of the birth.
    #[inline(always)]
    pub(super) fn advance<R: Real>(&self, row: &mut (impl Attributes<R> + ?Sized), step: &DriftStep<'_, R>) {
        out_of_line!(step.clocks.age, {
            let step_seconds = match step.pass {
                Pass::Birth(seconds) if step.is_mid_tick => seconds.max(STEP_SECONDS_MIN),
                _ => step.tick_seconds,
            };
            let seconds = row.constant(step_seconds);
            let DriftOffsets { mut inner, outer: mut outer_offset } = self.offsets(row);
            // Drag acts on all of the particle's motion within its base, so that is summed first.
            let mut whole_velocity = V3::splat(seconds, Vec3::ZERO);
            if self.has_velocity_channels {
                whole_velocity = step.animation.velocity(row, step.clocks);
                if step.pass == Pass::Tick || step.is_mid_tick {
                    inner = inner + whole_velocity * seconds;
                }
            }
            if let Some(last_place) = self.last_place {
                if step.pass == Pass::Tick {
                    let per_second = seconds.constant(1.0 / step.tick_seconds);
                    whole_velocity = whole_velocity + (step.place - row.vector(last_place)) * per_second;
                }
                row.set_vector(last_place, step.place);
            }
            for acting in self.fields.iter().filter(|acting| !acting.field.is_outer()) {
                whole_velocity = whole_velocity + row.vector(acting.velocity);
            }

            let inner_position = step.place + inner;
            let mut outer_position = inner_position;
            let mut instance_axes = M3::splat(seconds, Mat3::IDENTITY);
            let mut to_buffer = instance_axes;
            if let Some(outer) = self.outer {
                instance_axes = row.quaternion(outer.launch).axes();
                if !outer.is_local {
                    to_buffer = instance_axes;
                }
                outer_position =
                    to_buffer.turn_back(row.vector(outer.last_position) - row.vector(outer.launch.plus(4)));
            }
            for acting in &self.fields {
                let is_outer = acting.field.is_outer();
                let input = FieldInput {
                    position: if is_outer { outer_position } else { inner_position },
                    own_velocity: row.vector(acting.velocity),
                    whole_velocity,
                    instance_axes,
                    strength: acting.strength.value(row),
                };
                let velocity = input.own_velocity + acting.field.kick(&input, step_seconds);
                row.set_vector(acting.velocity, velocity);
                if is_outer {
                    outer_offset = outer_offset + to_buffer * velocity * seconds;
                } else {
                    inner = inner + velocity * seconds;
                }
            }

            // Once its life is over nothing more is added, so what its fields' velocities become does not matter.
            row.set_vector(self.inner, V3::choose(step.is_running, inner, row.vector(self.inner)));
            if let Some(outer) = self.outer {
                row.set_vector(outer.offset, V3::choose(step.is_running, outer_offset, row.vector(outer.offset)));
            }
        })
    }
}

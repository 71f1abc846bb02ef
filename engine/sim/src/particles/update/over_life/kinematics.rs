//! The geometry of moving about a centre, and of slowing down.

use glam::Vec3;

use crate::math::{M3, Real, V3, precise_sin_cos};

/// Nothing slows a particle below this many m/s, which no one can see. So one that rests keeps its direction for a
/// head or a tail to lie along, and its speed never decays to a denormal.
const CREEP_SPEED: f32 = 1e-4;

/// Where a particle is among the table's axes.
#[derive(Clone, Copy)]
pub(super) struct Situation<R> {
    /// The table's axes, in the buffer's space.
    pub(super) axes: M3<R>,
    /// The way from the centre to the particle, in the buffer's space.
    pub(super) offset: V3<R>,
}

/// Returns a velocity with `loss` taken from its speed, but never so much that it stops or turns round.
#[inline(always)]
pub(super) fn slowed<R: Real>(velocity: V3<R>, loss: R) -> V3<R> {
    let speed = velocity.length();
    let creep = speed.constant(CREEP_SPEED);
    V3::choose(creep.below(speed), velocity * ((speed - loss).most(creep) / speed), velocity)
}

/// Returns the direction of an offset from the centre, or nothing for one that is no more than rounding.
#[inline(always)]
pub(super) fn direction_from_centre<R: Real>(offset: V3<R>) -> V3<R> {
    /// Within this many metres, a particle is at the centre.
    const CENTRE_RADIUS: f32 = 1e-4;
    let distance = offset.length();
    let is_away = distance.constant(CENTRE_RADIUS).below(distance);
    V3::choose(is_away, offset * (distance.constant(1.0) / distance), V3::splat(distance, Vec3::ZERO))
}

/// Returns the velocity along the chord that an angular velocity takes `offset` through in a step. Along the tangent,
/// the particle would spiral outwards.
#[inline(always)]
pub(super) fn orbital_velocity<R: Real>(offset: V3<R>, angular_velocity: V3<R>, seconds: f32) -> V3<R> {
    let axis = angular_velocity.normalize_or(V3::splat(offset.x, Vec3::ZERO));
    let (half_sin, half_cos) = precise_sin_cos(angular_velocity.length() * (0.5 * seconds));
    let onward = axis.cross(offset);
    let inward = axis.cross(onward);
    // This is Rodrigues' formula in half angles, since 1 − cos would lose a small angle to rounding.
    (onward * half_cos + inward * half_sin) * (half_sin * (2.0 / seconds))
}

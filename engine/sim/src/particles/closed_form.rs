//! Motions that are a formula of age, so they need no stepping and are the same at any tick rate.
//!
//! A birth turns any of the twelve types into the terms of one of four curves.

use std::f32::consts::{PI, TAU};

use emberline_codec::SUBTICKS;
use emberline_effects::format::{self, Formula, Ramp, Scaled};
use emberline_proto::TickRate;
use glam::{Mat3, Vec3};

use super::{Body, Newborn};
use crate::math::{Random, Real, V3, sin_cos, sin_turns};

/// A particle's constants: its base, `a`, `b` and `c`, and then from [`RAMPS`] the start and the change a second of its
/// scale, and of its opacity.
pub(crate) const TERMS: usize = 16;
pub(crate) const RAMPS: usize = 12;
pub(crate) type Terms<R> = [R; TERMS];

/// Tails need a velocity, which is the slope over this many seconds.
const SLOPE_SECONDS: f32 = 1.0 / 256.0;
/// The limits of scale, and of opacity.
const RAMP_LIMITS: [[f32; 2]; 2] = [[0.1, 10.0], [0.0, 1.0]];

/// The least and the most that a form's scale, and its opacity, can be.
pub(crate) fn ramp_bounds(form: &format::ClosedForm) -> [Option<[f32; 2]>; 2] {
    let bounds = |ramp: Ramp, [low, high]: [f32; 2]| {
        [ramp.start.min(ramp.end) - ramp.spread, ramp.start.max(ramp.end) + ramp.spread].map(|x| x.clamp(low, high))
    };
    [form.scale.map(|ramp| bounds(ramp, RAMP_LIMITS[0])), form.opacity.map(|ramp| bounds(ramp, RAMP_LIMITS[1]))]
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosedForm {
    form: format::ClosedForm,
    subtick_seconds: f32,
}

impl ClosedForm {
    pub(crate) fn new(form: format::ClosedForm, rate: TickRate) -> Self {
        Self { form, subtick_seconds: 1.0 / (rate.per_second() * SUBTICKS) as f32 }
    }

    /// Whether its particles never change.
    pub(crate) fn is_still(&self) -> bool {
        self.form.kind == Formula::Still && self.form.scale.or(self.form.opacity).is_none()
    }

    /// Draws a newborn's terms, spreads its life, and puts it where it is at age 0.
    #[inline(never)]
    pub(crate) fn bear(&self, newborn: &mut Newborn, axes: &Mat3, seed: u64) -> Terms<f32> {
        let (form, random) = (&self.form, &mut Random::new(!seed));
        let [a, b, c] =
            [form.a, form.b, form.c].map(|Scaled { vector, scale }| Vec3::from(vector) * random.between(scale.ends()));
        let mut offset =
            *axes * (perpendicular(form.offset.axis.into(), random) * random.between(form.offset.length.ends()));
        let local = |vector: Vec3| *axes * vector;
        let [a, b, c] = match form.kind {
            Formula::Still => [Vec3::ZERO; 3],
            Formula::LocalVelocity => [local(a), Vec3::ZERO, c],
            Formula::WorldVelocity => [a, Vec3::ZERO, c],
            Formula::Arc | Formula::SpinningArc => [local(a), b / 2.0, c],
            Formula::LocalArc => [local(a), local(b) / 2.0, c],
            Formula::LocalSpinningArc => [local(a), local(b) / 2.0, local(c)],
            Formula::WorldArc | Formula::WorldSpinningArc => [a, b / 2.0, c],
            Formula::Swarm => [local(a), b / TAU, c],
            Formula::Explode => {
                let [(sin_a, cos_a), (sin_b, cos_b)] = [(); 2].map(|()| sin_cos(PI * random.signed()));
                let outward = (c * Vec3::new(cos_a * cos_b, sin_b, sin_a * cos_b)).normalize_or_zero();
                [outward * a.x + Vec3::Y * a.y, b, c]
            }
            Formula::Implode => {
                offset *= c;
                [a / TAU, b, offset]
            }
        };
        let spread = (form.life_spread * random.signed() / self.subtick_seconds) as i32;
        newborn.life = newborn.life.saturating_add_signed(spread);
        let life = newborn.life.max(1) as f32 * self.subtick_seconds;
        let mut terms = [0.0; TERMS];
        terms[..RAMPS].copy_from_slice(
            [Vec3::from(newborn.body.position) + offset, a, b, c].map(|v| v.to_array()).as_flattened(),
        );
        for (nth, (ramp, [low, high])) in [form.scale, form.opacity].into_iter().zip(RAMP_LIMITS).enumerate() {
            let Ramp { start, end, spread } = ramp.unwrap_or_default();
            let [start, end] = [start, end].map(|value| (value + spread * random.signed()).clamp(low, high));
            terms[RAMPS + 2 * nth..][..2].copy_from_slice(&[start, (end - start) / life]);
        }
        newborn.body = self.body(&terms, 0.0);
        terms
    }

    /// A particle at an age in subticks.
    #[inline(always)]
    pub(crate) fn body<R: Real>(&self, terms: &Terms<R>, subticks: R) -> Body<R> {
        let t = subticks * self.subtick_seconds;
        let mut ends = [vector(terms, 0); 2];
        for (end, later) in ends.iter_mut().zip([0.0, SLOPE_SECONDS]) {
            *end = self.displacement(terms, t + later);
        }
        Body { position: vector(terms, 0) + ends[0], velocity: (ends[1] - ends[0]) * t.constant(1.0 / SLOPE_SECONDS) }
    }

    #[inline(always)]
    fn displacement<R: Real>(&self, terms: &Terms<R>, t: R) -> V3<R> {
        let (a, b, c) = (vector(terms, 1), vector(terms, 2), vector(terms, 3));
        match self.form.kind {
            Formula::Swarm => {
                let (x, y) = (c.x * sin_turns(b.x * t + 0.25), c.y * sin_turns(b.y * t + 0.25));
                a * t + V3 { x, y, z: c.z * sin_turns(b.z * t) * -1.0 }
            }
            Formula::Implode => c * sin_turns(a.x * t + 0.25) + b * (t * t),
            Formula::SpinningArc | Formula::LocalSpinningArc | Formula::WorldSpinningArc => {
                let (arc, rate) = (a * t + b * (t * t), (c.dot(c) + 1e-20).root());
                let (axis, turns) = (c * (t.constant(1.0) / rate), rate * t * (1.0 / TAU));
                let along = axis * axis.dot(arc);
                along + (arc - along) * sin_turns(turns + 0.25) + axis.cross(arc) * sin_turns(turns)
            }
            _ => a * t + b * (t * t),
        }
    }
}

#[inline(always)]
fn vector<R: Real>(terms: &Terms<R>, nth: usize) -> V3<R> {
    V3 { x: terms[3 * nth], y: terms[3 * nth + 1], z: terms[3 * nth + 2] }
}

/// An even random direction at right angles to `axis`; any direction if that is zero.
fn perpendicular(axis: Vec3, random: &mut Random) -> Vec3 {
    let ((sin, cos), height) = (sin_cos(TAU * random.unit()), random.signed());
    match axis.try_normalize().map(|axis| axis.any_orthonormal_pair()) {
        Some((first, second)) => first * cos + second * sin,
        None => Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height,
    }
}

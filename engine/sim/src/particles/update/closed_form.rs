//! Motions that are a formula of age, so they need no stepping and are the same at any tick rate.
//!
//! A birth turns any of the twelve types into the terms of one of four curves. With `t` the age, and `a`, `b` and `c`
//! the three vectors that the file names so:
//!
//! | curve | displacement |
//! | --- | --- |
//! | swarm | `a·t`, plus a wave on each axis, of frequency `b` and amplitude `c` |
//! | implosion | `c·cos(a.x·t) + b·t²` |
//! | spinning arc | `a·t + b·t²`, rotated about `c` by `|c|·t` |
//! | any other | `a·t + b·t²` |

use std::f32::consts::{PI, TAU};

use emberline_effects::format::{self, Formula, Scaled};
use glam::{Mat3, Vec3};

use super::Body;
use crate::math::{Random, Real, V3, out_of_line, sin_cos, sin_turns};
use crate::particles::row::{Attributes, Column, Layout};

/// Tails need a velocity, which is the slope over this many seconds.
const SLOPE_SECONDS: f32 = 1.0 / 256.0;

/// The module that evaluates `closed_form`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosedForm {
    form: format::ClosedForm,
    /// The first of twelve columns: the particle's offset, and then its `a`, `b` and `c`.
    terms: Column,
}

impl ClosedForm {
    pub(super) fn new(form: format::ClosedForm, layout: &mut Layout) -> Self {
        Self { form, terms: layout.constant(12) }
    }

    /// Whether its particles ever move.
    pub(super) fn moves(&self) -> bool {
        self.form.kind != Formula::Still
    }

    /// Draws a newborn's terms. `axes` are the emitter's, in the buffer's space.
    #[inline(never)]
    pub(crate) fn draw(&self, row: &mut [f32], axes: &Mat3, random: &mut Random) {
        let form = &self.form;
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
                let (sin_a, cos_a) = sin_cos(PI * random.signed());
                let (sin_b, cos_b) = sin_cos(PI * random.signed());
                let outward = (c * Vec3::new(cos_a * cos_b, sin_b, sin_a * cos_b)).normalize_or_zero();
                [outward * a.x + Vec3::Y * a.y, b, c]
            }
            Formula::Implode => {
                offset *= c;
                [a / TAU, b, offset]
            }
        };
        for (nth, term) in [offset, a, b, c].into_iter().enumerate() {
            row.set_vector(self.terms.plus(3 * nth), term.into());
        }
    }

    /// Returns where a particle has got to from its birth place, at an age in seconds.
    #[inline(always)]
    pub(super) fn body<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), age: R) -> Body<R> {
        out_of_line!(age, {
            let offset = row.vector(self.terms);
            let mut ends = [offset; 2];
            // A loop keeps the kernel to one copy of `displacement`.
            for (end, later) in ends.iter_mut().zip([0.0, SLOPE_SECONDS]) {
                *end = self.displacement(row, age + later);
            }
            Body { position: offset + ends[0], velocity: (ends[1] - ends[0]) * age.constant(1.0 / SLOPE_SECONDS) }
        })
    }

    #[inline(always)]
    fn displacement<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), age: R) -> V3<R> {
        let a = row.vector(self.terms.plus(3));
        let b = row.vector(self.terms.plus(6));
        let c = row.vector(self.terms.plus(9));
        match self.form.kind {
            Formula::Swarm => {
                let x = c.x * sin_turns(b.x * age + 0.25);
                let y = c.y * sin_turns(b.y * age + 0.25);
                a * age + V3 { x, y, z: c.z * sin_turns(b.z * age) * -1.0 }
            }
            Formula::Implode => c * sin_turns(a.x * age + 0.25) + b * (age * age),
            Formula::SpinningArc | Formula::LocalSpinningArc | Formula::WorldSpinningArc => {
                let arc = a * age + b * (age * age);
                // The tiny term keeps a spin of zero from dividing by zero.
                let rate = (c.dot(c) + 1e-20).root();
                let axis = c * (age.constant(1.0) / rate);
                let turns = rate * age * (1.0 / TAU);
                let along = axis * axis.dot(arc);
                along + (arc - along) * sin_turns(turns + 0.25) + axis.cross(arc) * sin_turns(turns)
            }
            _ => a * age + b * (age * age),
        }
    }
}

/// Draws a direction evenly among those at right angles to `axis`, or among all if that is zero.
fn perpendicular(axis: Vec3, random: &mut Random) -> Vec3 {
    let (sin, cos) = sin_cos(TAU * random.unit());
    let height = random.signed();
    match axis.try_normalize().map(|axis| axis.any_orthonormal_pair()) {
        Some((first, second)) => first * cos + second * sin,
        None => Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height,
    }
}

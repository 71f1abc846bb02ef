//! A position as a formula of age.
//!
//! # How it works
//! Most real particles move along channels within a base that stays as it was at their birth. However that base is
//! turned and stretched, such a path is a start, plus one vector for each curve of age that the channels use:
//!
//! ```text
//! position = { x = { speed = [1, 2] }, y = { acceleration = -9 } }      start  +  vector 1 × age  +  vector 2 × age²
//! ```
//!
//! The birth sends those vectors, and nothing follows. Any other path is three tracks.

use std::sync::Arc;

use emberline_codec::Interval;
use glam::Vec3;

use super::CodingInput;
use super::newborn::NewbornState;
use crate::math::V3;
use crate::particles::channel::{Channel, Term};
use crate::particles::row::{Attributes, Column, SharedCurve};

/// A path that goes further than this share of the buffer's reach would lose too much to `f32` rounding.
const PATH_REACH_SHARE: f32 = 1.0 / 8.0;

/// The part of a path that one curve multiplies.
#[derive(Clone, Debug, PartialEq)]
struct Leg {
    curve: Arc<SharedCurve>,
    /// For each axis of the particle's own motion, the terms of its channel that have this curve.
    terms: [Vec<Term>; 3],
    /// The columns of a further vector within the base.
    within_base: Option<Column>,
    /// The columns of a further vector in the buffer's space.
    within_buffer: Option<Column>,
    /// A further vector in the buffer's space that is the same for all particles.
    steady: Vec3,
    /// The ranges that hold each part of the whole vector.
    bounds: [Interval; 3],
}

impl Leg {
    /// Returns the whole vector that the curve multiplies for one particle, in the buffer's space.
    fn vector(&self, newborn: &NewbornState<'_>) -> V3<f32> {
        let factor = |term: &Term| term.weight * term.column.map_or(1.0, |column| newborn.row.number(column));
        let own: V3<f32> = Vec3::from(self.terms.each_ref().map(|terms| terms.iter().map(factor).sum::<f32>())).into();
        let kept = |column: Option<Column>| column.map_or(V3::default(), |column| newborn.row.vector(column));
        let faced = newborn.modules.animation.as_ref().map_or(own, |animation| animation.faced(newborn.row, own));
        newborn.pose.base.axes * (faced + kept(self.within_base)) + kept(self.within_buffer) + self.steady.into()
    }

    /// Returns the furthest that the leg takes a particle.
    fn length(&self) -> f32 {
        Vec3::from(self.bounds.map(Interval::magnitude)).length() * self.curve.range.magnitude()
    }
}

/// A position as a start and some legs. Its numbers are the start, and then each leg's vector.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LinearPath {
    legs: Vec<Leg>,
}

impl LinearPath {
    /// Returns the path of a node's particles; `None` if they need tracks.
    pub(super) fn of(input: &CodingInput<'_>) -> Option<Self> {
        let modules = input.kernel.modules();
        if !modules.has_linear_position() {
            return None;
        }
        let mut path = Self::default();
        let CodingInput { age, age_squared, .. } = input;
        let launched = Interval::from([-input.launch_speed, input.launch_speed]);
        if let Some(animation) = &modules.animation {
            for (axis, channel) in animation.position.iter().enumerate() {
                path.add_channel(axis, channel);
            }
            if let Some(velocity) = animation.launch_velocity {
                let leg = path.leg(age);
                leg.within_base = Some(velocity);
                leg.bounds = leg.bounds.map(|part| part + launched);
            }
            let base = &modules.inheritance.bounds;
            let mixes_axes = base.is_turned || base.is_sheared || animation.facing.is_some();
            for Leg { bounds, .. } in &mut path.legs {
                let longest = Vec3::from(bounds.map(Interval::magnitude)).length() * base.stretch;
                let within_buffer = |axis: usize| bounds[axis] * base.scale[axis];
                *bounds = if mixes_axes { [[-longest, longest].into(); 3] } else { [0, 1, 2].map(within_buffer) };
            }
        }
        if let Some(body) = &modules.body {
            // A birth between two subticks has gained a little speed by the next.
            let gained = body.acceleration().abs() * modules.tick_seconds;
            let launched = if modules.animation.is_some() { Interval::ZERO } else { launched };
            let leg = path.leg(age);
            leg.within_buffer = Some(body.columns.plus(3));
            leg.bounds = [0, 1, 2].map(|axis| leg.bounds[axis] + launched + [-gained[axis], gained[axis]].into());
            let leg = path.leg(age_squared);
            leg.steady = body.acceleration() / 2.0;
            leg.bounds = [0, 1, 2].map(|axis| leg.bounds[axis] + Interval::exactly(leg.steady[axis]));
        }
        path.legs.retain(|leg| leg.length() != 0.0);
        let length: f32 = path.legs.iter().map(Leg::length).sum();
        (length <= input.reach * PATH_REACH_SHARE).then_some(path)
    }

    fn add_channel(&mut self, axis: usize, channel: &Channel) {
        for term in &channel.terms {
            if let Some(curve) = &term.curve {
                let leg = self.leg(curve);
                leg.terms[axis].push(term.clone());
                leg.bounds[axis] = leg.bounds[axis] + channel.factor_bounds(term);
            }
        }
    }

    /// Returns the leg of a curve, which is added if there is none.
    fn leg(&mut self, curve: &Arc<SharedCurve>) -> &mut Leg {
        let known = self.legs.iter().position(|leg| leg.curve == *curve);
        let index = known.unwrap_or(self.legs.len());
        if known.is_none() {
            self.legs.push(Leg {
                curve: curve.clone(),
                terms: Default::default(),
                within_base: None,
                within_buffer: None,
                steady: Vec3::ZERO,
                bounds: [Interval::ZERO; 3],
            });
        }
        &mut self.legs[index]
    }

    /// Returns each leg's curve, and the ranges that hold each part of its vector.
    pub(super) fn legs(&self) -> impl Iterator<Item = (&Arc<SharedCurve>, [Interval; 3])> {
        self.legs.iter().map(|leg| (&leg.curve, leg.bounds))
    }

    pub(super) fn width(&self) -> usize {
        3 * (1 + self.legs.len())
    }

    /// Writes the start, and then each leg's vector.
    pub(super) fn write(&self, newborn: &NewbornState<'_>, numbers: &mut [f32]) {
        let mut start = newborn.transform.position;
        for (leg, nth) in self.legs.iter().zip(1..) {
            let vector = leg.vector(newborn);
            // The particle is already a little way along, so the start is where that would be at an age of 0.
            start = start - vector * leg.curve.value(&newborn.pose.clocks);
            numbers.set_vector(Column(3 * nth), vector);
        }
        numbers.set_vector(Column(0), start);
    }
}

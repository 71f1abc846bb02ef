//! A position as a formula of age.
//!
//! # How it works
//! Most real particles move along channels within a base that stays as it was at their birth. However that base is turned
//! and stretched, such a path is a start, plus one vector for each curve of age that the channels use:
//!
//! ```text
//! position = { x = { speed = [1, 2] }, y = { acceleration = -9 } }      start  +  vector 1 × age  +  vector 2 × age²
//! ```
//!
//! The birth sends those vectors, and nothing follows. Any other path is three tracks.

use std::sync::Arc;

use emberline_codec::Interval;
use glam::Vec3;

use super::Subject;
use super::newly::Newly;
use crate::math::V3;
use crate::particles::buffer::{Attributes, Column};
use crate::particles::channel::{Channel, Term};
use crate::particles::curve::SharedCurve;

/// A path that goes further than this share of the pool's reach would lose too much to `f32` rounding.
const PATH_REACH_SHARE: f32 = 1.0 / 8.0;

/// The part of a path that one curve multiplies.
#[derive(Clone, Debug, PartialEq)]
struct Leg {
    curve: Arc<SharedCurve>,
    /// For each axis of the particle's own motion, the terms of its channel that have this curve.
    terms: [Vec<Term>; 3],
    /// A vector within the base, one in the pool's space, and one there that is the same for all.
    within_base: Option<Column>,
    within_pool: Option<Column>,
    steady: Vec3,
    /// Holds each part of the whole vector.
    bounds: [Interval; 3],
}

impl Leg {
    fn vector(&self, newly: &Newly<'_>) -> V3<f32> {
        let factor = |term: &Term| term.weight * term.column.map_or(1.0, |column| newly.row.number(column));
        let own: V3<f32> = Vec3::from(self.terms.each_ref().map(|terms| terms.iter().map(factor).sum::<f32>())).into();
        let kept = |column: Option<Column>| column.map_or(V3::default(), |column| newly.row.vector(column));
        let faced = newly.level.animation.as_ref().map_or(own, |animation| animation.faced(newly.row, own));
        newly.pose.base.axes * (faced + kept(self.within_base)) + kept(self.within_pool) + self.steady.into()
    }

    /// The furthest that it takes a particle.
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
    /// `None` if the node's particles need tracks.
    pub(super) fn of(subject: &Subject<'_>) -> Option<Self> {
        let level = subject.kernel.level();
        if !level.has_linear_position() {
            return None;
        }
        let mut path = Self::default();
        let [age, age_squared] = &subject.age_curves;
        let launched = Interval::from([-subject.launch_speed, subject.launch_speed]);
        if let Some(animation) = &level.animation {
            for (axis, channel) in animation.position.iter().enumerate() {
                path.add_channel(axis, channel);
            }
            if let Some(velocity) = animation.launch_velocity {
                let leg = path.leg(age);
                leg.within_base = Some(velocity);
                leg.bounds = leg.bounds.map(|part| part + launched);
            }
            let base = &level.inheritance.bounds;
            let mixes_axes = base.is_turned || base.is_sheared || animation.facing.is_some();
            for Leg { bounds, .. } in &mut path.legs {
                let longest = Vec3::from(bounds.map(Interval::magnitude)).length() * base.stretch;
                let within_pool = |axis: usize| bounds[axis] * base.scale[axis];
                *bounds = if mixes_axes { [[-longest, longest].into(); 3] } else { [0, 1, 2].map(within_pool) };
            }
        }
        if let Some(body) = &level.body {
            // A birth between two subticks has gained a little speed by the next.
            let gained = body.acceleration().abs() * level.tick_seconds;
            let launched = if level.animation.is_some() { Interval::ZERO } else { launched };
            let leg = path.leg(age);
            leg.within_pool = Some(body.columns.plus(3));
            leg.bounds = [0, 1, 2].map(|axis| leg.bounds[axis] + launched + [-gained[axis], gained[axis]].into());
            let leg = path.leg(age_squared);
            leg.steady = body.acceleration() / 2.0;
            leg.bounds = [0, 1, 2].map(|axis| leg.bounds[axis] + Interval::exactly(leg.steady[axis]));
        }
        path.legs.retain(|leg| leg.length() != 0.0);
        let length: f32 = path.legs.iter().map(Leg::length).sum();
        (length <= subject.reach * PATH_REACH_SHARE).then_some(path)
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

    fn leg(&mut self, curve: &Arc<SharedCurve>) -> &mut Leg {
        let known = self.legs.iter().position(|leg| leg.curve == *curve);
        let at = known.unwrap_or(self.legs.len());
        if known.is_none() {
            self.legs.push(Leg {
                curve: curve.clone(),
                terms: Default::default(),
                within_base: None,
                within_pool: None,
                steady: Vec3::ZERO,
                bounds: [Interval::ZERO; 3],
            });
        }
        &mut self.legs[at]
    }

    /// For each leg, its curve and what holds each part of its vector.
    pub(super) fn legs(&self) -> impl Iterator<Item = (&Arc<SharedCurve>, [Interval; 3])> {
        self.legs.iter().map(|leg| (&leg.curve, leg.bounds))
    }

    pub(super) fn width(&self) -> usize {
        3 * (1 + self.legs.len())
    }

    pub(super) fn write(&self, newly: &Newly<'_>, numbers: &mut [f32]) {
        let mut start = newly.frame.position;
        for (leg, nth) in self.legs.iter().zip(1..) {
            let vector = leg.vector(newly);
            start = start - vector * leg.curve.value(&newly.pose.clocks);
            numbers.set_vector(Column(3 * nth), vector);
        }
        numbers.set_vector(Column(0), start);
    }
}

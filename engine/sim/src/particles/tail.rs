//! The streak that a particle draws back along its velocity.

use emberline_effects::format;
use glam::Vec3;

use super::channel::{Channel, CurveReader};
use super::row::{Attributes, Clocks};
use crate::math::{Real, V3};

/// A streak back along the velocity.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tail {
    /// The tail reaches back as far as the particle goes in this time.
    pub(crate) seconds: f32,
    /// Whether the time is cut to the particle's age, so that the tail never reaches behind its birth.
    is_capped_by_age: bool,
    /// The channels whose product is the length that it has at any speed. It is empty for a tail with no such length.
    length_factors: Vec<Channel>,
}

impl Tail {
    /// Compiles a tail for particles whose half-height is the product of `height_factors`.
    pub(crate) fn new(rule: &format::Tail, height_factors: Vec<Channel>) -> Self {
        let mut length_factors = Vec::new();
        if rule.length != 0.0 {
            length_factors = height_factors;
            length_factors.push(Channel::constant(rule.length));
        }
        Self { seconds: rule.time, is_capped_by_age: rule.cap_by_age, length_factors }
    }

    /// Whether it has a length that does not come from speed, and so reads the particle's size.
    pub(crate) fn has_length(&self) -> bool {
        !self.length_factors.is_empty()
    }

    /// Multiplies that length, if it has one.
    pub(crate) fn multiply_length(&mut self, factor: &Channel) {
        if self.has_length() {
            self.length_factors.push(factor.clone());
        }
    }

    /// Returns the most of that length.
    pub(crate) fn length_max(&self) -> f32 {
        if self.has_length() {
            self.length_factors.iter().map(|factor| factor.bounds.magnitude()).product()
        } else {
            0.0
        }
    }

    /// Returns the part of [`Tail::offset`] that comes from speed, at an age in seconds.
    #[inline(always)]
    pub(crate) fn offset_by_speed<R: Real>(&self, velocity: V3<R>, age: R) -> V3<R> {
        let mut seconds = age.constant(self.seconds);
        if self.is_capped_by_age {
            seconds = age.least(seconds);
        }
        velocity * (seconds * -1.0)
    }

    /// Returns the vector from the particle to the tail's end.
    #[inline(always)]
    pub(crate) fn offset<R: Real>(
        &self,
        row: &(impl Attributes<R> + ?Sized),
        velocity: V3<R>,
        clocks: &Clocks<R>,
    ) -> V3<R> {
        let by_speed = self.offset_by_speed(velocity, clocks.age);
        if !self.has_length() {
            return by_speed;
        }
        let reader = &mut CurveReader::new(clocks);
        let mut length = row.constant(1.0);
        for factor in &self.length_factors {
            length = length * factor.value(row, reader);
        }
        by_speed - velocity.normalize_or(V3::splat(length, Vec3::ZERO)) * length
    }
}

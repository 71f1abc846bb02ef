//! Evaluates a look's formulas for several particles at once, so that each term is looked at once for all of them.

use std::ops::{Add, Mul};

use super::contour::Contour;
use super::evaluate::{OUTLINE_QUANTITIES, PLAIN_QUANTITIES, ParticleValues};
use super::formula::{Operands, evaluate_quantities};
use super::sample::Sample;

/// The most particles in a batch.
pub(crate) const BATCH_PARTICLES: usize = 16;

/// A number for each particle of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Lanes([f32; BATCH_PARTICLES]);

impl Add for Lanes {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }
}

impl Mul for Lanes {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] * other.0[lane]))
    }
}

/// The operands of up to [`BATCH_PARTICLES`] particles of one look.
pub(crate) struct Batch<'a, A, T>(pub(crate) &'a [ParticleValues<'a, A, T>]);

impl<A: Fn(usize) -> f32, T: Fn(usize) -> f32> Batch<'_, A, T> {
    /// Gives `visit` each particle's place in the batch, with what [`ParticleValues::outlined_sample`] would return.
    #[inline]
    pub(crate) fn visit_samples(&self, visit: impl FnMut(usize, &mut Sample, Option<&mut Contour>)) {
        match self.0.first().map(|first| first.look.outline.is_some()) {
            Some(true) => self.visit_with::<OUTLINE_QUANTITIES>(visit),
            Some(false) => self.visit_with::<PLAIN_QUANTITIES>(visit),
            None => {}
        }
    }

    #[inline]
    fn visit_with<const QUANTITIES: usize>(&self, mut visit: impl FnMut(usize, &mut Sample, Option<&mut Contour>)) {
        let all: [Lanes; QUANTITIES] = evaluate_quantities(self.0[0].look.formulas(), self);
        for (lane, particle) in self.0.iter().enumerate().take(BATCH_PARTICLES) {
            let quantities: [f32; QUANTITIES] = std::array::from_fn(|quantity| all[quantity].0[lane]);
            if QUANTITIES == PLAIN_QUANTITIES {
                visit(lane, &mut particle.look.sample_of(&quantities, particle.clocks), None);
            } else {
                let (mut sample, mut contour) = particle.outlined_sample_of(&quantities);
                visit(lane, &mut sample, contour.as_mut());
            }
        }
    }

    #[inline]
    fn of_each(&self, operand: impl Fn(&ParticleValues<'_, A, T>) -> f32) -> Lanes {
        let mut lanes = [0.0; BATCH_PARTICLES];
        for (lane, particle) in lanes.iter_mut().zip(self.0) {
            *lane = operand(particle);
        }
        Lanes(lanes)
    }
}

impl<A: Fn(usize) -> f32, T: Fn(usize) -> f32> Operands for Batch<'_, A, T> {
    type Number = Lanes;

    #[inline]
    fn constant(value: f32) -> Lanes {
        Lanes([value; BATCH_PARTICLES])
    }

    #[inline]
    fn saturate(number: Lanes) -> Lanes {
        Lanes(number.0.map(|lane| lane.clamp(0.0, 1.0)))
    }

    #[inline]
    fn attribute(&self, attribute: usize) -> Lanes {
        self.of_each(|particle| particle.attribute(attribute))
    }

    #[inline]
    fn curve(&self, curve: usize) -> Lanes {
        self.of_each(|particle| particle.curve(curve))
    }

    #[inline]
    fn track(&self, track: usize) -> Lanes {
        self.of_each(|particle| particle.track(track))
    }
}

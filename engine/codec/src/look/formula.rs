//! How a particle's quantities follow from what it was given at birth, from its tracks and from its age.
//!
//! # How it works
//! A quantity is a product of formulas, and a formula is a sum of terms. A term multiplies a weight, an attribute, a
//! curve and a track, any of which may be absent. A spark that eases from one random size to another while it fades has
//!
//! ```text
//! scale = attribute 0 + attribute 1 × curve 0          (its start, its change, and the ease)
//! alpha = (0.8) × (curve 1)                            (a constant, and the fade)
//! ```
//!
//! so it costs two numbers at its birth, and nothing after. Only what no such sum can give is a track.

use emberline_proto::{limits, v1};

use crate::error::{require, within};
use crate::{DecodeError, Interval, Look, quantity};

/// The product of those of its parts that are present. Every index has been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// A constant.
    pub weight: f32,
    /// One of the particle's attributes.
    pub attribute: Option<usize>,
    /// One of [`Look::curves`].
    pub curve: Option<usize>,
    /// One of the particle's tracks or, past those, of its group's.
    pub track: Option<usize>,
}

/// A sum that multiplies some quantities.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// Each is below [`quantity::COUNT`].
    pub quantities: Vec<usize>,
    /// What it adds up.
    pub terms: Vec<Term>,
    /// Whether the sum is kept within 0 to 1.
    pub is_clamped: bool,
}

/// The values that a look's terms name, for one particle or as bounds over many.
pub(crate) trait Operands {
    type Number: Copy + std::ops::Add<Output = Self::Number> + std::ops::Mul<Output = Self::Number>;

    fn constant(value: f32) -> Self::Number;
    fn saturate(number: Self::Number) -> Self::Number;
    fn attribute(&self, attribute: usize) -> Self::Number;
    fn curve(&self, curve: usize) -> Self::Number;
    fn track(&self, track: usize) -> Self::Number;
}

impl Formula {
    /// Checks a look's formulas. A quantity that only a newer daemon knows is left out.
    pub(crate) fn all_of(look: &v1::Look) -> Result<Vec<Self>, DecodeError> {
        let parts = look.formulas.iter().map(|formula| formula.terms.len().max(formula.quantities.len()).max(1));
        within(parts.sum(), limits::LOOK_TERMS_MAX, "terms in a look")?;
        look.formulas.iter().map(|formula| Self::new(formula, look)).collect()
    }

    fn new(formula: &v1::Formula, look: &v1::Look) -> Result<Self, DecodeError> {
        let attributes = look.attributes.len() + look.predicted_steps.len();
        let tracks = look.track_steps.len() + look.groups.as_ref().map_or(0, |groups| groups.track_steps.len());
        let index = |index: Option<u32>, count: usize| {
            let index = index.map(|index| index as usize);
            require(index.is_none_or(|index| index < count), "a term that names what its look lacks").map(|()| index)
        };
        let mut terms = Vec::with_capacity(formula.terms.len());
        for term in &formula.terms {
            let weight = term.weight.unwrap_or(1.0);
            require(weight.is_finite(), "a weight that is not finite")?;
            terms.push(Term {
                weight,
                attribute: index(term.attribute, attributes)?,
                curve: index(term.curve, look.curves.len())?,
                track: index(term.track, tracks)?,
            });
        }
        let quantities = formula.quantities.iter().map(|&quantity| quantity as usize);
        let quantities = quantities.filter(|&quantity| quantity < quantity::COUNT).collect();
        Ok(Self { quantities, terms, is_clamped: formula.clamped })
    }

    #[inline]
    fn value<O: Operands>(&self, operands: &O) -> O::Number {
        let mut sum = O::constant(0.0);
        for term in &self.terms {
            let mut product = O::constant(term.weight);
            if let Some(attribute) = term.attribute {
                product = product * operands.attribute(attribute);
            }
            if let Some(curve) = term.curve {
                product = product * operands.curve(curve);
            }
            if let Some(track) = term.track {
                product = product * operands.track(track);
            }
            sum = sum + product;
        }
        if self.is_clamped { O::saturate(sum) } else { sum }
    }
}

impl Look {
    /// The first `N` quantities. Formulas that name only later ones are not evaluated.
    #[inline]
    pub(crate) fn quantities<const N: usize, O: Operands>(&self, operands: &O) -> [O::Number; N] {
        let mut values = std::array::from_fn(|quantity| O::constant(quantity::DEFAULTS[quantity]));
        let mut named = 0_u128;
        for formula in self.formulas() {
            let mut wanted = formula.quantities.iter().filter(|&&quantity| quantity < N).peekable();
            if wanted.peek().is_none() {
                continue;
            }
            let value = formula.value(operands);
            for &quantity in wanted {
                let is_first = named >> quantity & 1 == 0;
                values[quantity] = if is_first { value } else { values[quantity] * value };
                named |= 1 << quantity;
            }
        }
        values
    }
}

/// Bounds on every particle of a source, at any age.
pub(crate) struct Ranges<'a, A, T> {
    pub(crate) look: &'a Look,
    pub(crate) attribute: A,
    pub(crate) track: T,
}

impl<A: Fn(usize) -> Interval, T: Fn(usize) -> Interval> Operands for Ranges<'_, A, T> {
    type Number = Interval;

    fn constant(value: f32) -> Interval {
        Interval::exactly(value)
    }

    fn saturate(number: Interval) -> Interval {
        number.saturated()
    }

    fn attribute(&self, attribute: usize) -> Interval {
        (self.attribute)(attribute)
    }

    fn curve(&self, curve: usize) -> Interval {
        self.look.curves()[curve].range(self.look.age_max)
    }

    fn track(&self, track: usize) -> Interval {
        (self.track)(track)
    }
}

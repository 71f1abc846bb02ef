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
//!
//! The same code evaluates a formula for one particle and bounds it over all, through [`Operands`]. A spark born with
//! 0.1 and 0.3 has a scale of 0.1 + 0.3 × 0.5 = 0.25 where the ease is at 0.5. If the two attributes range from 0.1 to
//! 0.2 and from 0 to 0.4, and the ease from 0 to 1, then every spark's scale is from 0.1 to 0.6.

use std::ops::{Add, Mul};

use emberline_proto::{limits, v1};

use super::quantity;
use crate::error::{DecodeError, require, require_at_most};

/// One term of a formula: the product of those of its parts that are present. Every index has been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// The term's constant factor.
    pub weight: f32,
    /// The index of one of the particle's attributes.
    pub attribute: Option<usize>,
    /// An index into [`crate::Look::curves`].
    pub curve: Option<usize>,
    /// The index of one of the particle's own tracks or, counting on past those, of its group's.
    pub track: Option<usize>,
}

impl Term {
    /// Checks a term's message against the look that it is part of.
    fn new(message: &v1::Term, look: &v1::Look) -> Result<Self, DecodeError> {
        let weight = message.weight.unwrap_or(1.0);
        require(weight.is_finite(), "a weight that is not finite")?;
        let attribute_count = look.attributes.len() + look.predicted_steps.len();
        let group_track_count = look.groups.as_ref().map_or(0, |groups| groups.track_steps.len());
        Ok(Self {
            weight,
            attribute: checked_index(message.attribute, attribute_count)?,
            curve: checked_index(message.curve, look.curves.len())?,
            track: checked_index(message.track, look.track_steps.len() + group_track_count)?,
        })
    }
}

/// Checks that an optional index is below `count`.
fn checked_index(index: Option<u32>, count: usize) -> Result<Option<usize>, DecodeError> {
    let index = index.map(|index| index as usize);
    require(index.is_none_or(|index| index < count), "a term that names what its look lacks")?;
    Ok(index)
}

/// A sum of terms, which is a factor of some quantities.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// The quantities that the sum multiplies. Each is below [`quantity::COUNT`].
    pub quantities: Vec<usize>,
    /// The terms that are added up.
    pub terms: Vec<Term>,
    /// Whether the sum is clamped to the range from 0 to 1.
    pub is_clamped: bool,
}

/// The values that a look's terms name: either numbers for one particle, or intervals over many.
pub(crate) trait Operands {
    /// The type that formulas are evaluated in.
    type Number: Copy + Add<Output = Self::Number> + Mul<Output = Self::Number>;

    /// Converts a constant.
    fn constant(value: f32) -> Self::Number;
    /// Clamps a number to the range from 0 to 1.
    fn saturate(number: Self::Number) -> Self::Number;
    /// The value of the attribute with this index.
    fn attribute(&self, attribute: usize) -> Self::Number;
    /// The value of the curve with this index.
    fn curve(&self, curve: usize) -> Self::Number;
    /// The value of the track with this index.
    fn track(&self, track: usize) -> Self::Number;
}

impl Formula {
    /// Checks all of a look's formulas.
    pub(super) fn all_of(look: &v1::Look) -> Result<Vec<Self>, DecodeError> {
        // The limit bounds the work for each particle, so quantities and empty formulas count too.
        let cost = |formula: &v1::Formula| formula.terms.len().max(formula.quantities.len()).max(1);
        require_at_most(look.formulas.iter().map(cost).sum(), limits::LOOK_TERMS_MAX, "terms in a look")?;
        look.formulas.iter().map(|formula| Self::new(formula, look)).collect()
    }

    /// Checks a formula's message against the look that it is part of.
    fn new(message: &v1::Formula, look: &v1::Look) -> Result<Self, DecodeError> {
        let mut terms = Vec::with_capacity(message.terms.len());
        for term in &message.terms {
            terms.push(Term::new(term, look)?);
        }
        // A quantity that only a newer daemon knows is left out.
        let named = message.quantities.iter().map(|&quantity| quantity as usize);
        let quantities = named.filter(|&quantity| quantity < quantity::COUNT).collect();
        Ok(Self { quantities, terms, is_clamped: message.clamped })
    }

    /// The sum of the terms.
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

/// The first `N` quantities that `formulas` give. A formula that names only later ones is not evaluated.
#[inline]
pub(super) fn evaluate_quantities<const N: usize, O: Operands>(formulas: &[Formula], operands: &O) -> [O::Number; N] {
    let mut values = std::array::from_fn(|quantity| O::constant(quantity::DEFAULTS[quantity]));
    // This has a bit for each quantity that a formula has named so far.
    let mut named = 0_u128;
    for formula in formulas {
        let mut wanted = formula.quantities.iter().filter(|&&quantity| quantity < N).peekable();
        if wanted.peek().is_none() {
            continue;
        }
        let value = formula.value(operands);
        for &quantity in wanted {
            // The first formula replaces the default, which may be 0, and later ones multiply.
            let is_first = named >> quantity & 1 == 0;
            values[quantity] = if is_first { value } else { values[quantity] * value };
            named |= 1 << quantity;
        }
    }
    values
}

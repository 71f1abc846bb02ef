//! A look's formulas and curves as the words that `shader/formula.wgsl` and `shader/curve.wgsl` read.
//!
//! # How it works
//! A look lists formulas, each of which names the quantities that it multiplies. Following that list would need an
//! array of all 77 quantities for each thread, indexed by data, which a GPU keeps in slow memory. So the list is turned
//! inside out. Quantities that are used together make a *pack* of up to four, which is one `vec4f`, and each pack lists
//! its *factors*: a formula, and a mask of the quantities that it multiplies. A shader asks only for the packs that its
//! shape needs.
//!
//! ```text
//! red = 1, green = 0.5, blue = 0.2, alpha = 0.8 × curve 0     COLOR   (1, 0.5, 0.2, 0.8) × [···w: curve 0]
//! x, y and z of the scale = attribute 0                       SCALE   (1, 1, 1, ·)       × [xyz·: attribute 0]
//! ```
//!
//! A formula of constants is multiplied into its pack here, and costs the GPU nothing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_codec::quantity::{self, BASIS, DATA, RING, SHADES};
use emberline_codec::{Curve, Formula, Look, Term};
use emberline_proto::v1::key::Ease;

/// What a term has in place of an attribute, a curve or a track that it lacks.
const NONE: u32 = u32::MAX;
/// The flag, above a factor's mask, which says that its sum is clamped from 0 to 1.
const FACTOR_IS_CLAMPED: u32 = 16;

pub(super) const PACK_COUNT: usize = 22;

/// Cuts `run` into pieces of `length` quantities, and returns the one at `index`.
const fn piece(run: Range<usize>, length: usize, index: usize) -> Range<usize> {
    run.start + length * index..run.start + length * (index + 1)
}

/// The quantities of each pack, in the order that `shader/look.wgsl` numbers them.
const PACKS: [Range<usize>; PACK_COUNT] = [
    quantity::POSITION,
    quantity::TAIL,
    quantity::ROTATION,
    quantity::SCALE,
    quantity::COLOR,
    quantity::CELL..quantity::CELL + 1,
    quantity::WINDOW,
    piece(BASIS, 3, 0),
    piece(BASIS, 3, 1),
    piece(BASIS, 3, 2),
    quantity::OUTER_TURN,
    quantity::INNER_TURN,
    RING.start..RING.start + 4,
    RING.start + 4..RING.end,
    piece(SHADES, 4, 0),
    piece(SHADES, 4, 1),
    piece(SHADES, 4, 2),
    piece(SHADES, 4, 3),
    piece(SHADES, 4, 4),
    piece(SHADES, 4, 5),
    piece(DATA, 4, 0),
    piece(DATA, 4, 1),
];

/// Up to four quantities that are evaluated together.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Pack {
    /// The values that its factors multiply.
    constants: [f32; 4],
    /// Where its factors start and end among the look's words.
    factors: [u32; 2],
}

/// A formula, as the packs take it.
enum Sum {
    /// The formula's value, which is the same for every particle at every age.
    Constant(f32),
    /// Where the formula's terms start and end among the look's words.
    Terms([u32; 2]),
}

/// Appends the curves, terms and factors to a look's words, and returns the packs that point to them.
pub(super) fn write_formulas(look: &Look, words: &mut Vec<u32>) -> [Pack; PACK_COUNT] {
    let curves: Vec<_> = look.curves().iter().map(|curve| write_curve(curve, words)).collect();
    let sums: Vec<_> = look.formulas().iter().map(|formula| write_sum(formula, &curves, words)).collect();
    PACKS.map(|quantities| write_pack(quantities, look.formulas(), &sums, words))
}

/// Appends a curve, and returns where it starts.
fn write_curve(curve: &Curve, words: &mut Vec<u32>) -> u32 {
    let start = words.len() as u32;
    let [before, after] = curve.beyond.map(|beyond| beyond as u32);
    words.extend([curve.clock as u32, curve.keys.len() as u32, curve.is_squared.into(), before, after]);
    for key in &curve.keys {
        let [first_slope, last_slope] = curve.slopes.unwrap_or(slopes_of(key.ease()));
        words.extend([key.at, key.value, first_slope, last_slope].map(f32::to_bits));
    }
    start
}

/// Every ease is the cubic from 0 to 1 with these slopes at its ends.
fn slopes_of(ease: Ease) -> [f32; 2] {
    match ease {
        Ease::Unspecified => [1.0, 1.0],
        Ease::In => [0.0, 2.0],
        Ease::Out => [2.0, 0.0],
        Ease::InOut => [0.0, 0.0],
    }
}

/// Appends a formula's terms, unless it is constant. `curves` says where each of the look's curves starts.
fn write_sum(formula: &Formula, curves: &[u32], words: &mut Vec<u32>) -> Sum {
    let is_constant = |term: &Term| term.attribute.is_none() && term.curve.is_none() && term.track.is_none();
    if formula.terms.iter().all(is_constant) {
        let sum: f32 = formula.terms.iter().map(|term| term.weight).sum();
        return Sum::Constant(if formula.is_clamped { sum.clamp(0.0, 1.0) } else { sum });
    }
    let start = words.len() as u32;
    for term in &formula.terms {
        let attribute = term.attribute.map_or(NONE, |attribute| attribute as u32);
        let curve = term.curve.map_or(NONE, |curve| curves[curve]);
        let track = term.track.map_or(NONE, |track| track as u32);
        words.extend([term.weight.to_bits(), attribute, curve, track]);
    }
    Sum::Terms([start, words.len() as u32])
}

/// Appends the factors of the pack of these quantities. `sums` has one for each of `formulas`.
fn write_pack(quantities: Range<usize>, formulas: &[Formula], sums: &[Sum], words: &mut Vec<u32>) -> Pack {
    let start = words.len() as u32;
    // A product is `None` while no formula has named its quantity, which then takes its default.
    let mut products: [Option<f32>; 4] = [None; 4];
    for (formula, sum) in formulas.iter().zip(sums) {
        let mut mask = 0;
        for quantity in formula.quantities.iter().filter(|quantity| quantities.contains(quantity)) {
            let component = quantity - quantities.start;
            let product = products[component].get_or_insert(1.0);
            if let Sum::Constant(constant) = sum {
                *product *= constant;
            }
            // A formula that names a quantity twice multiplies it twice, which takes a second factor.
            if mask & (1 << component) != 0 {
                write_factor(std::mem::take(&mut mask), formula, sum, words);
            }
            mask |= 1 << component;
        }
        if mask != 0 {
            write_factor(mask, formula, sum, words);
        }
    }

    let mut constants = [0.0; 4];
    for (component, quantity) in quantities.enumerate() {
        constants[component] = products[component].unwrap_or(quantity::DEFAULTS[quantity]);
    }
    Pack { constants, factors: [start, words.len() as u32] }
}

/// Appends a factor, unless its formula is a constant, which is in the pack's own constants.
fn write_factor(mask: u32, formula: &Formula, sum: &Sum, words: &mut Vec<u32>) {
    if let Sum::Terms([start, end]) = *sum {
        let flags = if formula.is_clamped { mask | FACTOR_IS_CLAMPED } else { mask };
        words.extend([flags, start, end]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_quantity_is_in_exactly_one_pack_of_at_most_four() {
        assert!(PACKS.iter().all(|pack| pack.len() <= 4));
        assert!(PACKS.into_iter().flatten().eq(0..quantity::COUNT));
    }
}

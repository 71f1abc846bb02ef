//! The sine as a polynomial, since each platform's own rounds differently.

use std::f32::consts::TAU;

use super::{Real, out_of_line};

/// Returns `sin(2π·turns)`, to within 1e-5, and exactly 0 at every half turn.
#[inline(always)]
pub(crate) fn sin_turns<R: Real>(turns: R) -> R {
    let x = turns - turns.nearest();
    let square = x * x;
    // A minimax fit of sin(2πx) / (x·(1/4 − x²)), in two halves that a processor can work on at once.
    let fit = (square * -64.792_74 + 25.132_17) + (square * -32.609_184 + 66.238_884) * (square * square);
    x * (x.constant(0.25) - square) * fit
}

/// Returns the sine and cosine of an angle in radians.
#[inline(always)]
pub(crate) fn sin_cos(radians: f32) -> (f32, f32) {
    let turns = radians * (1.0 / TAU);
    (sin_turns(turns), sin_turns(turns + 0.25))
}

/// Returns the sine and cosine to the last bit or two, at nearly twice the cost. An orientation needs this, since the
/// far corner of a large ring multiplies its error.
#[inline(always)]
pub(crate) fn precise_sin_cos<R: Real>(radians: R) -> (R, R) {
    out_of_line!(radians, {
        let turns = radians * (1.0 / TAU);
        let near = turns - turns.nearest();
        let quarter = near.constant(0.25);
        // Both are folded to within a quarter turn of 0, where the series is accurate.
        let cos_turns = quarter - near.magnitude();
        let sin_turns = R::choose(quarter.below(near.magnitude()), near.sign() * 0.5 - near, near);
        (taylor_sine(sin_turns * TAU), taylor_sine(cos_turns * TAU))
    })
}

/// Sums the sine's series. Within a quarter turn of 0, the first term that this leaves out is under 1e-9.
#[inline(always)]
fn taylor_sine<R: Real>(radians: R) -> R {
    let square = radians * radians;
    let mut sum = square * (1.0 / 6_227_020_800.0) - 1.0 / 39_916_800.0;
    for coefficient in [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0] {
        sum = sum * square + coefficient;
    }
    radians + radians * square * sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polynomial_is_the_sine() {
        for step in -4000..4000 {
            let turns = step as f32 / 1024.0;
            let exact = (f64::from(turns) * std::f64::consts::TAU).sin();
            assert!((f64::from(sin_turns(turns)) - exact).abs() < 1e-5, "at {turns}");
        }
    }

    #[test]
    fn the_precise_one_is_within_a_few_roundings() {
        for step in -4000..4000 {
            let radians = step as f32 / 1024.0;
            let (sin, cos) = precise_sin_cos(radians);
            let (exact_sin, exact_cos) = f64::from(radians).sin_cos();
            let miss = (f64::from(sin) - exact_sin).abs().max((f64::from(cos) - exact_cos).abs());
            assert!(miss < 5e-7, "{miss} at {radians}");
        }
    }
}

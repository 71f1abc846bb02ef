//! The sine as a polynomial, since each platform's own rounds differently.

use std::f32::consts::TAU;

use super::Real;

/// `sin(2π·turns)`, to within 1e-5, and exactly 0 at every half turn.
#[inline(always)]
pub(crate) fn sin_turns<R: Real>(turns: R) -> R {
    let x = turns - turns.nearest();
    let square = x * x;
    // A minimax fit of sin(2πx) / (x·(1/4 − x²)), in two halves that a processor can work on at once.
    let fit = (square * -64.792_74 + 25.132_17) + (square * -32.609_184 + 66.238_884) * (square * square);
    x * (x.constant(0.25) - square) * fit
}

/// The sine and cosine of an angle in radians.
#[inline(always)]
pub(crate) fn sin_cos(radians: f32) -> (f32, f32) {
    let turns = radians * (1.0 / TAU);
    (sin_turns(turns), sin_turns(turns + 0.25))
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
}

//! White light for ribbons and beams, which run along the texture's width.

use std::f32::consts::PI;

use super::noise::clouds;
use super::{Texel, bell, smooth, white};

/// Bright at the left, and fraying into threads towards the right.
pub(super) fn trail(Texel { x, y, .. }: Texel) -> [f32; 4] {
    let age = (x + 1.0) / 2.0;
    let threads = smooth(-0.35, 0.35, clouds(x * 0.9, y * 5.0, 2.7, 3) + 0.45 - 0.75 * age);
    let body = 0.62 * bell(y, 0.62) * threads + 0.6 * bell(y, 0.2 - 0.12 * age) * (1.0 - age);
    white(body * smooth(1.0, 0.05, age) * smooth(1.0, 0.7, y.abs()))
}

/// A jagged core with side filaments in a haze. Its left and right edges meet.
pub(super) fn bolt(Texel { x, y, .. }: Texel) -> [f32; 4] {
    let (sin, cos) = libm::sincosf(x * PI);
    let path = |which: f32, fineness: f32| clouds(cos * fineness + which, sin * fineness, which * 3.1, 5);
    let (core, side) = (y - 0.42 * path(0.3, 1.5), y - 0.85 * path(5.7, 1.9));
    let filament = 0.55 * bell(side, 0.025) * smooth(-0.1, 0.15, path(9.2, 0.9));
    white((bell(core, 0.07) + 0.3 * bell(core, 0.22) + 0.17 * bell(y, 0.6) + filament) * smooth(1.0, 0.7, y.abs()))
}

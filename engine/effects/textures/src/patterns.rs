//! Patterns for materials. Each is opaque, and repeats without a seam.

use super::noise::tiling_clouds;
use super::shading::{Rgba, Texel, bell, smoothstep};

/// Turns noise about 0 into a number from 0 to 1 whose values are all about as common.
fn evenly_spread(noise: f32) -> f32 {
    /// The standard deviation of cloudy noise, times √2.
    const SPREAD: f32 = 0.3;
    0.5 + 0.5 * libm::erff(noise / SPREAD)
}

/// Paints grey clouds. Every shade is as common as any other, so a dissolve eats at a steady rate.
pub(super) fn clouds(texel: Texel) -> Rgba {
    let shade = evenly_spread(tiling_clouds(texel, 4, 0.37, 5));
    [shade, shade, shade, 1.0]
}

/// Paints smooth shifts for a warp: across in red, and down in green.
pub(super) fn currents(texel: Texel) -> Rgba {
    let shift = |pattern: f32| 0.5 + tiling_clouds(texel, 3, pattern, 2);
    [shift(2.43), shift(5.61), 0.5, 1.0]
}

/// Paints the bright walls of a honeycomb, four cells across, which dim towards each cell's middle.
pub(super) fn hexagons(texel: Texel) -> Rgba {
    const CELLS_ACROSS: f32 = 4.0;
    /// Two rows of cells are this many cells' widths high.
    const ROW_PAIR_HEIGHT: f32 = 1.732_050_8;
    const ROW_PAIRS: f32 = 2.0;

    let across = (texel.x + 1.0) / 2.0 * CELLS_ACROSS;
    let up = (texel.y + 1.0) / 2.0 * ROW_PAIRS;
    // Odd rows are the even ones, moved by half a cell each way.
    let from_centre = |shift: f32| {
        let x = ((across + shift).fract() - 0.5).abs();
        let y = ((up + shift).fract() - 0.5).abs() * ROW_PAIR_HEIGHT;
        x.max(0.5 * x + 0.5 * ROW_PAIR_HEIGHT * y)
    };
    let from_wall = 0.5 - from_centre(0.0).min(from_centre(0.5));
    let shade = 0.1 + 0.6 * bell(from_wall, 0.025) + 0.3 * smoothstep(0.22, 0.0, from_wall);
    [shade, shade, shade, 1.0]
}

//! White light for ribbons and beams, which run along the texture's width.

use std::f32::consts::PI;

use super::noise::clouds;
use super::shading::{Rgba, Texel, bell, smoothstep, white};

/// Paints a trail that is bright at the left, and frays into threads towards the right.
pub(super) fn trail(Texel { x, y, .. }: Texel) -> Rgba {
    /// Noise that is coarse along the strip and fine across it makes threads.
    const THREAD_FINENESS: [f32; 2] = [0.9, 5.0];
    const FRAYING: f32 = 0.75;
    const BODY_WIDTH: f32 = 0.62;
    const CORE_WIDTH: f32 = 0.2;
    const CORE_NARROWING: f32 = 0.12;

    let age = (x + 1.0) / 2.0;
    let thread_noise = clouds(x * THREAD_FINENESS[0], y * THREAD_FINENESS[1], 2.7, 3);
    let threads = smoothstep(-0.35, 0.35, thread_noise + 0.45 - FRAYING * age);
    let body = 0.62 * bell(y, BODY_WIDTH) * threads;
    let core = 0.6 * bell(y, CORE_WIDTH - CORE_NARROWING * age) * (1.0 - age);
    let age_fade = smoothstep(1.0, 0.05, age);
    let edge_fade = smoothstep(1.0, 0.7, y.abs());
    white((body + core) * age_fade * edge_fade)
}

/// Paints a jagged core with a side filament in a haze. Its left and right edges meet.
pub(super) fn bolt(Texel { x, y, .. }: Texel) -> Rgba {
    const CORE_STRAY: f32 = 0.42;
    const CORE_WIDTH: f32 = 0.07;
    const GLOW_WIDTH: f32 = 0.22;
    const HAZE_WIDTH: f32 = 0.6;
    const FILAMENT_STRAY: f32 = 0.85;
    const FILAMENT_WIDTH: f32 = 0.025;

    // Noise that is looked up round a circle ends where it began, so the texture tiles.
    let (sin, cos) = libm::sincosf(x * PI);
    let wander = |pattern: f32, fineness: f32| clouds(cos * fineness + pattern, sin * fineness, pattern * 3.1, 5);
    let from_core = y - CORE_STRAY * wander(0.3, 1.5);
    let from_filament = y - FILAMENT_STRAY * wander(5.7, 1.9);
    let filament_shows = smoothstep(-0.1, 0.15, wander(9.2, 0.9));

    let core = bell(from_core, CORE_WIDTH);
    let glow = 0.3 * bell(from_core, GLOW_WIDTH);
    let haze = 0.17 * bell(y, HAZE_WIDTH);
    let filament = 0.55 * bell(from_filament, FILAMENT_WIDTH) * filament_shows;
    let edge_fade = smoothstep(1.0, 0.7, y.abs());
    white((core + glow + haze + filament) * edge_fade)
}

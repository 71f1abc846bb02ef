//! White shapes for additive light, to be coloured by the emitter.

use super::noise::clouds;
use super::shading::{Rgba, Texel, bell, saturate, smoothstep, white};

/// Paints plain opaque white.
pub(super) fn solid(_: Texel) -> Rgba {
    white(1.0)
}

/// Paints a bright core in a small halo.
pub(super) fn dot(texel: Texel) -> Rgba {
    const CORE_RADIUS: f32 = 0.5;
    const HALO_WIDTH: f32 = 0.55;

    let radius = texel.radius();
    let core = smoothstep(CORE_RADIUS, 0.15, radius) * 0.7;
    let halo = 0.45 * bell(radius, HALO_WIDTH);
    let edge_fade = smoothstep(1.0, 0.7, radius);
    white((core + halo) * edge_fade)
}

/// Paints a wide falloff with no visible edge.
pub(super) fn glow(texel: Texel) -> Rgba {
    /// This halves the light at a third of the radius.
    const FALLOFF: f32 = 9.0;

    let radius = texel.radius();
    let edge_fade = smoothstep(1.0, 0.25, radius);
    white(edge_fade / (1.0 + FALLOFF * radius * radius))
}

/// Paints a flare with four long rays and four short ones.
pub(super) fn star(texel: Texel) -> Rgba {
    const LONG_RAY: f32 = 1.0;
    const SHORT_RAY: f32 = 0.6;
    const CORE_WIDTH: f32 = 0.14;
    const HALO_WIDTH: f32 = 0.42;
    /// This is about the cosine of 45°.
    const DIAGONAL: f32 = 0.707;

    let Texel { x, y, .. } = texel;
    let radius = texel.radius();
    let rising = (x + y) * DIAGONAL;
    let falling = (x - y) * DIAGONAL;
    let long_rays = ray_pair(x, y, LONG_RAY) + ray_pair(y, x, LONG_RAY);
    let short_rays = 0.5 * (ray_pair(rising, falling, SHORT_RAY) + ray_pair(falling, rising, SHORT_RAY));
    let core = bell(radius, CORE_WIDTH);
    let halo = 0.25 * bell(radius, HALO_WIDTH);
    let edge_fade = smoothstep(1.0, 0.8, radius);
    white((long_rays + short_rays + core + halo) * edge_fade)
}

/// Returns the light of two opposite rays, which narrow and dim towards their tips.
fn ray_pair(along: f32, across: f32, length: f32) -> f32 {
    const TIP_WIDTH: f32 = 0.012;
    const WIDENING: f32 = 0.06;

    let taper = saturate(1.0 - along.abs() / length);
    taper * taper * bell(across, TIP_WIDTH + WIDENING * taper * taper)
}

/// Paints a tail: round and bright at the left, and thinning to nothing at the right.
pub(super) fn streak(Texel { x, y, .. }: Texel) -> Rgba {
    const TIP_WIDTH: f32 = 0.14;
    const WIDENING: f32 = 0.24;
    const HALO_WIDTH: f32 = 0.6;

    let brightness = smoothstep(-1.0, -0.8, x) * smoothstep(1.0, -0.7, x);
    let core = bell(y, TIP_WIDTH + WIDENING * brightness);
    let halo = 0.25 * bell(y, HALO_WIDTH);
    let edge_fade = smoothstep(1.0, 0.7, y.abs());
    white(brightness * (core + halo) * edge_fade)
}

/// Paints a shock wave: a sharp rim that trails off inwards.
pub(super) fn ring(texel: Texel) -> Rgba {
    const RIM_RADIUS: f32 = 0.88;
    const RIM_WIDTH: f32 = 0.028;
    const TRAIL_RADIUS: f32 = 0.45;
    const SPOKE_FINENESS: f32 = 5.0;

    let radius = texel.nonzero_radius();
    // Noise that is looked up by direction changes little along a radius, and so makes spokes.
    let spokes = clouds(texel.x / radius * SPOKE_FINENESS, texel.y / radius * SPOKE_FINENESS, radius * 1.5, 3);
    let rim = bell(radius - RIM_RADIUS, RIM_WIDTH) * (0.75 + 0.5 * spokes);
    let nearness_to_rim = smoothstep(TRAIL_RADIUS, 0.9, radius + 0.2 * spokes);
    let trail = 0.4 * nearness_to_rim * nearness_to_rim * nearness_to_rim;
    let edge_fade = smoothstep(0.95, RIM_RADIUS, radius);
    white((rim + trail) * edge_fade)
}

/// Paints wisps that spiral into the centre.
pub(super) fn swirl(texel: Texel) -> Rgba {
    /// The arms are a logarithmic spiral, which winds this many radians each time that the radius grows by a factor of
    /// e.
    const WINDING: f32 = 3.2;
    /// This is added to the radius, so that the spiral does not wind without end at the centre.
    const CORE_RADIUS: f32 = 0.12;
    const ARM_FINENESS: f32 = 1.7;
    const GRAIN_FINENESS: f32 = 4.0;
    const FILAMENT_WIDTH: f32 = 0.05;

    let Texel { x, y, .. } = texel;
    let radius = texel.nonzero_radius();
    let (sin, cos) = libm::sincosf(libm::atan2f(y, x) + WINDING * libm::logf(radius + CORE_RADIUS));
    let grain = 0.25 * clouds(x * GRAIN_FINENESS, y * GRAIN_FINENESS, 0.5, 2);
    let arms = clouds(cos * ARM_FINENESS, sin * ARM_FINENESS, radius * 1.6 + 4.0, 4) + grain;
    let filaments = bell(arms, FILAMENT_WIDTH) * 0.55;
    let wisps = smoothstep(-0.1, 0.45, arms) * 0.7;
    let centre_fade = smoothstep(0.02, 0.6, radius);
    let edge_fade = smoothstep(1.0, 0.78, radius);
    white((filaments + wisps) * centre_fade * edge_fade)
}

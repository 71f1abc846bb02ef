//! White shapes for additive light, to be coloured by the emitter.

use std::f32::consts::TAU;

use super::noise::{clouds, hash};
use super::{Texel, bell, saturate, smooth, white};

/// A bright core in a small halo.
pub(super) fn dot(texel: Texel) -> [f32; 4] {
    let r = texel.radius();
    white((smooth(0.5, 0.15, r) * 0.7 + 0.45 * bell(r, 0.55)) * smooth(1.0, 0.7, r))
}

/// A wide falloff with no visible edge.
pub(super) fn glow(texel: Texel) -> [f32; 4] {
    let r = texel.radius();
    white(smooth(1.0, 0.25, r) / (1.0 + 9.0 * r * r))
}

/// A flare with four long rays and four short ones.
pub(super) fn star(texel: Texel) -> [f32; 4] {
    let ray = |along: f32, across: f32, length: f32| {
        let taper = saturate(1.0 - along.abs() / length);
        taper * taper * bell(across, 0.012 + 0.06 * taper * taper)
    };
    let (Texel { x, y, .. }, r) = (texel, texel.radius());
    let (u, v) = ((x + y) * 0.707, (x - y) * 0.707);
    let rays = ray(x, y, 1.0) + ray(y, x, 1.0) + 0.5 * (ray(u, v, 0.6) + ray(v, u, 0.6));
    white((rays + bell(r, 0.14) + 0.25 * bell(r, 0.42)) * smooth(1.0, 0.8, r))
}

/// For tails: round and bright at the left, thinning to nothing at the right.
pub(super) fn streak(Texel { x, y, .. }: Texel) -> [f32; 4] {
    let along = smooth(-1.0, -0.8, x) * smooth(1.0, -0.7, x);
    white(along * (bell(y, 0.14 + 0.24 * along) + 0.25 * bell(y, 0.6)) * smooth(1.0, 0.7, y.abs()))
}

/// A shock wave: a sharp rim that trails off inwards.
pub(super) fn ring(texel: Texel) -> [f32; 4] {
    let r = texel.radius().max(0.01);
    let spokes = clouds(texel.x / r * 5.0, texel.y / r * 5.0, r * 1.5, 3);
    let trail = smooth(0.45, 0.9, r + 0.2 * spokes);
    white((bell(r - 0.88, 0.028) * (0.75 + 0.5 * spokes) + 0.4 * trail * trail * trail) * smooth(0.95, 0.88, r))
}

/// Wisps that spiral into the centre.
pub(super) fn swirl(texel: Texel) -> [f32; 4] {
    let r = texel.radius().max(0.01);
    let (sin, cos) = libm::sincosf(libm::atan2f(texel.y, texel.x) + 3.2 * libm::logf(r + 0.12));
    let arms = clouds(cos * 1.7, sin * 1.7, r * 1.6 + 4.0, 4) + 0.25 * clouds(texel.x * 4.0, texel.y * 4.0, 0.5, 2);
    let filaments = bell(arms, 0.05) * 0.55 + smooth(-0.1, 0.45, arms) * 0.7;
    white(filaments * smooth(0.02, 0.6, r) * smooth(1.0, 0.78, r))
}

/// A band of glyphs between two circles.
pub(super) fn runes(texel: Texel) -> [f32; 4] {
    const GLYPHS: f32 = 30.0;
    let r = texel.radius();
    let circles = bell(r - 0.96, 0.008) + bell(r - 0.79, 0.006) + 0.5 * bell(r - 0.76, 0.004);
    if !(0.78..0.97).contains(&r) {
        return white(circles);
    }
    let around = (libm::atan2f(texel.y, texel.x) / TAU + 0.5) * GLYPHS;
    let (glyph, x, y) = (around as i32, (around.fract() - 0.5) * TAU / GLYPHS * r, r - 0.875);
    // A stem, and three strokes between points of a three by four grid.
    let stroke = |stroke: i32| {
        let pick = |end: i32, axis: i32, count: f32| {
            (hash(glyph, stroke * 2 + end, axis) * count).floor() / (count - 1.0) - 0.5
        };
        let point = |end: i32| match stroke {
            0 => (pick(0, 0, 3.0) * 0.07, end as f32 * 0.1 - 0.05),
            _ => (pick(end, 0, 3.0) * 0.07, pick(end, 1, 4.0) * 0.1),
        };
        let ((ax, ay), (bx, by)) = (point(0), point(1));
        let (dx, dy) = (bx - ax, by - ay);
        let t = saturate(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + 1e-6));
        libm::hypotf(x - ax - dx * t, y - ay - dy * t)
    };
    let distance = (0..4).map(stroke).fold(1.0, f32::min);
    white(circles + bell(distance, 0.007) + 0.2 * bell(distance, 0.025))
}

//! What is projected onto ground and water. Each is clear at its edges, which clamping spreads outwards.

use super::noise::clouds;
use super::{Texel, bell, mix, smooth, white};

/// For multiplying.
pub(super) fn shadow(texel: Texel) -> [f32; 4] {
    [0.0, 0.0, 0.02, 0.72 * smooth(0.97, 0.3, texel.radius())]
}

/// A left boot, with its toe at the top and a lighter rim where the ground is pushed up.
pub(super) fn footprint(Texel { x, y, .. }: Texel) -> [f32; 4] {
    let oval = |[cx, cy]: [f32; 2], [rx, ry]: [f32; 2]| libm::hypotf((x - cx) / rx, (y - cy) / ry);
    let sole = oval([0.06 + 0.3 * (y - 0.3) * y.max(0.0), 0.28], [0.66, 0.56]).min(oval([-0.1, -0.1], [0.45, 0.2]));
    let edge = sole.min(oval([0.0, -0.58], [0.52, 0.25])) + 0.08 * clouds(x * 4.0, y * 8.0, 0.5, 3);
    let tread = 0.06 * libm::sinf(y * 38.0 - x.abs() * 7.0);
    let shade = mix(0.06 + tread, 0.5, smooth(0.92, 1.12, edge));
    [shade, shade * 0.85, shade * 0.7, smooth(1.22, 0.9, edge) * smooth(0.99, 0.9, x.abs().max(y.abs()))]
}

/// A broken circle in a glow, with an arrow at the top.
pub(super) fn marker(texel: Texel) -> [f32; 4] {
    let (Texel { x, y, .. }, r) = (texel, texel.radius());
    let dashes = smooth(-0.5, -0.3, libm::cosf(libm::atan2f(x, y) * 12.0));
    let arrow = smooth(0.0, 0.015, 0.97 - y - 0.9 * x.abs()) * smooth(0.8, 0.815, r) * smooth(0.7, 0.72, y);
    let lines = bell(r - 0.76, 0.022) + 0.7 * dashes * bell(r - 0.66, 0.016) + arrow;
    white(lines + 0.3 * smooth(0.2, 0.76, r) * smooth(0.86, 0.76, r))
}

/// Soot thrown out from the middle.
pub(super) fn scorch(texel: Texel) -> [f32; 4] {
    let r = texel.radius().max(0.01);
    let rays = clouds(texel.x / r * 4.5, texel.y / r * 4.5, r * 0.7, 3);
    let grain = clouds(texel.x * 7.0, texel.y * 7.0, 3.5, 3);
    white(smooth(0.9, 0.25, r + 0.55 * rays * r + 0.2 * grain) * smooth(0.98, 0.8, r))
}

/// Bubbles, from 0 to 1.
fn froth(Texel { x, y, .. }: Texel) -> f32 {
    smooth(-0.3, 0.25, clouds(x * 7.0, y * 7.0, 1.5, 3))
}

/// A frothy ring, with a fainter one inside it.
pub(super) fn ripple(texel: Texel) -> [f32; 4] {
    let r = texel.radius() + 0.07 * clouds(texel.x * 2.5, texel.y * 2.5, 6.5, 2);
    white(
        (bell(r - 0.8, 0.06) * 0.8 + bell(r - 0.58, 0.045) * 0.35)
            * (0.35 + 0.65 * froth(texel))
            * smooth(0.97, 0.88, texel.radius()),
    )
}

/// A bow wave that opens downwards.
pub(super) fn wake(texel: Texel) -> [f32; 4] {
    let Texel { x, y, .. } = texel;
    let crest = y - (0.62 - 1.75 * (x * x + 0.05).sqrt() + 0.25) + 0.12 * clouds(x * 3.0, y * 3.0, 4.5, 2);
    let behind = 0.2 * smooth(-0.9, 0.0, crest) * smooth(0.05, -0.05, crest);
    white((0.8 * bell(crest, 0.13) + behind) * (0.2 + 0.8 * froth(texel)) * smooth(0.97, 0.55, texel.radius()))
}

//! What is projected onto ground and water. Each is clear at its edges, which clamping spreads outwards.

use super::noise::clouds;
use super::shading::{Rgba, Texel, bell, mix, smoothstep, white};

/// Paints a soft dark blob, for the multiply blend.
pub(super) fn shadow(texel: Texel) -> Rgba {
    const BLUE: f32 = 0.02;
    const OPACITY: f32 = 0.72;
    [0.0, 0.0, BLUE, OPACITY * smoothstep(0.97, 0.3, texel.radius())]
}

/// An upright ellipse.
struct Oval {
    centre: [f32; 2],
    radii: [f32; 2],
}

impl Oval {
    /// Returns a point's distance from the centre, scaled so that it is 1 on the outline.
    fn distance(&self, Texel { x, y, .. }: Texel) -> f32 {
        libm::hypotf((x - self.centre[0]) / self.radii[0], (y - self.centre[1]) / self.radii[1])
    }
}

/// Paints a left boot, with its toe at the top and a lighter rim where the ground is pushed up.
pub(super) fn footprint(texel: Texel) -> Rgba {
    const ARCH: Oval = Oval { centre: [-0.1, -0.1], radii: [0.45, 0.2] };
    const HEEL: Oval = Oval { centre: [0.0, -0.58], radii: [0.52, 0.25] };
    const TREAD_FREQUENCY: f32 = 38.0;
    const TREAD_SLANT: f32 = 7.0;
    const SOLE_SHADE: f32 = 0.06;
    const RIM_SHADE: f32 = 0.5;

    let Texel { x, y, .. } = texel;
    let toe_bend = 0.3 * (y - 0.3) * y.max(0.0);
    let forefoot = Oval { centre: [0.06 + toe_bend, 0.28], radii: [0.66, 0.56] };
    let roughness = 0.08 * clouds(x * 4.0, y * 8.0, 0.5, 3);
    let distance = forefoot.distance(texel).min(ARCH.distance(texel)).min(HEEL.distance(texel)) + roughness;

    let tread = 0.06 * libm::sinf(y * TREAD_FREQUENCY - x.abs() * TREAD_SLANT);
    let shade = mix(SOLE_SHADE + tread, RIM_SHADE, smoothstep(0.92, 1.12, distance));
    let edge_fade = smoothstep(0.99, 0.9, texel.square_radius());
    // Less green and blue make it brown.
    [shade, shade * 0.85, shade * 0.7, smoothstep(1.22, 0.9, distance) * edge_fade]
}

/// Paints a circle and a broken one in a glow, with an arrow at the top.
pub(super) fn marker(texel: Texel) -> Rgba {
    const CIRCLE_RADIUS: f32 = 0.76;
    const DASHES_RADIUS: f32 = 0.66;
    const DASH_COUNT: f32 = 12.0;
    const ARROW_TIP: f32 = 0.97;
    const ARROW_SLOPE: f32 = 0.9;

    let Texel { x, y, .. } = texel;
    let radius = texel.radius();
    let circle = bell(radius - CIRCLE_RADIUS, 0.022);
    let within_dash = smoothstep(-0.5, -0.3, libm::cosf(libm::atan2f(x, y) * DASH_COUNT));
    let dashes = 0.7 * within_dash * bell(radius - DASHES_RADIUS, 0.016);

    let under_tip = smoothstep(0.0, 0.015, ARROW_TIP - y - ARROW_SLOPE * x.abs());
    let outside_circle = smoothstep(0.8, 0.815, radius);
    let near_top = smoothstep(0.7, 0.72, y);
    let arrow = under_tip * outside_circle * near_top;

    let glow = 0.3 * smoothstep(0.2, CIRCLE_RADIUS, radius) * smoothstep(0.86, CIRCLE_RADIUS, radius);
    white(circle + dashes + arrow + glow)
}

/// Paints soot that is thrown out from the middle.
pub(super) fn scorch(texel: Texel) -> Rgba {
    const RAY_FINENESS: f32 = 4.5;
    const GRAIN_FINENESS: f32 = 7.0;

    let Texel { x, y, .. } = texel;
    let radius = texel.nonzero_radius();
    let rays = clouds(x / radius * RAY_FINENESS, y / radius * RAY_FINENESS, radius * 0.7, 3);
    let grain = clouds(x * GRAIN_FINENESS, y * GRAIN_FINENESS, 3.5, 3);
    let ragged_radius = radius + 0.55 * rays * radius + 0.2 * grain;
    let edge_fade = smoothstep(0.98, 0.8, radius);
    white(smoothstep(0.9, 0.25, ragged_radius) * edge_fade)
}

/// Paints a sheet of rime, with needles of ice that grow out from the middle.
pub(super) fn frost(texel: Texel) -> Rgba {
    const SPIKE_FINENESS: f32 = 5.0;
    const NEEDLE_FINENESS: f32 = 13.0;
    const CRACK_FINENESS: f32 = 3.2;
    const GLITTER_FINENESS: f32 = 40.0;

    let Texel { x, y, .. } = texel;
    let radius = texel.nonzero_radius();
    let around = |fineness: f32, outwards: f32| clouds(x / radius * fineness, y / radius * fineness, outwards, 2);
    // The creases of the noise's absolute value give the outline its points.
    let outline = 0.95 - 0.75 * around(SPIKE_FINENESS, 8.4).abs();
    let within = smoothstep(0.0, 0.1, outline - radius);

    let needles = bell(around(NEEDLE_FINENESS, radius * 1.5), 0.07) * smoothstep(0.1, 0.55, radius);
    let cracks = bell(clouds(x * CRACK_FINENESS, y * CRACK_FINENESS, 2.6, 3), 0.022);
    let glitter = smoothstep(0.25, 0.5, clouds(x * GLITTER_FINENESS, y * GLITTER_FINENESS, 1.3, 1));
    let rime = smoothstep(0.3, 0.0, outline - radius);
    let shade = 0.34 + 0.3 * needles + 0.32 * cracks + 0.3 * glitter + 0.28 * rime;
    [shade, shade, shade, within * (0.45 + 0.55 * shade)]
}

/// Returns a pattern of bubbles, from 0 to 1.
fn froth(Texel { x, y, .. }: Texel) -> f32 {
    const FINENESS: f32 = 7.0;
    smoothstep(-0.3, 0.25, clouds(x * FINENESS, y * FINENESS, 1.5, 3))
}

/// Paints a frothy ring, with a fainter one inside it.
pub(super) fn ripple(texel: Texel) -> Rgba {
    const OUTER_RADIUS: f32 = 0.8;
    const INNER_RADIUS: f32 = 0.58;
    const WOBBLE_FINENESS: f32 = 2.5;

    let wobble = 0.07 * clouds(texel.x * WOBBLE_FINENESS, texel.y * WOBBLE_FINENESS, 6.5, 2);
    let wobbly_radius = texel.radius() + wobble;
    let outer_ring = bell(wobbly_radius - OUTER_RADIUS, 0.06) * 0.8;
    let inner_ring = bell(wobbly_radius - INNER_RADIUS, 0.045) * 0.35;
    let bubbles = 0.35 + 0.65 * froth(texel);
    let edge_fade = smoothstep(0.97, 0.88, texel.radius());
    white((outer_ring + inner_ring) * bubbles * edge_fade)
}

/// Paints a bow wave that opens downwards.
pub(super) fn wake(texel: Texel) -> Rgba {
    const ARM_SLOPE: f32 = 1.75;
    /// This rounds the bow, where the two arms would meet in a point.
    const BOW_ROUNDING: f32 = 0.05;
    const CREST_WIDTH: f32 = 0.13;
    const WOBBLE_FINENESS: f32 = 3.0;

    let Texel { x, y, .. } = texel;
    let crest_height = 0.62 - ARM_SLOPE * (x * x + BOW_ROUNDING).sqrt() + 0.25;
    let wobble = 0.12 * clouds(x * WOBBLE_FINENESS, y * WOBBLE_FINENESS, 4.5, 2);
    let ahead_of_crest = y - crest_height + wobble;
    let crest = 0.8 * bell(ahead_of_crest, CREST_WIDTH);
    let wash_behind = 0.2 * smoothstep(-0.9, 0.0, ahead_of_crest) * smoothstep(0.05, -0.05, ahead_of_crest);
    let bubbles = 0.2 + 0.8 * froth(texel);
    let edge_fade = smoothstep(0.97, 0.55, texel.radius());
    white((crest + wash_behind) * bubbles * edge_fade)
}

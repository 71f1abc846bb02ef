//! Sixteen-cell flipbooks of fire, with the colours of heat painted in.

use super::noise::{billows, clouds};
use super::{Texel, mix, saturate, smooth};

/// From soot at 0, through red and orange, to nearly white at 1.
pub(super) fn incandescence(heat: f32) -> [f32; 3] {
    [smooth(-0.1, 0.42, heat), 0.95 * smooth(0.08, 0.95, heat), 0.05 * heat + 0.7 * smooth(0.55, 1.15, heat)]
}

/// A tongue of flame that stretches, tears and burns away.
pub(super) fn flame(Texel { x, y, cell }: Texel) -> [f32; 4] {
    let time = cell as f32 / 15.0;
    let height = (y + 1.0) / 2.0;
    let sway = clouds(x * 1.3, y * 1.1 - time * 1.5, 3.0 + time * 0.7, 3);
    let bent = x + sway * (0.2 + 1.1 * height);
    let licks = clouds(bent * 3.4, y * 1.3 - time * 2.2, 9.0 + time * 0.8, 3);
    let width = 0.7 * smooth(-0.25, 0.28, height) * (1.08 - height);
    let body = 1.0 - (bent / (width + 0.02)).abs().min(3.0) * 0.75 - 0.35 * height;
    let edge = smooth(0.02, 0.3, height) * smooth(0.98, 0.8, height) * smooth(0.95, 0.7, x.abs());
    let fuel = body + licks * (0.55 + 0.9 * time) - 0.5 * time * time;
    let [red, green, blue] = incandescence(0.3 + 0.75 * saturate(fuel));
    [red, green, blue, smooth(0.0, 0.42, fuel) * edge]
}

/// A rolling ball of fire that cools to soot, the creases last.
pub(super) fn fireball(texel: Texel) -> [f32; 4] {
    let (time, r) = (texel.cell as f32 / 15.0, texel.radius());
    // The pattern spreads from the middle, as if the surface rolled outwards.
    let spread = mix(1.8, 1.35, time) * (1.0 + 0.35 * r * r);
    let relief = |y: f32| billows(texel.x * spread, y * spread, 5.0 + time * 0.55, 4);
    let (lumps, wisps) = (relief(texel.y), clouds(texel.x * 1.3, texel.y * 1.3, 2.0 + time * 0.6, 5));
    let depth = 0.74 - r + 0.24 * lumps;
    let heat = 0.74 + 0.45 * depth - lumps * (0.5 + 0.55 * time) + 0.55 * wisps - 1.3 * time;
    let soot = (0.2 + 0.14 * lumps + 0.35 * (lumps - relief(texel.y + 0.05))).max(0.04);
    let [red, green, blue] = incandescence(heat).map(|fire| fire * smooth(-0.15, 0.18, heat));
    let alpha = smooth(-0.05, 0.18 + 0.3 * time, depth) * smooth(0.98, 0.88, r);
    [red.max(soot), green.max(soot * 0.88), blue.max(soot * 0.85 * saturate(1.0 - 3.0 * heat)), alpha]
}

/// For the distort blend: eddies in red and green, within a soft round edge.
pub(super) fn haze(texel: Texel) -> [f32; 4] {
    let eddy = |layer: f32| 0.5 + super::noise::clouds(3.0 * texel.x, 3.0 * texel.y, layer, 2);
    [eddy(0.4), eddy(7.7), 1.0, smooth(1.0, 0.25, texel.radius())]
}

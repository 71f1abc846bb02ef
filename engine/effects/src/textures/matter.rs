//! Four variants each of smoke and stone, shaded as if lit from above.

use super::fire::incandescence;
use super::noise::{billows, clouds, hash};
use super::{Texel, bell, saturate, smooth};

/// A soft, lumpy puff.
pub(super) fn smoke(texel: Texel) -> [f32; 4] {
    let variant = texel.cell as f32 * 5.7 + 0.4;
    let relief = |y: f32, octaves| billows(texel.x * 1.5, y * 1.5, variant, octaves);
    let (lumps, r) = (relief(texel.y, 4), texel.radius());
    let wisps = clouds(texel.x * 2.2, texel.y * 2.2, variant + 2.0, 4);
    let density = smooth(0.0, 0.55, 0.76 - r + 0.26 * lumps + 0.3 * wisps) * smooth(1.0, 0.75, r);
    let shade = 0.76 + 0.2 * lumps + 0.42 * (lumps - relief(texel.y + 0.09, 4)) + 0.3 * texel.y;
    [shade, shade, shade, density * (0.9 + 0.35 * wisps)]
}

/// The brightness and coverage of a boulder with flat facets.
fn stone(Texel { x, y, cell }: Texel) -> (f32, f32) {
    const FACETS: i32 = 14;
    let (mut height, mut light) = (0.62, 0.75);
    for facet in 0..FACETS {
        let random = |which| hash(cell as i32, facet, which);
        let (sin, cos) = libm::sincosf((facet as f32 + random(0)) * 2.4);
        let steepness = if facet < 7 { 0.45 + 0.6 * random(1) } else { 1.8 + 1.5 * random(1) };
        let reach = if facet < 7 { 0.62 / steepness + 0.3 * random(2) + 0.05 } else { 0.66 + 0.18 * random(2) };
        let surface = steepness * (reach - x * cos - y * sin * 1.15);
        if surface < height {
            height = surface;
            light = (0.62 + steepness * (0.72 * sin - 0.25 * cos)) / (1.0 + steepness * steepness).sqrt();
        }
    }
    let grain = clouds(x * 5.0, y * 5.0, cell as f32 * 3.3, 3);
    let coverage = smooth(0.0, 0.04, height + 0.1 * grain) * smooth(0.99, 0.96, x.abs().max(y.abs()));
    ((0.36 + 0.55 * saturate(light)) * (1.0 + 0.4 * grain), coverage)
}

/// A grey boulder, for debris.
pub(super) fn rock(texel: Texel) -> [f32; 4] {
    let (shade, coverage) = stone(texel);
    [shade, shade, shade, coverage]
}

/// A charred lump with glowing cracks.
pub(super) fn coal(texel: Texel) -> [f32; 4] {
    let (shade, coverage) = stone(texel);
    let veins = bell(clouds(texel.x * 1.7, texel.y * 1.7, texel.cell as f32 * 4.1 + 0.5, 3), 0.055);
    let heat = veins * (0.55 - 0.25 * texel.y) + 0.2 * smooth(0.1, -0.9, texel.y);
    let [red, green, blue] = incandescence(heat).map(|glow| glow * smooth(0.0, 0.2, heat) + 0.17 * shade);
    [red, green, blue, coverage]
}

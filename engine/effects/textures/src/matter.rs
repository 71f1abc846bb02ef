//! Four variants each of smoke and stone, shaded as if lit from above.

use super::fire::incandescence;
use super::noise::{billows, clouds, hash};
use super::shading::{Rgba, Texel, bell, saturate, smoothstep};

/// Paints a soft, lumpy puff.
pub(super) fn smoke(texel: Texel) -> Rgba {
    const PUFF_RADIUS: f32 = 0.76;
    const LUMP_FINENESS: f32 = 1.5;
    const WISP_FINENESS: f32 = 2.2;
    const MEAN_SHADE: f32 = 0.76;
    /// The puff is lit from above by comparing the lumps with those this much higher.
    const LIGHT_STEP: f32 = 0.09;

    let Texel { x, y, cell } = texel;
    let radius = texel.radius();
    let pattern = cell as f32 * 5.7 + 0.4;
    let lumps_at = |y: f32| billows(x * LUMP_FINENESS, y * LUMP_FINENESS, pattern, 4);
    let lumps = lumps_at(y);
    let wisps = clouds(x * WISP_FINENESS, y * WISP_FINENESS, pattern + 2.0, 4);

    let depth = PUFF_RADIUS - radius + 0.26 * lumps + 0.3 * wisps;
    let density = smoothstep(0.0, 0.55, depth) * smoothstep(1.0, 0.75, radius);
    let upward_slope = lumps - lumps_at(y + LIGHT_STEP);
    let shade = MEAN_SHADE + 0.2 * lumps + 0.42 * upward_slope + 0.3 * y;
    [shade, shade, shade, density * (0.9 + 0.35 * wisps)]
}

/// The number of facets of a stone. The first half are its gentle top, and the rest its steep sides.
const FACET_COUNT: i32 = 14;
/// The height of a stone's flat top, which the facets cut into.
const TOP_HEIGHT: f32 = 0.62;

/// A plane that cuts a stone.
struct Facet {
    /// The direction in which the facet falls.
    direction: [f32; 2],
    steepness: f32,
    /// The distance from the centre at which the facet meets the ground.
    reach: f32,
}

impl Facet {
    fn new(cell: u32, index: i32) -> Self {
        /// This is about the golden angle, in radians, which spreads any number of facets evenly.
        const SPACING: f32 = 2.4;

        let random = |draw| hash(cell as i32, index, draw);
        let (sin, cos) = libm::sincosf((index as f32 + random(0)) * SPACING);
        let direction = [cos, sin];
        let is_on_top = index < FACET_COUNT / 2;
        if is_on_top {
            let steepness = 0.45 + 0.6 * random(1);
            Self { direction, steepness, reach: TOP_HEIGHT / steepness + 0.3 * random(2) + 0.05 }
        } else {
            Self { direction, steepness: 1.8 + 1.5 * random(1), reach: 0.66 + 0.18 * random(2) }
        }
    }

    fn height_at(&self, Texel { x, y, .. }: Texel) -> f32 {
        /// This makes a stone wider than it is tall.
        const SQUASH: f32 = 1.15;
        let [cos, sin] = self.direction;
        self.steepness * (self.reach - x * cos - y * sin * SQUASH)
    }

    /// Returns the cosine between the facet's normal and the light.
    fn light(&self) -> f32 {
        const LIGHT_FROM_LEFT: f32 = 0.25;
        const LIGHT_FROM_ABOVE: f32 = 0.72;
        const LIGHT_FROM_FRONT: f32 = 0.62;
        let [cos, sin] = self.direction;
        let normal_length = (1.0 + self.steepness * self.steepness).sqrt();
        (LIGHT_FROM_FRONT + self.steepness * (LIGHT_FROM_ABOVE * sin - LIGHT_FROM_LEFT * cos)) / normal_length
    }
}

/// One point of a boulder with flat facets.
struct Stone {
    shade: f32,
    coverage: f32,
}

fn stone(texel: Texel) -> Stone {
    const TOP_LIGHT: f32 = 0.75;
    const AMBIENT_SHADE: f32 = 0.36;
    const GRAIN_FINENESS: f32 = 5.0;

    // The stone is convex, so its surface is the lowest of its planes.
    let mut height = TOP_HEIGHT;
    let mut light = TOP_LIGHT;
    for index in 0..FACET_COUNT {
        let facet = Facet::new(texel.cell, index);
        let facet_height = facet.height_at(texel);
        if facet_height < height {
            height = facet_height;
            light = facet.light();
        }
    }
    let grain = clouds(texel.x * GRAIN_FINENESS, texel.y * GRAIN_FINENESS, texel.cell as f32 * 3.3, 3);
    let edge_fade = smoothstep(0.99, 0.96, texel.square_radius());
    Stone {
        shade: (AMBIENT_SHADE + 0.55 * saturate(light)) * (1.0 + 0.4 * grain),
        coverage: smoothstep(0.0, 0.04, height + 0.1 * grain) * edge_fade,
    }
}

/// Paints a grey boulder, for debris.
pub(super) fn rock(texel: Texel) -> Rgba {
    let Stone { shade, coverage } = stone(texel);
    [shade, shade, shade, coverage]
}

/// Paints a charred lump with glowing cracks.
pub(super) fn coal(texel: Texel) -> Rgba {
    const CRACK_FINENESS: f32 = 1.7;
    const CRACK_WIDTH: f32 = 0.055;
    const CHAR_BRIGHTNESS: f32 = 0.17;

    let Texel { x, y, cell } = texel;
    let Stone { shade, coverage } = stone(texel);
    // The cracks are where the noise crosses zero.
    let cracks = bell(clouds(x * CRACK_FINENESS, y * CRACK_FINENESS, cell as f32 * 4.1 + 0.5, 3), CRACK_WIDTH);
    let hot_underside = 0.2 * smoothstep(0.1, -0.9, y);
    let heat = cracks * (0.55 - 0.25 * y) + hot_underside;
    let glowing = smoothstep(0.0, 0.2, heat);
    let [red, green, blue] = incandescence(heat).map(|component| component * glowing + CHAR_BRIGHTNESS * shade);
    [red, green, blue, coverage]
}

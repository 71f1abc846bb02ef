//! Sixteen-cell flipbooks of fire, with the colours of heat painted in, and the haze above it.

use super::noise::{billows, clouds};
use super::shading::{Rgba, Texel, mix, saturate, smoothstep};

/// The number of a flipbook's last cell.
const LAST_CELL: f32 = 15.0;

/// Returns the colour of a heat: from soot at 0, through red and orange, to nearly white at 1.
pub(super) fn incandescence(heat: f32) -> [f32; 3] {
    let red = smoothstep(-0.1, 0.42, heat);
    let green = 0.95 * smoothstep(0.08, 0.95, heat);
    let blue = 0.05 * heat + 0.7 * smoothstep(0.55, 1.15, heat);
    [red, green, blue]
}

/// Paints a tongue of flame that stretches, tears and burns away.
pub(super) fn flame(Texel { x, y, cell }: Texel) -> Rgba {
    const SWAY_FINENESS: [f32; 2] = [1.3, 1.1];
    const SWAY_RISE: f32 = 1.5;
    const LICK_FINENESS: [f32; 2] = [3.4, 1.3];
    const LICK_RISE: f32 = 2.2;
    const HALF_WIDTH: f32 = 0.7;
    const TIP_HEIGHT: f32 = 1.08;
    const EDGE_HEAT: f32 = 0.3;

    let time = cell as f32 / LAST_CELL;
    let height = (y + 1.0) / 2.0;
    // Both patterns rise through the flame, and its tip sways more than its base.
    let sway = clouds(x * SWAY_FINENESS[0], y * SWAY_FINENESS[1] - time * SWAY_RISE, 3.0 + time * 0.7, 3);
    let from_spine = x + sway * (0.2 + 1.1 * height);
    let licks = clouds(from_spine * LICK_FINENESS[0], y * LICK_FINENESS[1] - time * LICK_RISE, 9.0 + time * 0.8, 3);

    let half_width = HALF_WIDTH * smoothstep(-0.25, 0.28, height) * (TIP_HEIGHT - height);
    let widths_from_spine = (from_spine / (half_width + 0.02)).abs().min(3.0);
    let body = 1.0 - widths_from_spine * 0.75 - 0.35 * height;
    let tearing = licks * (0.55 + 0.9 * time);
    let burnt_away = 0.5 * time * time;
    let fuel = body + tearing - burnt_away;

    let edge_fade = smoothstep(0.02, 0.3, height) * smoothstep(0.98, 0.8, height) * smoothstep(0.95, 0.7, x.abs());
    let [red, green, blue] = incandescence(EDGE_HEAT + 0.75 * saturate(fuel));
    [red, green, blue, smoothstep(0.0, 0.42, fuel) * edge_fade]
}

/// Paints a rolling ball of fire that cools to soot, the creases last.
pub(super) fn fireball(texel: Texel) -> Rgba {
    const BALL_RADIUS: f32 = 0.74;
    const FIRST_FINENESS: f32 = 1.8;
    const LAST_FINENESS: f32 = 1.35;
    const WISP_FINENESS: f32 = 1.3;
    const FIRST_HEAT: f32 = 0.74;
    const COOLING: f32 = 1.3;
    /// The soot is lit from above by comparing the lumps with those this much higher.
    const LIGHT_STEP: f32 = 0.05;
    const SOOT_MIN: f32 = 0.04;

    let Texel { x, y, cell } = texel;
    let time = cell as f32 / LAST_CELL;
    let radius = texel.radius();
    // The pattern spreads from the middle, as if the surface rolled outwards.
    let fineness = mix(FIRST_FINENESS, LAST_FINENESS, time) * (1.0 + 0.35 * radius * radius);
    let lumps_at = |y: f32| billows(x * fineness, y * fineness, 5.0 + time * 0.55, 4);
    let lumps = lumps_at(y);
    let wisps = clouds(x * WISP_FINENESS, y * WISP_FINENESS, 2.0 + time * 0.6, 5);
    let depth = BALL_RADIUS - radius + 0.24 * lumps;

    let lump_cooling = lumps * (0.5 + 0.55 * time);
    let heat = FIRST_HEAT + 0.45 * depth - lump_cooling + 0.55 * wisps - COOLING * time;
    let burning = smoothstep(-0.15, 0.18, heat);
    let [red, green, blue] = incandescence(heat).map(|component| component * burning);

    let upward_slope = lumps - lumps_at(y + LIGHT_STEP);
    let soot = (0.2 + 0.14 * lumps + 0.35 * upward_slope).max(SOOT_MIN);
    let soot_green = soot * 0.88;
    let soot_blue = soot * 0.85 * saturate(1.0 - 3.0 * heat);
    let edge_softness = 0.18 + 0.3 * time;
    let alpha = smoothstep(-0.05, edge_softness, depth) * smoothstep(0.98, 0.88, radius);
    [red.max(soot), green.max(soot_green), blue.max(soot_blue), alpha]
}

/// Paints eddies for the distort blend: shifts about mid-grey in red and green, within a soft round edge.
pub(super) fn haze(texel: Texel) -> Rgba {
    const FINENESS: f32 = 3.0;
    const RED_PATTERN: f32 = 0.4;
    const GREEN_PATTERN: f32 = 7.7;

    let shift = |pattern: f32| 0.5 + clouds(FINENESS * texel.x, FINENESS * texel.y, pattern, 2);
    [shift(RED_PATTERN), shift(GREEN_PATTERN), 1.0, smoothstep(1.0, 0.25, texel.radius())]
}

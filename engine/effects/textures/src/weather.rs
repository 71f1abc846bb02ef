//! Rain, which multiplies what is behind it about mid-grey, and snow.

use super::noise::hash;
use super::shading::{Rgba, Texel, bell, smoothstep, white};

/// Returns the colour that brightens what is behind it by `light`, from 0 to 1, and a little more in blue.
fn over_grey(light: f32) -> Rgba {
    /// This grey leaves what is behind it as it was.
    const MID_GREY: f32 = 128.0 / 255.0;
    const GAINS: [f32; 3] = [0.42, 0.45, 0.49];

    let [red, green, blue] = GAINS.map(|gain| MID_GREY + gain * light);
    [red, green, blue, 1.0]
}

/// Paints a drop's streak, for a triangle whose base is the bottom edge, and whose apex is the middle of the top.
pub(super) fn rain(Texel { x, y, .. }: Texel) -> Rgba {
    const MIDDLE_WIDTH: f32 = 0.1;
    const TAPER: f32 = 0.07;

    let streak = bell(x, MIDDLE_WIDTH - TAPER * y);
    let head_fade = smoothstep(-1.0, -0.85, y);
    let tail_fade = smoothstep(1.0, -0.5, y);
    over_grey(streak * head_fade * tail_fade)
}

/// Paints splashes within the same triangle as the rain's. Each row is one splash, in four steps.
pub(super) fn patter(texel: Texel) -> Rgba {
    const STEPS: u32 = 4;
    const DROPLET_COUNT: i32 = 6;
    const CROWN_HEIGHT: f32 = -0.84;
    const CROWN_THICKNESS: f32 = 0.07;

    let splash = (texel.cell / STEPS) as i32;
    let time = (texel.cell % STEPS + 1) as f32 / STEPS as f32;
    let droplets: f32 = (0..DROPLET_COUNT).map(|index| droplet(texel, splash, index, time)).sum();
    let crown_reach = 0.25 + 0.6 * time;
    let crown = bell(texel.y - CROWN_HEIGHT, CROWN_THICKNESS) * smoothstep(crown_reach, 0.1, texel.x.abs());
    let fading = 1.3 - time;
    over_grey(((droplets + crown) * fading).min(1.0))
}

/// Returns the light of one droplet of a splash, which flies on a parabola.
fn droplet(Texel { x, y, .. }: Texel, splash: i32, index: i32, time: f32) -> f32 {
    const GROUND_HEIGHT: f32 = -0.85;
    const SPREAD: f32 = 0.55;
    const GRAVITY: f32 = 1.3;
    const WIDTH: f32 = 0.11;

    let sideways = hash(splash, index, 0) * 2.0 - 1.0;
    // One that flies further to the side rises less.
    let lift = 0.5 + 1.1 * hash(splash, index, 1) * (1.0 - sideways.abs());
    let centre_x = SPREAD * sideways * time;
    let centre_y = GROUND_HEIGHT + lift * time * (2.0 - GRAVITY * time);
    bell(libm::hypotf(x - centre_x, y - centre_y), WIDTH)
}

/// Paints a soft clump of snow.
pub(super) fn flake(texel: Texel) -> Rgba {
    const RADIUS: f32 = 0.5;
    const LOBE_COUNT: f32 = 6.0;
    const LOBE_DEPTH: f32 = 0.05;
    const OPACITY: f32 = 0.85;

    let lobe = LOBE_DEPTH * libm::cosf(LOBE_COUNT * libm::atan2f(texel.y, texel.x));
    white(OPACITY * smoothstep(RADIUS + lobe, 0.08, texel.radius()))
}

//! Paints stand-ins for the textures that come with Unity, and are in no project.

use image::{Rgba, RgbaImage};

/// The id of Default-Particle, a soft dot whose colour fades with its alpha.
pub(crate) const DEFAULT_PARTICLE: i64 = 10300;
/// The id of Default-ParticleSystem, a slightly narrower dot in pure white.
pub(crate) const DEFAULT_PARTICLE_SYSTEM: i64 = 10307;
// The user interface's Knob and UISprite each have an id as a texture, and the next as a sprite.
const KNOB: [i64; 2] = [10912, 10913];
const UI_SPRITE: [i64; 2] = [10904, 10905];

/// The side of Unity's own dots.
const SIDE_PIXELS: u32 = 64;

/// Returns the name and the texels of a built-in texture or sprite.
pub(super) fn paint(file_id: i64) -> Result<(&'static str, RgbaImage), String> {
    Ok(match file_id {
        DEFAULT_PARTICLE => ("Default-Particle", by_distance(|distance| [soft_dot(distance, 1.0); 2])),
        DEFAULT_PARTICLE_SYSTEM => ("Default-ParticleSystem", by_distance(|distance| [1.0, soft_dot(distance, 0.4)])),
        id if KNOB.contains(&id) => ("Knob", by_distance(|distance| [1.0, (0.9 - distance) * 16.0])),
        id if UI_SPRITE.contains(&id) => ("UISprite", by_distance(|_| [1.0; 2])),
        _ => return Err(format!("Unity's built-in texture {file_id} has no stand-in")),
    })
}

/// Returns the strength of a dot, which falls from 1 at its centre to 0 at a distance of 1. With the two fullnesses above,
/// it is within about 0.05 of Unity's textures along a radius.
fn soft_dot(distance: f64, fullness: f64) -> f64 {
    let to_rim = (1.0 - distance).max(0.0);
    to_rim * to_rim * (1.0 + fullness * distance)
}

/// Paints a grey and an alpha that depend on the distance from the centre, which is 1 at the middle of each side.
fn by_distance(shade: impl Fn(f64) -> [f64; 2]) -> RgbaImage {
    RgbaImage::from_fn(SIDE_PIXELS, SIDE_PIXELS, |column, row| {
        let [x, y] = [column, row].map(|index| f64::from(2 * index + 1) / f64::from(SIDE_PIXELS) - 1.0);
        let [grey, alpha] = shade((x * x + y * y).sqrt()).map(|share| (share.clamp(0.0, 1.0) * 255.0).round() as u8);
        Rgba([grey, grey, grey, alpha])
    })
}

//! Gradient noise.

use super::mix;

/// A number from 0 to 1 for each triple.
pub(super) fn hash(x: i32, y: i32, z: i32) -> f32 {
    (scramble(x, y, z) >> 8) as f32 / (1 << 24) as f32
}

fn scramble(x: i32, y: i32, z: i32) -> u32 {
    let mixed = (x as u32).wrapping_mul(0x8da6_b343)
        ^ (y as u32).wrapping_mul(0xd816_3841)
        ^ (z as u32).wrapping_mul(0xcb1a_b31f);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    (mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39)
}

/// Smooth, and mostly within −0.5 to 0.5.
pub(super) fn noise(x: f32, y: f32, z: f32) -> f32 {
    // Moving to where truncation is the floor saves a call on processors without a rounding instruction.
    let split = |v: f32| ((v + 1024.0) as i32, (v + 1024.0) - (v + 1024.0) as i32 as f32);
    let [(i, u), (j, v), (k, w)] = [split(x), split(y), split(z)];
    let corner = |a: i32, b: i32, c: i32| {
        let bits = scramble(i + a, j + b, k + c);
        let slope = |shift: u32| f32::from((bits >> shift) as i8) / 128.0;
        slope(24) * (u - a as f32) + slope(16) * (v - b as f32) + slope(8) * (w - c as f32)
    };
    let fade = |t: f32| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let edge = |b, c| mix(corner(0, b, c), corner(1, b, c), fade(u));
    let face = |c| mix(edge(0, c), edge(1, c), fade(v));
    mix(face(0), face(1), fade(w))
}

/// Octaves of `shape(noise)`, each twice as fine and half as strong.
fn layered(x: f32, y: f32, z: f32, octaves: u32, shape: impl Fn(f32) -> f32) -> f32 {
    let layer = |octave: u32| {
        let (fineness, shift) = ((1 << octave) as f32, octave as f32 * 7.31);
        shape(noise(x * fineness + shift, y * fineness - shift, z * fineness)) / fineness
    };
    (0..octaves).map(layer).sum()
}

/// Cloudy, about 0.
pub(super) fn clouds(x: f32, y: f32, z: f32, octaves: u32) -> f32 {
    layered(x, y, z, octaves, |n| n)
}

/// Rounded lumps with creases between them, about 0.
pub(super) fn billows(x: f32, y: f32, z: f32, octaves: u32) -> f32 {
    layered(x, y, z, octaves, |n| 2.0 * (n * n + 0.001).sqrt() - 0.32)
}

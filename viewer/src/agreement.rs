//! How closely the pictures of the lane path and the GPU path must agree.

use image::{Rgba, RgbaImage};

/// The difference in a channel, out of 255, up to which two pixels agree.
///
/// The paths round differently, and may order particles within 4 mm of each other's depth differently.
pub const LEVELS: u8 = 3;

/// The greatest fraction of the pixels that may differ by more than [`LEVELS`].
pub const FRACTION_MAX: f64 = 0.001;

/// The fraction of pixels at which two pictures of one size differ by more than [`LEVELS`] in any channel.
pub fn fraction_differing(first: &RgbaImage, second: &RgbaImage) -> f64 {
    let pairs = first.pixels().zip(second.pixels());
    let differing = pairs.filter(|(one, other)| differs(one, other)).count();
    differing as f64 / first.pixels().len() as f64
}

fn differs(first: &Rgba<u8>, second: &Rgba<u8>) -> bool {
    first.0.iter().zip(second.0).any(|(one, other)| one.abs_diff(other) > LEVELS)
}

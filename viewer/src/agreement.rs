//! How closely the two paths' pictures must agree.

use image::{Rgba, RgbaImage};

/// Of 255. The paths round differently, and may order particles within 4 mm of each other's depth differently.
pub const LEVELS: u8 = 3;
/// At most this fraction of the pixels may differ by more than that.
pub const FRACTION_MAX: f64 = 0.001;

/// The fraction of pixels at which two pictures of one size differ by more than [`LEVELS`] in any channel.
pub fn fraction_differing(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let differs = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > LEVELS);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

//! Vertex colours, which are linear and have an alpha.

use glam::{DVec3, DVec4};

pub(crate) const WHITE: DVec4 = DVec4::ONE;

/// The exponent that takes sRGB to linear light, near enough.
const GAMMA: f64 = 2.2;

/// Returns the opaque linear colour of `0xRRGGBB` in sRGB.
pub(crate) fn rgb(hex: u32) -> DVec4 {
    let [_, red, green, blue] = hex.to_be_bytes();
    let linear = |byte: u8| libm::pow(f64::from(byte) / 255.0, GAMMA);
    DVec4::new(linear(red), linear(green), linear(blue), 1.0)
}

/// Returns a colour that is darker or lighter by `factor`, with the same alpha.
pub(crate) fn shade(color: DVec4, factor: f64) -> DVec4 {
    let scaled = color.truncate() * factor;
    scaled.min(DVec3::ONE).extend(color.w)
}

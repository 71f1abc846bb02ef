//! Gives alpha to a picture that was painted on black.

use image::{Rgba, RgbaImage};

/// Moves each texel's brightness into its alpha, so that over black it looks as it did: `(100, 50, 0)` becomes
/// `(255, 127, 0)` with an alpha of 100.
pub(crate) fn make_black_clear(texels: &mut RgbaImage) {
    for texel in texels.pixels_mut() {
        let alpha = brightness(texel);
        let at_full = |level: u8| (u16::from(level) * 255).checked_div(alpha.into()).unwrap_or(255) as u8;
        *texel = Rgba([at_full(texel[0]), at_full(texel[1]), at_full(texel[2]), alpha]);
    }
}

/// Returns the highest of a texel's red, green and blue.
pub(crate) fn brightness(&Rgba([red, green, blue, _]): &Rgba<u8>) -> u8 {
    red.max(green).max(blue)
}

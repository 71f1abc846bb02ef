//! Takes colours between sRGB, in which the format has them, and the spaces in which other tools mix them.

use glam::{DMat3, DVec3};

/// Oklab's first step, from linear red, green and blue to the responses of the eye's three kinds of cone.
const TO_CONES: DMat3 = DMat3::from_cols(
    DVec3::new(0.412_221_470_8, 0.211_903_498_2, 0.088_302_461_9),
    DVec3::new(0.536_332_536_3, 0.680_699_545_1, 0.281_718_837_6),
    DVec3::new(0.051_445_992_9, 0.107_396_956_6, 0.629_978_700_5),
);

/// Decodes an sRGB colour to linear light.
pub(crate) fn to_linear(rgb: DVec3) -> DVec3 {
    rgb.map(|part| if part < 0.04045 { part / 12.92 } else { libm::pow((part + 0.055) / 1.055, 2.4) })
}

/// Encodes linear light as an sRGB colour.
pub(crate) fn to_gamma(rgb: DVec3) -> DVec3 {
    rgb.map(|part| if part < 0.003_130_8 { part * 12.92 } else { 1.055 * libm::pow(part, 1.0 / 2.4) - 0.055 })
}

/// Takes an sRGB colour to where a straight mix is a mix in Oklab.
///
/// Oklab's last step is linear, so it makes no difference to a mix and is left out.
pub(crate) fn to_perceptual(rgb: DVec3) -> DVec3 {
    (TO_CONES * to_linear(rgb)).map(libm::cbrt)
}

/// Undoes [`to_perceptual`].
pub(crate) fn from_perceptual(roots: DVec3) -> DVec3 {
    to_gamma(TO_CONES.inverse() * (roots * roots * roots))
}

//! The colours that a pose carries: its instance's tint, and the values of its colour parameters.
//!
//! # How it works
//! Multiplying an orange flame by blue would leave black. So a tint is split into its grey part, which multiplies, and
//! the rest, which takes the place of the colour at its brightness:
//!
//! ```text
//! tint (0.2, 0.5, 1)  =  grey 0.2  +  rest (0, 0.3, 0.8)
//!
//! orange (1, 0.5, 0)       ─▶  0.2 × (1, 0.5, 0)     + 1   × rest  =  (0.2, 0.4, 0.8)
//! grey   (0.5, 0.5, 0.5)   ─▶  0.2 × (0.5, 0.5, 0.5) + 0.5 × rest  =  (0.1, 0.25, 0.5)
//! ```
//!
//! White changes nothing, and on anything grey a tint is a plain product.

use emberline_proto::{limits, v1};
use glam::Vec3;

use crate::bits::{BitReader, BitWriter};
use crate::error::DecodeError;

/// The slot of the instance's tint. Those of its colour parameters follow.
const TINT_SLOT: usize = 0;

const CHANNEL_BITS: u32 = u8::BITS;

/// A gamma-encoded colour as it shows under a tint.
pub fn tinted(color: Vec3, tint: Vec3) -> Vec3 {
    let grey = tint.min_element();
    color * grey + (tint - grey) * color.max_element()
}

/// An instance's tint and colour parameters, as bytes. One that no event has set is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Palette([Option<[u8; 3]>; 1 + limits::COLOR_PARAMETERS_MAX]);

impl Palette {
    /// The instance's tint.
    pub fn tint(&self) -> Vec3 {
        self.color(TINT_SLOT).unwrap_or(Vec3::ONE)
    }

    /// Sets the instance's tint.
    pub fn set_tint(&mut self, tint: Vec3) {
        // White is left unset, which costs no bytes.
        self.0[TINT_SLOT] = Some(to_bytes(tint)).filter(|&bytes| bytes != [u8::MAX; 3]);
    }

    /// Sets the colour parameter of a slot, which is from 1 to [`limits::COLOR_PARAMETERS_MAX`].
    pub fn set_parameter(&mut self, slot: usize, color: Vec3) {
        self.0[slot] = Some(to_bytes(color));
    }

    /// The tint of a draw whose look may name a colour parameter.
    pub(crate) fn tint_with(&self, parameter: Option<v1::ColorParameter>) -> Vec3 {
        let Some(parameter) = parameter else { return self.tint() };
        let color = self.color(parameter.slot as usize).unwrap_or(parameter.default.unwrap_or_default().into());
        tinted(color, self.tint())
    }

    fn color(&self, slot: usize) -> Option<Vec3> {
        let bytes = self.0[slot]?;
        Some(Vec3::from(bytes.map(f32::from)) / f32::from(u8::MAX))
    }

    pub(super) fn write(&self, bits: &mut BitWriter) {
        for color in self.0 {
            bits.put_flag(color.is_some());
            for channel in color.into_iter().flatten() {
                bits.put(channel.into(), CHANNEL_BITS);
            }
        }
    }

    pub(super) fn read(bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut palette = Self::default();
        for color in &mut palette.0 {
            let is_set = bits.get_flag()?;
            if is_set {
                for channel in color.insert([0; 3]) {
                    *channel = bits.get(CHANNEL_BITS)? as u8;
                }
            }
        }
        Ok(palette)
    }
}

fn to_bytes(color: Vec3) -> [u8; 3] {
    color.to_array().map(|channel| (channel * f32::from(u8::MAX)).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tint_multiplies_grey_and_turns_the_hue_of_a_colour() {
        let orange = Vec3::new(1.0, 0.5, 0.0);
        let tint = Vec3::new(0.25, 0.5, 1.0);

        assert_eq!(tinted(orange, Vec3::ONE), orange);
        assert_eq!(tinted(orange, Vec3::splat(0.5)), orange / 2.0);
        assert_eq!(tinted(Vec3::splat(0.5), tint), tint / 2.0);
        assert_eq!(tinted(orange, Vec3::Z), Vec3::Z);
    }
}

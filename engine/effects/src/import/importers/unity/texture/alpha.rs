//! Where a texture's alpha comes from.

use image::{Rgba, RgbaImage};

use crate::import::syntax::Element;
use crate::import::texture::brightness;

/// A texel counts as opaque from this alpha on, which allows for an artist's stray brush.
const OPAQUE_ALPHA_MIN: u8 = 250;
/// A texel counts as black up to this level, which allows for compression.
const BLACK_LEVEL_MAX: u8 = 32;
/// A picture is on black if this percentage of its border is. One for a trail touches two of its four sides.
const BLACK_BORDER_PERCENT_MIN: usize = 40;

/// The setting "Alpha Source".
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlphaSource {
    None,
    File,
    Grey,
}

impl AlphaSource {
    pub(super) fn of(settings: &Element) -> Self {
        // Before Unity 5.5 there is only the flag.
        let older = if settings.choice("grayScaleToAlpha", 0) == 0 { 1 } else { 2 };
        match settings.choice("alphaUsage", older) {
            0 => Self::None,
            2 => Self::Grey,
            _ => Self::File,
        }
    }

    pub(super) fn apply(self, texels: &mut RgbaImage) {
        for Rgba([red, green, blue, alpha]) in texels.pixels_mut() {
            match self {
                Self::None => *alpha = u8::MAX,
                Self::File => return,
                Self::Grey => *alpha = ((u16::from(*red) + u16::from(*green) + u16::from(*blue)) / 3) as u8,
            }
        }
    }
}

pub(super) fn is_opaque(texels: &RgbaImage) -> bool {
    texels.pixels().all(|texel| texel[3] >= OPAQUE_ALPHA_MIN)
}

/// Returns whether a picture's border is largely black.
pub(super) fn is_on_black(texels: &RgbaImage) -> bool {
    let (width, height) = texels.dimensions();
    let is_border = |x: u32, y: u32| x == 0 || y == 0 || x + 1 == width || y + 1 == height;
    let border: Vec<_> = texels.enumerate_pixels().filter(|&(x, y, _)| is_border(x, y)).collect();
    let black_count = border.iter().filter(|(.., texel)| brightness(texel) <= BLACK_LEVEL_MAX).count();
    black_count * 100 >= border.len() * BLACK_BORDER_PERCENT_MIN
}

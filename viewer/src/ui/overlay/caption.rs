//! Writes a name on a finished picture.

use image::{Pixel, RgbaImage};

use super::panel::{BRIGHT, Panel};

const STRIP_POINTS: u32 = 18;
const MARGIN_POINTS: f32 = 4.0;
const BASELINE_POINTS: f32 = 13.0;

/// Writes one line on a dark strip along the top of an opaque picture. What is too long loses its start.
pub fn write_caption(picture: &mut RgbaImage, text: &str) {
    let mut strip = Panel::new([0; 2], [picture.width(), STRIP_POINTS.min(picture.height())], 1.0);
    // The end of a path says most, so the text is shortened backwards.
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let room = picture.width() as f32 - 2.0 * MARGIN_POINTS;
    strip.write(MARGIN_POINTS, BASELINE_POINTS, &reversed(&Panel::shortened(&reversed(text), room)), BRIGHT);

    for (pixel, [red, green, blue, alpha]) in picture.pixels_mut().zip(strip.pixels()) {
        let uncovered = 1.0 - f32::from(alpha) / 255.0;
        for (channel, ink) in pixel.channels_mut().iter_mut().zip([red, green, blue]) {
            *channel = (f32::from(ink) + f32::from(*channel) * uncovered) as u8;
        }
    }
}

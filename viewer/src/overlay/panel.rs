//! A rectangle of pixels to paint boxes and text on.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is valid"));

/// The height of text, in points.
const TEXT: f32 = 14.0;

/// Gamma-encoded, with straight alpha.
pub(crate) type Color = [u8; 4];

pub(crate) const BACKGROUND: Color = [12, 14, 20, 205];
pub(crate) const BRIGHT: Color = [238, 236, 230, 255];
pub(crate) const DIM: Color = [150, 155, 168, 255];
pub(crate) const EMBER: Color = [255, 140, 50, 255];

/// Places on it are in points, which are `scale` pixels each.
#[derive(Debug)]
pub(crate) struct Panel {
    /// Its top left in the picture, and its size, in pixels.
    pub(super) corner: [u32; 2],
    pub(super) size: [u32; 2],
    /// Premultiplied.
    pub(super) pixels: Vec<[u8; 4]>,
    scale: f32,
}

impl Panel {
    pub(crate) fn new(corner: [u32; 2], size: [u32; 2], scale: f32) -> Self {
        let background = std::array::from_fn(|at| {
            if at < 3 { (u32::from(BACKGROUND[at]) * u32::from(BACKGROUND[3]) / 255) as u8 } else { BACKGROUND[3] }
        });
        Self { corner, size, pixels: vec![background; size[0] as usize * size[1] as usize], scale }
    }

    /// The width of a text. Every character has the same.
    pub(crate) fn width_of(text: &str) -> f32 {
        FONT.as_scaled(TEXT).h_advance(FONT.glyph_id('0')) * text.chars().count() as f32
    }

    fn blend(&mut self, x: i32, y: i32, color: Color, coverage: f32) {
        if (0..self.size[0] as i32).contains(&x) && (0..self.size[1] as i32).contains(&y) {
            let (pixel, alpha) = (
                &mut self.pixels[y as usize * self.size[0] as usize + x as usize],
                coverage.min(1.0) * f32::from(color[3]) / 255.0,
            );
            for (channel, ink) in pixel.iter_mut().zip([color[0], color[1], color[2], 255]) {
                *channel = (f32::from(ink) * alpha + f32::from(*channel) * (1.0 - alpha) + 0.5) as u8;
            }
        }
    }

    /// Fills from left and top to right and bottom.
    pub(crate) fn fill(&mut self, sides: [f32; 4], color: Color) {
        let [left, top, right, bottom] = sides.map(|side| (side * self.scale).round() as i32);
        for y in top.max(0)..bottom.min(self.size[1] as i32) {
            (left.max(0)..right.min(self.size[0] as i32)).for_each(|x| self.blend(x, y, color, 1.0));
        }
    }

    /// Writes one line, and returns where it ends.
    pub(crate) fn text(&mut self, [mut x, baseline]: [f32; 2], text: &str, color: Color) -> f32 {
        let (advance, right) = (Self::width_of("0"), self.size[0] as f32 / self.scale);
        for character in text.chars().map(|character| if character.is_control() { ' ' } else { character }) {
            let place = ((x * self.scale).round(), (baseline * self.scale).round());
            let glyph = FONT.glyph_id(character).with_scale_and_position(TEXT * self.scale, place);
            if x < right
                && let Some(outline) = FONT.outline_glyph(glyph)
            {
                let corner = outline.px_bounds().min;
                outline.draw(|across, down, coverage| {
                    self.blend(corner.x as i32 + across as i32, corner.y as i32 + down as i32, color, coverage)
                });
            }
            x += advance;
        }
        x
    }
}

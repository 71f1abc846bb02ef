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

/// In pixels.
#[derive(Clone, Debug, PartialEq)]
enum Mark {
    /// Left, top, right and bottom.
    Box([i32; 4], Color),
    /// From the left end of its baseline.
    Text([f32; 2], String, Color),
}

/// A list of marks, which is cheap to make and to compare, so that only a panel that has changed is turned into pixels.
/// Places on it are in points, which are `scale` pixels each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panel {
    /// Its top left in the picture, and its size, in pixels.
    pub(super) corner: [u32; 2],
    pub(super) size: [u32; 2],
    scale: f32,
    marks: Vec<Mark>,
}

impl Panel {
    pub(crate) fn new(corner: [u32; 2], size: [u32; 2], scale: f32) -> Self {
        Self { corner, size, scale, marks: Vec::new() }
    }

    /// The width of a text. Every character has the same.
    pub(crate) fn width_of(text: &str) -> f32 {
        FONT.as_scaled(TEXT).h_advance(FONT.glyph_id('0')) * text.chars().count() as f32
    }

    /// As much of a text as fits a width, with an ellipsis for the rest.
    pub(crate) fn shortened(text: &str, width: f32) -> String {
        match (width / Self::width_of("0")) as usize {
            columns if text.chars().count() <= columns => text.into(),
            0 => String::new(),
            columns => text.chars().take(columns - 1).chain(['…']).collect(),
        }
    }

    /// Fills from left and top to right and bottom.
    pub(crate) fn fill(&mut self, sides: [f32; 4], color: Color) {
        self.marks.push(Mark::Box(sides.map(|side| (side * self.scale).round() as i32), color));
    }

    /// Writes one line, from the left end of its baseline.
    pub(crate) fn text(&mut self, start: [f32; 2], text: &str, color: Color) {
        self.marks.push(Mark::Text(
            start.map(|points| points * self.scale),
            text.replace(char::is_control, " "),
            color,
        ));
    }

    /// Row by row, premultiplied.
    pub(super) fn pixels(&self) -> Vec<[u8; 4]> {
        let ([width, height], mut background) = (self.size.map(|side| side as i32), [0; 4]);
        blend(&mut background, BACKGROUND, 1.0);
        let mut pixels = vec![background; width as usize * height as usize];
        let mut plot = |x: i32, y: i32, color, coverage| {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                blend(&mut pixels[(y * width + x) as usize], color, coverage);
            }
        };
        for mark in &self.marks {
            match *mark {
                Mark::Box([left, top, right, bottom], color) => {
                    for y in top.max(0)..bottom.min(height) {
                        (left.max(0)..right.min(width)).for_each(|x| plot(x, y, color, 1.0));
                    }
                }
                Mark::Text([left, baseline], ref text, color) => {
                    let places = (0..).map(|column| left + column as f32 * Self::width_of("0") * self.scale);
                    for (character, x) in text.chars().zip(places.take_while(|&x| x < width as f32)) {
                        let place = (x.round(), baseline.round());
                        let glyph = FONT.glyph_id(character).with_scale_and_position(TEXT * self.scale, place);
                        let Some(outline) = FONT.outline_glyph(glyph) else { continue };
                        let corner = outline.px_bounds().min;
                        outline.draw(|across, down, coverage| {
                            plot(corner.x as i32 + across as i32, corner.y as i32 + down as i32, color, coverage)
                        });
                    }
                }
            }
        }
        pixels
    }
}

fn blend(pixel: &mut [u8; 4], color: Color, coverage: f32) {
    let alpha = coverage.min(1.0) * f32::from(color[3]) / 255.0;
    for (channel, ink) in pixel.iter_mut().zip([color[0], color[1], color[2], 255]) {
        *channel = (f32::from(ink) * alpha + f32::from(*channel) * (1.0 - alpha) + 0.5) as u8;
    }
}

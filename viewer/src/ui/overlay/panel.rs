//! A rectangle of pixels to paint boxes and text on.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is valid"));

/// The height of text, in points.
const TEXT_POINTS: f32 = 14.0;

/// A gamma-encoded colour, with straight alpha.
pub(super) type Color = [u8; 4];

const BACKGROUND: Color = [12, 14, 20, 205];
pub(super) const BRIGHT: Color = [238, 236, 230, 255];
pub(super) const DIM: Color = [150, 155, 168, 255];
pub(super) const EMBER: Color = [255, 140, 50, 255];

/// The sides of a box, from a panel's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rect<T> {
    pub(super) left: T,
    pub(super) top: T,
    pub(super) right: T,
    pub(super) bottom: T,
}

/// Something that is painted on a panel. Its places are in pixels.
#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Box { sides: Rect<i32>, color: Color },
    Text { left: f32, baseline: f32, text: String, color: Color },
}

/// A list of shapes, which is cheap to make and to compare, so that only a panel that has changed is made into pixels.
/// Its methods take places in points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panel {
    /// The pixel of the picture at which its top left is.
    pub(super) corner: [u32; 2],
    /// Its width and height in pixels.
    pub(super) size: [u32; 2],
    /// The pixels to a point.
    scale: f32,
    shapes: Vec<Shape>,
}

impl Panel {
    pub(super) fn new(corner: [u32; 2], size: [u32; 2], scale: f32) -> Self {
        Self { corner, size, scale, shapes: Vec::new() }
    }

    /// The width of a character in points. Every character has the same.
    pub(super) fn character_width() -> f32 {
        FONT.as_scaled(TEXT_POINTS).h_advance(FONT.glyph_id('0'))
    }

    /// The width of a text in points.
    pub(super) fn width_of(text: &str) -> f32 {
        Self::character_width() * text.chars().count() as f32
    }

    /// As much of a text as fits a width, with an ellipsis for the rest.
    pub(super) fn shortened(text: &str, width: f32) -> String {
        let columns = (width / Self::character_width()) as usize;
        if text.chars().count() <= columns {
            text.into()
        } else if columns == 0 {
            String::new()
        } else {
            text.chars().take(columns - 1).chain(['…']).collect()
        }
    }

    /// Whether it has any area, and all of that is within a picture of this size.
    pub(super) fn fits_in(&self, picture: [u32; 2]) -> bool {
        (0..2).all(|axis| self.size[axis] > 0 && self.corner[axis] + self.size[axis] <= picture[axis])
    }

    pub(super) fn fill(&mut self, Rect { left, top, right, bottom }: Rect<f32>, color: Color) {
        let pixel = |points: f32| (points * self.scale).round() as i32;
        let sides = Rect { left: pixel(left), top: pixel(top), right: pixel(right), bottom: pixel(bottom) };
        self.shapes.push(Shape::Box { sides, color });
    }

    /// Writes one line of text.
    pub(super) fn write(&mut self, left: f32, baseline: f32, text: &str, color: Color) {
        // A label comes from a game, and may hold line breaks, which have no glyphs.
        let text = text.replace(char::is_control, " ");
        self.shapes.push(Shape::Text { left: left * self.scale, baseline: baseline * self.scale, text, color });
    }

    /// Paints its shapes. The pixels go row by row, and are premultiplied.
    pub(super) fn pixels(&self) -> Vec<[u8; 4]> {
        let mut bitmap = Bitmap::new(self.size);
        for shape in &self.shapes {
            match shape {
                Shape::Box { sides, color } => bitmap.fill(*sides, *color),
                Shape::Text { left, baseline, text, color } => bitmap.write(*left, *baseline, text, *color, self.scale),
            }
        }
        bitmap.pixels
    }
}

/// A panel's pixels while they are being painted. What falls outside it is left out.
struct Bitmap {
    width: i32,
    height: i32,
    pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    fn new([width, height]: [u32; 2]) -> Self {
        let mut background = [0; 4];
        blend(&mut background, BACKGROUND, 1.0);
        Self { width: width as i32, height: height as i32, pixels: vec![background; width as usize * height as usize] }
    }

    fn plot(&mut self, x: i32, y: i32, color: Color, coverage: f32) {
        if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            blend(&mut self.pixels[(y * self.width + x) as usize], color, coverage);
        }
    }

    fn fill(&mut self, sides: Rect<i32>, color: Color) {
        for y in sides.top.max(0)..sides.bottom.min(self.height) {
            for x in sides.left.max(0)..sides.right.min(self.width) {
                self.plot(x, y, color, 1.0);
            }
        }
    }

    fn write(&mut self, left: f32, baseline: f32, text: &str, color: Color, scale: f32) {
        for (column, character) in text.chars().enumerate() {
            let x = left + column as f32 * Panel::character_width() * scale;
            if x >= self.width as f32 {
                break;
            }
            // Each glyph starts on a whole pixel, so that all copies of it look the same.
            let position = ab_glyph::point(x.round(), baseline.round());
            let glyph = FONT.glyph_id(character).with_scale_and_position(TEXT_POINTS * scale, position);
            let Some(outline) = FONT.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|across, down, coverage| {
                self.plot(corner.x as i32 + across as i32, corner.y as i32 + down as i32, color, coverage);
            });
        }
    }
}

/// Lays a colour over a premultiplied pixel, of which it covers a fraction.
fn blend(pixel: &mut [u8; 4], [red, green, blue, alpha]: Color, coverage: f32) {
    let opacity = coverage.min(1.0) * f32::from(alpha) / 255.0;
    for (channel, ink) in pixel.iter_mut().zip([red, green, blue, 255]) {
        // Adding a half rounds to the nearest level.
        *channel = (f32::from(ink) * opacity + f32::from(*channel) * (1.0 - opacity) + 0.5) as u8;
    }
}

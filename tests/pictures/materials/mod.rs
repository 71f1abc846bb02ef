//! Materials that are graphs, on both paths.
//!
//! Most tests draw one still square, which covers the pixels from 30 to 70 each way. The texture `cells.png` gives its
//! quarters a colour each: red and green above, and blue and white below.

mod drawables;
mod formulas;
mod pacing;
mod refusals;
mod short_keys;

use glam::Vec4;
use image::RgbaImage;

use crate::fixture::{AHEAD, CAMERA, SimulatedStage, assert_color, color_at};

type Pixel = [u32; 2];
type Rgb = [f32; 3];

const MIDDLE: Pixel = [50, 50];
/// The middles of the square's quarters, row by row.
const QUARTERS: [Pixel; 4] = [[40, 40], [60, 40], [40, 60], [60, 60]];

const BLACK: Rgb = [0.0; 3];
const WHITE: Rgb = [1.0; 3];
const RED: Rgb = [1.0, 0.0, 0.0];
const GREEN: Rgb = [0.0, 1.0, 0.0];
const BLUE: Rgb = [0.0, 0.0, 1.0];

/// Plays an unlit square that lives for two seconds, with some more lines, and stops at its birth.
fn square(lines: &str) -> SimulatedStage {
    SimulatedStage::playing(
        &format!("emit.initial = 1\nbirth = {{ life = 2, size = 2 }}\ndraw.unlit = true\n{lines}"),
        AHEAD,
    )
}

/// The same square half-way through its life.
fn square_after_a_second(lines: &str) -> SimulatedStage {
    let mut stage = square(lines);
    stage.run(60);
    stage
}

#[track_caller]
fn assert_pixel(picture: &RgbaImage, [x, y]: Pixel, [red, green, blue]: Rgb) {
    assert_color(color_at(picture, x, y).with_w(1.0), Vec4::new(red, green, blue, 1.0), [x, y]);
}

/// Checks some pixels of both paths' pictures.
#[track_caller]
fn assert_pixels(stage: &mut SimulatedStage, expected: &[(Pixel, Rgb)]) {
    for picture in stage.pictures(CAMERA) {
        for &(pixel, color) in expected {
            assert_pixel(&picture, pixel, color);
        }
    }
}

#[track_caller]
fn assert_quarters(stage: &mut SimulatedStage, colors: [Rgb; 4]) {
    assert_pixels(stage, &QUARTERS.into_iter().zip(colors).collect::<Vec<_>>());
}

//! A magic circle: a band of random glyphs between two circles.

use std::f32::consts::TAU;
use std::ops::Range;

use super::noise::hash;
use super::shading::{Rgba, Texel, bell, saturate, white};

const OUTER_CIRCLE_RADIUS: f32 = 0.96;
const INNER_CIRCLE_RADIUS: f32 = 0.79;
const FAINT_CIRCLE_RADIUS: f32 = 0.76;
/// The radii at which glyphs can show.
const BAND: Range<f32> = 0.78..0.97;
const BAND_MIDDLE: f32 = 0.875;

const GLYPH_COUNT: f32 = 30.0;
const GLYPH_WIDTH: f32 = 0.07;
const GLYPH_HEIGHT: f32 = 0.1;
/// A glyph has an upright stem, and then strokes between random points of its grid.
const STROKES_PER_GLYPH: i32 = 4;
const GRID_COLUMNS: f32 = 3.0;
const GRID_ROWS: f32 = 4.0;
const STROKE_WIDTH: f32 = 0.007;
const GLOW_WIDTH: f32 = 0.025;

/// A point from the middle of a glyph, where `y` runs outwards.
#[derive(Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
}

pub(super) fn runes(texel: Texel) -> Rgba {
    let radius = texel.radius();
    let circles = bell(radius - OUTER_CIRCLE_RADIUS, 0.008)
        + bell(radius - INNER_CIRCLE_RADIUS, 0.006)
        + 0.5 * bell(radius - FAINT_CIRCLE_RADIUS, 0.004);
    if !BAND.contains(&radius) {
        return white(circles);
    }
    let glyphs_around = (libm::atan2f(texel.y, texel.x) / TAU + 0.5) * GLYPH_COUNT;
    let glyph = glyphs_around as i32;
    let point = Point { x: (glyphs_around.fract() - 0.5) * TAU / GLYPH_COUNT * radius, y: radius - BAND_MIDDLE };
    let distances = (0..STROKES_PER_GLYPH).map(|stroke| distance_to_segment(point, stroke_ends(glyph, stroke)));
    let nearest = distances.fold(1.0, f32::min);
    white(circles + bell(nearest, STROKE_WIDTH) + 0.2 * bell(nearest, GLOW_WIDTH))
}

fn stroke_ends(glyph: i32, stroke: i32) -> [Point; 2] {
    // This picks one of `count` evenly spaced lines, from −0.5 to 0.5.
    let grid_line =
        |end: i32, axis: i32, count: f32| (hash(glyph, stroke * 2 + end, axis) * count).floor() / (count - 1.0) - 0.5;
    let is_stem = stroke == 0;
    if is_stem {
        let x = grid_line(0, 0, GRID_COLUMNS) * GLYPH_WIDTH;
        return [Point { x, y: -GLYPH_HEIGHT / 2.0 }, Point { x, y: GLYPH_HEIGHT / 2.0 }];
    }
    [0, 1].map(|end| Point {
        x: grid_line(end, 0, GRID_COLUMNS) * GLYPH_WIDTH,
        y: grid_line(end, 1, GRID_ROWS) * GLYPH_HEIGHT,
    })
}

fn distance_to_segment(point: Point, [start, end]: [Point; 2]) -> f32 {
    /// This keeps a stroke whose ends are the same point from dividing by zero.
    const SQUARED_LENGTH_MIN: f32 = 1e-6;

    let along = Point { x: end.x - start.x, y: end.y - start.y };
    let offset = Point { x: point.x - start.x, y: point.y - start.y };
    let squared_length = along.x * along.x + along.y * along.y + SQUARED_LENGTH_MIN;
    let share = saturate((offset.x * along.x + offset.y * along.y) / squared_length);
    libm::hypotf(offset.x - along.x * share, offset.y - along.y * share)
}

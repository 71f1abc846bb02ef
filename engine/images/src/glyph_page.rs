//! A page of sixteen glyphs: a texture that travels as outlines, and is drawn as a distance field.
//!
//! # How it works
//! A texel's alpha says how far it is from the nearest edge of its glyph: 0.5 on the edge, 1 at the glyph's *spread*
//! inside, and 0 as far outside. A shader that blends four such texels finds the edge between them, so a letter is sharp
//! at any size, and a lower threshold gives an outline about it.
//!
//! ```text
//! the file    "EGLY", and for each glyph: its spread, its number of contours, and for each its number of points and
//!             their x and y. All are little-endian u16, and lengths are in 256ths of a texel from the cell's top left.
//! the page    4 by 4 cells of 128 texels, row by row
//! ```
//!
//! The outlines of a page take a few kilobytes, where its picture would take fifty, and cost a daemon no time to draw.

use glam::Vec2;
use image::{Rgba, RgbaImage};

pub(crate) const MAGIC: &[u8] = b"EGLY";

/// The steps of a length in one texel.
const STEPS_PER_TEXEL: f32 = 256.0;

/// An edge is measured from in pieces of at most this many texels, so that one which is half buried counts by half.
const PIECE_TEXELS_MAX: f32 = 8.0;

/// The most pieces of one glyph that are measured from, which bounds the time that a page takes.
const PIECES_MAX: usize = 4096;

/// The widest spread, in texels.
const SPREAD_TEXELS_MAX: f32 = 16.0;

/// The two sides of an edge are looked at this far from it, in texels.
const SIDE_TEXELS: f32 = 0.05;

/// The shape of one glyph within its cell, in texels. What its contours wind about is inside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GlyphOutline {
    /// The distance from an edge at which the field reaches 0 or 1.
    pub spread: f32,
    /// Its closed polygons.
    pub contours: Vec<Vec<Vec2>>,
}

/// The sizes of a page, and the writer of its file.
pub struct GlyphPage;

impl GlyphPage {
    /// The side of a glyph's cell.
    pub const CELL_TEXELS: u32 = 128;
    /// The number of cells along a side.
    pub const COLUMNS: u32 = 4;
    /// The side of a page.
    pub const SIDE_TEXELS: u32 = Self::COLUMNS * Self::CELL_TEXELS;
    /// The number of glyphs in a page.
    pub const GLYPHS: u32 = Self::COLUMNS * Self::COLUMNS;
    /// The most points in one glyph.
    pub const POINTS_MAX: usize = 2048;

    /// Returns the top left of a cell, in texels.
    pub fn corner_of(cell: u32) -> [u32; 2] {
        [cell % Self::COLUMNS, cell / Self::COLUMNS].map(|index| index * Self::CELL_TEXELS)
    }

    /// Returns the file of a page of [`GlyphPage::GLYPHS`] glyphs, which must keep to its limits.
    pub fn encode(glyphs: &[GlyphOutline]) -> Vec<u8> {
        let steps = |texels: f32| (texels * STEPS_PER_TEXEL).round() as u16;
        let mut numbers = Vec::new();
        for glyph in glyphs {
            numbers.extend([steps(glyph.spread), glyph.contours.len() as u16]);
            for contour in &glyph.contours {
                numbers.push(contour.len() as u16);
                numbers.extend(contour.iter().flat_map(|point| point.to_array().map(steps)));
            }
        }
        MAGIC.iter().copied().chain(numbers.into_iter().flat_map(u16::to_le_bytes)).collect()
    }
}

/// Draws the distance fields of a page's file, in the alpha of a white picture.
pub(crate) fn draw(file: &[u8]) -> Result<RgbaImage, String> {
    let (pairs, _) = file[MAGIC.len()..].as_chunks();
    let mut numbers = pairs.iter().map(|&pair| u16::from_le_bytes(pair));
    let mut page = RgbaImage::from_pixel(GlyphPage::SIDE_TEXELS, GlyphPage::SIDE_TEXELS, Rgba([255, 255, 255, 0]));
    for cell in 0..GlyphPage::GLYPHS {
        let glyph = read_glyph(&mut numbers).ok_or("it is a page of glyphs that is cut short, or is over a limit")?;
        draw_glyph(&glyph, GlyphPage::corner_of(cell), &mut page);
    }
    Ok(page)
}

fn read_glyph(numbers: &mut impl Iterator<Item = u16>) -> Option<GlyphOutline> {
    let texels = |steps: u16| f32::from(steps) / STEPS_PER_TEXEL;
    let spread = texels(numbers.next()?).clamp(1.0 / STEPS_PER_TEXEL, SPREAD_TEXELS_MAX);
    let mut contours = Vec::new();
    let mut points_left = GlyphPage::POINTS_MAX;
    for _ in 0..numbers.next()? {
        let point_count = numbers.next().filter(|&count| count > 0)?;
        points_left = points_left.checked_sub(point_count.into())?;
        let points = (0..point_count).map(|_| Some(Vec2::new(texels(numbers.next()?), texels(numbers.next()?))));
        contours.push(points.collect::<Option<_>>()?);
    }
    Some(GlyphOutline { spread, contours })
}

type Edge = [Vec2; 2];

fn draw_glyph(glyph: &GlyphOutline, [left, top]: [u32; 2], page: &mut RgbaImage) {
    const SIDE: usize = GlyphPage::CELL_TEXELS as usize;

    let edges_of = |contour: &Vec<Vec2>| {
        let next_points = contour.iter().cycle().skip(1);
        contour.iter().zip(next_points).map(|(&from, &to)| [from, to]).collect::<Vec<_>>()
    };
    let edges: Vec<Edge> = glyph.contours.iter().flat_map(edges_of).filter(|[from, to]| from != to).collect();

    let mut squared_distances = vec![glyph.spread * glyph.spread; SIDE * SIDE];
    let pieces = edges.iter().flat_map(|&edge| pieces_of(edge)).take(PIECES_MAX);
    for [from, to] in pieces.filter(|&piece| !is_buried(piece, &edges)) {
        let low = (from.min(to) - glyph.spread).as_usizevec2();
        let high = (from.max(to) + glyph.spread).min(Vec2::splat(SIDE as f32 - 1.0)).as_usizevec2();
        let along = to - from;
        let per_length = along / along.length_squared();
        for row in low.y..=high.y {
            for column in low.x..=high.x {
                let offset = Vec2::new(column as f32, row as f32) + 0.5 - from;
                let squared_distance = (offset - along * offset.dot(per_length).clamp(0.0, 1.0)).length_squared();
                let nearest = &mut squared_distances[row * SIDE + column];
                *nearest = nearest.min(squared_distance);
            }
        }
    }

    for (row, squared_distances) in (0..).zip(squared_distances.chunks(SIDE)) {
        let row_crossings: Vec<_> = crossings(&edges, row as f32 + 0.5).collect();
        for (column, squared_distance) in (0..).zip(squared_distances) {
            let side = if is_inside(row_crossings.iter().copied(), column as f32 + 0.5) { 1.0 } else { -1.0 };
            let field = 0.5 + side * squared_distance.sqrt() / (2.0 * glyph.spread);
            page[(left + column, top + row)][3] = (field * f32::from(u8::MAX)).round() as u8;
        }
    }
}

fn pieces_of([from, to]: Edge) -> impl Iterator<Item = Edge> {
    let count = (from.distance(to) / PIECE_TEXELS_MAX).ceil();
    (0..count as u32).map(move |piece| [piece, piece + 1].map(|end| from.lerp(to, end as f32 / count)))
}

/// Whether a piece has the glyph on both its sides. Many fonts build letters of strokes that overlap.
fn is_buried([from, to]: Edge, edges: &[Edge]) -> bool {
    let aside = (to - from).perp().normalize() * SIDE_TEXELS;
    let middle = from.midpoint(to);
    [middle + aside, middle - aside].iter().all(|point| is_inside(crossings(edges, point.y), point.x))
}

/// Where an edge crosses a level line.
#[derive(Clone, Copy)]
struct Crossing {
    x: f32,
    /// 1 for an edge that goes down, and −1 for one that goes up.
    winding: i32,
}

fn crossings(edges: &[Edge], y: f32) -> impl Iterator<Item = Crossing> {
    edges.iter().filter(move |[from, to]| (from.y <= y) != (to.y <= y)).map(move |[from, to]| Crossing {
        x: from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y),
        winding: if to.y > from.y { 1 } else { -1 },
    })
}

fn is_inside(crossings: impl Iterator<Item = Crossing>, x: f32) -> bool {
    crossings.filter(|crossing| crossing.x < x).map(|crossing| crossing.winding).sum::<i32>() != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rectangle(left: f32, right: f32) -> Vec<Vec2> {
        [[left, 20.0], [right, 20.0], [right, 100.0], [left, 100.0]].map(Vec2::from).into()
    }

    #[test]
    fn a_texel_has_its_distance_from_the_edge_of_all_strokes_together() {
        let mut glyphs = vec![GlyphOutline::default(); 16];
        glyphs[5] = GlyphOutline { spread: 10.0, contours: vec![rectangle(20.5, 70.0), rectangle(60.0, 100.0)] };
        let page = draw(&GlyphPage::encode(&glyphs)).unwrap();
        let alpha_at = |column: u32| page[(128 + column, 128 + 60)][3];

        // The middles of these texels are 10 and 4 texels outside, on the edge, 4 inside, and where the strokes overlap.
        assert_eq!([10, 16, 20, 24, 60, 69].map(alpha_at), [0, 77, 128, 179, 255, 255]);
    }

    #[test]
    fn a_page_that_is_cut_short_is_an_error() {
        let file = GlyphPage::encode(&vec![GlyphOutline { spread: 10.0, contours: vec![rectangle(20.0, 70.0)] }; 16]);
        for length in [MAGIC.len(), 11, file.len() - 1] {
            assert!(draw(&file[..length]).is_err());
        }
    }
}

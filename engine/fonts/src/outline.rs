//! Fits one glyph's curves into a cell of a page, as polygons.

use emberline_images::{GlyphOutline, GlyphPage};
use glam::Vec2;
use skrifa::outline::OutlinePen;

/// A glyph's distance field reaches this far from its edges, which bounds its weight and its outline.
pub const SPREAD_EMS: f32 = 0.125;

/// The scale of a glyph that is small enough for its cell. A larger one is shrunk.
const TEXELS_PER_EM: f32 = 96.0;

/// A polygon strays no further than this from its curve, which is a tenth of a texel.
const FLATNESS_EMS: f32 = 0.001;

/// The most lines that one curve is drawn in.
const CURVE_LINES_MAX: f32 = 32.0;

/// A glyph that is larger than this is a fault of its font, and is not drawn.
const SIZE_EMS_MAX: f32 = 64.0;

/// How far the pen moves on after the box that stands for a character which no font has.
pub(crate) const MISSING_ADVANCE_EMS: f32 = 0.62;

/// The quad that shows a glyph's cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad {
    /// Its top left from the glyph's origin, in ems, with +Y up.
    pub(crate) top_left: Vec2,
    /// Its size in ems.
    pub(crate) size: Vec2,
    /// Its size in whole texels, from the top left of the cell.
    pub(crate) texels: Vec2,
}

/// A glyph's contours in ems, with +Y up.
#[derive(Default)]
pub(crate) struct Polygons(Vec<Vec<Vec2>>);

impl Polygons {
    /// Returns the box that stands for a character which no font has. A font's own may be blank.
    pub(crate) fn missing_character() -> Self {
        let outer = [[0.07, 0.0], [0.55, 0.0], [0.55, 0.7], [0.07, 0.7]];
        let inner = [[0.12, 0.05], [0.12, 0.65], [0.5, 0.65], [0.5, 0.05]];
        Self([outer, inner].map(|corners| corners.map(Vec2::from).into()).into())
    }

    /// Returns the glyph within its cell, and the quad that shows it. It is `None` for one that draws nothing.
    pub(crate) fn fit(self) -> Option<(GlyphOutline, Quad)> {
        let points = || self.0.iter().flatten().copied();
        let low = points().reduce(Vec2::min)? - SPREAD_EMS;
        let high = points().reduce(Vec2::max)? + SPREAD_EMS;
        let longest_side = (high - low).max_element();
        if points().count() > GlyphPage::POINTS_MAX || longest_side > SIZE_EMS_MAX {
            return None;
        }

        // One texel is left over for rounding up.
        let texels_per_em = TEXELS_PER_EM.min((GlyphPage::CELL_TEXELS - 1) as f32 / longest_side);
        let top_left = Vec2::new(low.x, high.y);
        let in_cell = |point: &Vec2| (point - top_left).abs() * texels_per_em;
        let contours = self.0.iter().map(|contour| contour.iter().map(in_cell).collect()).collect();
        let texels = ((high - low) * texels_per_em).ceil();
        let quad = Quad { top_left, size: texels / texels_per_em, texels };
        Some((GlyphOutline { spread: SPREAD_EMS * texels_per_em, contours }, quad))
    }
}

/// Takes a glyph's curves in the font's units.
pub(crate) struct Pen {
    units_per_em: f32,
    pub(crate) polygons: Polygons,
}

impl Pen {
    pub(crate) fn new(units_per_em: f32) -> Self {
        Self { units_per_em, polygons: Polygons::default() }
    }

    fn point(&self, x: f32, y: f32) -> Vec2 {
        Vec2::new(x, y) / self.units_per_em
    }

    fn latest_point(&self) -> Vec2 {
        self.polygons.0.last().and_then(|contour| contour.last()).copied().unwrap_or_default()
    }

    fn add(&mut self, point: Vec2) {
        if let Some(contour) = self.polygons.0.last_mut() {
            contour.push(point);
        }
    }

    /// Adds a cubic Bézier curve, in as many lines as Wang's formula asks for.
    fn add_cubic(&mut self, [start, first, second, end]: [Vec2; 4]) {
        let bend = (start - 2.0 * first + second).length().max((first - 2.0 * second + end).length());
        let line_count = (0.75 * bend / FLATNESS_EMS).sqrt().ceil().clamp(1.0, CURVE_LINES_MAX);
        for line in 1..=line_count as u32 {
            let along = line as f32 / line_count;
            let middle = first.lerp(second, along);
            let before = start.lerp(first, along).lerp(middle, along);
            let after = middle.lerp(second.lerp(end, along), along);
            self.add(before.lerp(after, along));
        }
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.polygons.0.push(vec![self.point(x, y)]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(self.point(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let start = self.latest_point();
        let control = self.point(control_x, control_y);
        let end = self.point(x, y);
        self.add_cubic([start, start.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end]);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.add_cubic([
            self.latest_point(),
            self.point(first_x, first_y),
            self.point(second_x, second_y),
            self.point(x, y),
        ]);
    }

    fn close(&mut self) {}
}

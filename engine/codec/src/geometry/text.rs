//! A text as it travels: a row for its movement, and one for each glyph. Its lengths are in the look's steps.

use glam::{I64Vec2, I64Vec3};

use super::form::TEXT_COLUMNS;
use super::rows::Rows;

/// The first row of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextMotion {
    /// Nothing of the text is ever further than this from its anchor.
    pub radius: i64,
    /// How far the text moves from its anchor in a second, along the world's axes.
    pub velocity: I64Vec3,
}

impl TextMotion {
    /// The movement of the text that some rows hold, unless there are none.
    pub fn of(rows: &Rows) -> Option<Self> {
        let row = rows.iter().next()?;
        Some(Self { radius: row[0], velocity: I64Vec3::from_slice(&row[1..]) })
    }

    /// The row that carries it.
    pub fn row(&self) -> [i64; TEXT_COLUMNS] {
        let I64Vec3 { x, y, z } = self.velocity;
        [self.radius, x, y, z, 0, 0, 0, 0, 0]
    }
}

/// The quad of one glyph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlyphQuad {
    /// Its top left and its bottom right, along the camera's right and up.
    pub corners: [I64Vec2; 2],
    /// The same corners on its page, in texels.
    pub texels: [I64Vec2; 2],
    /// The number of its page among the look's.
    pub page: i64,
}

impl GlyphQuad {
    /// The glyphs of the text that some rows hold.
    pub fn all_of(rows: &Rows) -> impl Iterator<Item = Self> {
        rows.iter().skip(1).map(|row| {
            let point = |index: usize| I64Vec2::from_slice(&row[2 * index..]);
            Self { corners: [point(0), point(1)], texels: [point(2), point(3)], page: row[TEXT_COLUMNS - 1] }
        })
    }

    /// The row that carries it.
    pub fn row(&self) -> [i64; TEXT_COLUMNS] {
        let [first, last] = self.corners;
        let [first_texel, last_texel] = self.texels;
        [first.x, first.y, last.x, last.y, first_texel.x, first_texel.y, last_texel.x, last_texel.y, self.page]
    }
}

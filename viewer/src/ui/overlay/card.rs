//! A panel of lines of text.

use super::panel::{BRIGHT, Color, DIM, EMBER, Panel};

/// The points between a card and the edge of the picture.
const MARGIN: f32 = 10.0;
/// The points between a card's edge and its text.
const PADDING: f32 = 9.0;
/// The points from one row of text to the next.
const ROW_HEIGHT: f32 = 17.0;
/// The points from the top of a row to its baseline.
const BASELINE: f32 = 13.0;
/// A line of more characters than this is wrapped.
const COLUMNS_MAX: usize = 100;

/// Where in the picture a card goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Position {
    TopLeft,
    TopRight,
    Middle,
    BottomLeft,
}

/// A line of text, which is wrapped into rows if it is long.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    text: String,
    color: Color,
}

/// As much of a line as fits across a card.
struct Row<'a> {
    text: &'a str,
    color: Color,
}

impl Line {
    pub(crate) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: BRIGHT }
    }

    pub(crate) fn dim(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: DIM }
    }

    pub(crate) fn alert(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: EMBER }
    }

    /// Breaks it into rows of up to `columns` characters: at spaces, or else anywhere.
    fn rows(&self, columns: usize) -> impl Iterator<Item = Row<'_>> {
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            let (text, after) = rest.split_at(first_row_bytes(rest, columns));
            rest = after;
            // An empty row means that the text is used up, or that no character fits.
            (!text.is_empty()).then_some(Row { text, color: self.color })
        })
    }
}

/// The length in bytes of a text's first row. A space that it breaks at stays on that row.
fn first_row_bytes(text: &str, columns: usize) -> usize {
    let Some((limit, _)) = text.char_indices().nth(columns) else { return text.len() };
    text[..limit].rfind(' ').map_or(limit, |space| space + 1)
}

/// Paints as many lines as fit in a part of the picture that has this size in pixels. There is no panel if that is none.
pub(crate) fn paint(lines: &[Line], position: Position, room: [u32; 2], scale: f32) -> Option<Panel> {
    let [text_width_max, text_height_max] = room.map(|pixels| pixels as f32 / scale - 2.0 * (MARGIN + PADDING));
    let columns = ((text_width_max / Panel::character_width()) as usize).min(COLUMNS_MAX);
    let rows_max = (text_height_max / ROW_HEIGHT) as usize;
    let rows: Vec<_> = lines.iter().flat_map(|line| line.rows(columns)).take(rows_max).collect();

    let text_width = rows.iter().map(|row| Panel::width_of(row.text)).reduce(f32::max)?;
    let text_height = rows.len() as f32 * ROW_HEIGHT;
    let size = [text_width, text_height].map(|points| ((points + 2.0 * PADDING) * scale) as u32);
    let mut panel = Panel::new(corner_at(position, size, room, scale), size, scale);
    for (index, row) in rows.into_iter().enumerate() {
        panel.write(PADDING, PADDING + BASELINE + index as f32 * ROW_HEIGHT, row.text, row.color);
    }
    Some(panel)
}

/// The pixel at the top left of a card of this size.
fn corner_at(position: Position, size: [u32; 2], room: [u32; 2], scale: f32) -> [u32; 2] {
    let margin = (MARGIN * scale) as u32;
    let spare_width = room[0].saturating_sub(size[0]);
    let spare_height = room[1].saturating_sub(size[1]);
    match position {
        Position::TopLeft => [margin, margin],
        Position::TopRight => [spare_width.saturating_sub(margin), margin],
        Position::Middle => [spare_width / 2, spare_height / 2],
        Position::BottomLeft => [margin, spare_height.saturating_sub(margin)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_breaks_at_spaces_or_else_between_characters() {
        let line = Line::plain("ein größerer Übergrößenträger");
        let rows: Vec<_> = line.rows(10).map(|row| row.text).collect();
        assert_eq!(rows, ["ein ", "größerer ", "Übergrößen", "träger"]);
    }
}

//! A panel of lines of text.

use super::panel::{BRIGHT, Color, DIM, EMBER, Panel};

/// In points.
const MARGIN: f32 = 10.0;
const PADDING: f32 = 9.0;
const LINE_HEIGHT: f32 = 17.0;
const BASELINE: f32 = 13.0;
/// A longer line is wrapped.
const COLUMNS_MAX: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    TopLeft,
    TopRight,
    Middle,
    BottomLeft,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    text: String,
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

    /// Breaks it at spaces, or else anywhere.
    fn rows(&self, columns: usize) -> impl Iterator<Item = (&str, Color)> {
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            let limit = rest.char_indices().nth(columns).map(|(at, _)| at);
            let end = limit.map_or(rest.len(), |limit| rest[..limit].rfind(' ').map_or(limit, |space| space + 1));
            let row;
            (row, rest) = rest.split_at(end);
            (end > 0).then_some((row, self.color))
        })
    }
}

/// Paints as many lines as fit in this many pixels. There is no panel if that is none.
pub(crate) fn paint(lines: &[Line], place: Place, size: [u32; 2], scale: f32) -> Option<Panel> {
    let room = size.map(|pixels| pixels as f32 / scale - 2.0 * (MARGIN + PADDING));
    let columns = ((room[0] / Panel::width_of("0")) as usize).min(COLUMNS_MAX);
    let rows: Vec<_> =
        lines.iter().flat_map(|line| line.rows(columns)).take((room[1] / LINE_HEIGHT) as usize).collect();
    let widest = rows.iter().map(|(text, _)| Panel::width_of(text)).reduce(f32::max)?;
    let extent = [widest, rows.len() as f32 * LINE_HEIGHT].map(|points| ((points + 2.0 * PADDING) * scale) as u32);
    let (margin, spare) = ((MARGIN * scale) as u32, [0, 1].map(|axis| size[axis].saturating_sub(extent[axis])));
    let corner = match place {
        Place::TopLeft => [margin; 2],
        Place::TopRight => [spare[0].saturating_sub(margin), margin],
        Place::Middle => spare.map(|pixels| pixels / 2),
        Place::BottomLeft => [margin, spare[1].saturating_sub(margin)],
    };
    let mut panel = Panel::new(corner, extent, scale);
    for (row, (text, color)) in rows.into_iter().enumerate() {
        panel.text([PADDING, PADDING + BASELINE + row as f32 * LINE_HEIGHT], text, color);
    }
    Some(panel)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_breaks_at_spaces_or_else_between_characters() {
        let line = Line::plain("ein größerer Übergrößenträger");
        assert_eq!(
            line.rows(10).map(|(row, _)| row).collect::<Vec<_>>(),
            ["ein ", "größerer ", "Übergrößen", "träger"]
        );
    }
}

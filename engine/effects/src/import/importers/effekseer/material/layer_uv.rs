//! Where a further layer's texture is read. Each layer has a UV of its own, which a formula has to follow.

use super::draft::Draft;
use crate::format::{Beyond, CellRun, Window};
use crate::import::importers::effekseer::texture_window::TextureMapping;
use crate::import::notes::Notes;

/// Ages do not add up exactly to whole cells, so a cell begins early by this fraction of its time.
const CELL_SLACK: f32 = 0.001;

/// Returns the formula of the coordinates in a layer's texture. `name` is the layer's.
pub(super) fn layer_uv(draft: &mut Draft, name: &str, mapping: TextureMapping, notes: &mut Notes) -> String {
    let mut within_window = "local_uv".to_owned();
    if let (Some([columns, rows]), Some(run)) = (mapping.grid, mapping.cells) {
        let formula = cell(draft, run, columns * rows, notes);
        let cell = draft.define(&format!("{name}_cell"), formula);
        // Half a cell keeps a division from rounding down to the row before.
        let row = format!("floor(({cell} + 0.5) / {columns})");
        within_window = format!("(local_uv + vec({cell} - {row} * {columns}, {row})) / vec({columns}, {rows})");
    }
    if mapping.window == Window::default() {
        return within_window;
    }
    let Window { x, y, width, height } = mapping.window;
    let [x, y] = [x, y].map(|channel| draft.follow(channel, 0.0, notes));
    let [width, height] = [width, height].map(|channel| draft.follow(channel, 1.0, notes));
    format!("vec({x}, {y}) + vec({width}, {height}) * {within_window}")
}

/// Returns the formula of the cell that a run shows.
fn cell(draft: &mut Draft, run: CellRun, cell_count: u32, notes: &mut Notes) -> String {
    let mut cell = format!("floor({})", draft.follow(run.start.into(), 0.0, notes));
    if run.seconds > 0.0 {
        cell = format!("({cell} + floor(age / {} + {CELL_SLACK}))", run.seconds);
    }
    let last = cell_count - 1;
    let remainder = |period: u32| format!("floor(mod({cell} + 0.5, {period}))");
    match run.after {
        Beyond::Hold => format!("min({cell}, {last})"),
        Beyond::Repeat => remainder(cell_count),
        Beyond::Reverse => format!("{last}.5 - abs({} - {last}.5)", remainder(2 * cell_count)),
    }
}

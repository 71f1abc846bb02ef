//! Chooses the cell of a texture's grid that a particle shows. The viewer's shader has a copy of each function.

use emberline_proto::v1::{Beyond, CellRun, FlipbookSegment};

/// Ages do not add up exactly to whole cells, so a cell begins early by this fraction of its time.
pub(super) const CELL_SLACK: f32 = 1e-3;

/// The cell that a particle will show next, for a graph that blends towards it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NextCell {
    /// The cell, not yet wrapped to the grid.
    pub cell: u32,
    /// The share of the present cell's time that has passed.
    pub blend: f32,
}

/// What follows the cell that [`run_cell`] gives.
pub(super) fn next_run_cell(run: &CellRun, first_cell: u32, age: f32, cell_count: u32) -> NextCell {
    let blend = if run.seconds > 0.0 { (age / run.seconds + CELL_SLACK).fract() } else { 0.0 };
    NextCell { cell: run_cell(run, first_cell.saturating_add(1), age, cell_count), blend }
}

/// What follows the cell that [`flipbook_cell`] gives.
pub(super) fn next_flipbook_cell(segments: &[FlipbookSegment], life_fraction: f32) -> NextCell {
    let mut segment_start = 0.0;
    for segment in segments {
        if life_fraction < segment.until {
            let repeats = if segment.repeat == 0.0 { 1.0 } else { segment.repeat };
            let cells_played = repeats * (segment.first.abs_diff(segment.last) + 1) as f32;
            let cell_time = (segment.until - segment_start) / cells_played;
            let cells_passed = (life_fraction - segment_start) / cell_time;
            // The middle of the next cell's time is safe from rounding, and may lie in the next segment.
            let next_middle = segment_start + (cells_passed.floor() + 1.5) * cell_time;
            return NextCell { cell: flipbook_cell(segments, next_middle), blend: cells_passed.fract() };
        }
        segment_start = segment.until;
    }
    NextCell { cell: flipbook_cell(segments, life_fraction), blend: 0.0 }
}

/// The cell, in a grid of `cell_count`, that a run from `first_cell` shows at `age` seconds.
#[inline]
pub(super) fn run_cell(run: &CellRun, first_cell: u32, age: f32, cell_count: u32) -> u32 {
    let cells_passed = if run.seconds > 0.0 { (age / run.seconds + CELL_SLACK) as u32 } else { 0 };
    let cell = first_cell.saturating_add(cells_passed);
    match run.after() {
        Beyond::Unspecified => cell.min(cell_count - 1),
        Beyond::Repeat => cell % cell_count,
        Beyond::Reverse => {
            // A round trip shows each cell twice: 0, 1, 2, 2, 1, 0.
            let round_trip = 2 * cell_count;
            let into_round_trip = cell % round_trip;
            into_round_trip.min(round_trip - 1 - into_round_trip)
        }
    }
}

/// The cell that a flipbook shows at a fraction of a life. Both ends of a segment show, whichever way it runs.
#[inline]
pub(super) fn flipbook_cell(segments: &[FlipbookSegment], life_fraction: f32) -> u32 {
    let mut segment_start = 0.0;
    for segment in segments {
        if life_fraction < segment.until {
            let progress = (life_fraction - segment_start) / (segment.until - segment_start);
            return segment_cell(segment, progress);
        }
        segment_start = segment.until;
    }
    segments.last().map_or(0, |segment| segment.last)
}

/// The cell that one segment of a flipbook shows when `progress` of its time has passed.
#[inline]
fn segment_cell(segment: &FlipbookSegment, progress: f32) -> u32 {
    let repeats = if segment.repeat == 0.0 { 1.0 } else { segment.repeat };
    let into_repeat = (progress * repeats).fract();
    let first = segment.first as f32;
    let last = segment.last as f32;
    // Cell n covers n to n + 1, so the sweep goes from the outer edge of one end cell to that of the other.
    let cell = if last < first {
        first + 1.0 + (last - first - 1.0) * into_repeat
    } else {
        first + (last - first + 1.0) * into_repeat
    };
    // A backward segment starts on the very edge of the cell after its first.
    (cell as u32).min(segment.first.max(segment.last))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segment(until: f32, first: u32, last: u32, repeat: f32) -> FlipbookSegment {
        FlipbookSegment { until, first, last, repeat }
    }

    #[test]
    fn a_run_of_cells_holds_repeats_or_goes_back_and_forth() {
        let cells = |after: Beyond| {
            let run = CellRun { seconds: 0.5, after: after.into() };
            [0.0, 0.5, 1.0, 1.5, 2.0, 2.5].map(|age| run_cell(&run, 1, age, 3))
        };
        assert_eq!(cells(Beyond::Unspecified), [1, 2, 2, 2, 2, 2]);
        assert_eq!(cells(Beyond::Repeat), [1, 2, 0, 1, 2, 0]);
        assert_eq!(cells(Beyond::Reverse), [1, 2, 2, 1, 0, 0]);
    }

    #[test]
    fn a_flipbook_shows_both_ends_in_either_direction_and_repeats() {
        let one_in_each_eighth = [0.0, 0.13, 0.26, 0.38, 0.51, 0.63, 0.76, 0.99];
        let cells = |segments: &[FlipbookSegment]| one_in_each_eighth.map(|fraction| flipbook_cell(segments, fraction));
        assert_eq!(cells(&[segment(1.0, 2, 5, 0.0)]), [2, 2, 3, 3, 4, 4, 5, 5]);
        assert_eq!(cells(&[segment(1.0, 5, 2, 0.0)]), [5, 5, 4, 4, 3, 3, 2, 2]);
        assert_eq!(cells(&[segment(1.0, 0, 3, 2.0)]), [0, 1, 2, 3, 0, 1, 2, 3]);
        assert_eq!(cells(&[segment(0.5, 0, 1, 1.0), segment(1.0, 9, 6, 1.0)]), [0, 0, 1, 1, 9, 8, 7, 6]);
    }
}

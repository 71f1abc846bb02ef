//! Says in what order a frame's runs are drawn, and before which of them the picture is copied.
//!
//! # How it works
//! Distortion reads a copy of the picture, and paints over what is there. With a stale copy it would wipe out all that was
//! drawn since, so each stretch of distortion needs a fresh one. A copy costs a pass over the whole picture, so only the
//! first few stretches get their own. The rest wait for the end, where they share one:
//!
//! ```text
//! runs     smoke  HAZE  fire  HAZE  …  sparks  HAZE  glow  HAZE
//! drawn    smoke │HAZE  fire │HAZE  …  sparks  glow │HAZE  HAZE        │ is a copy
//! ```

use emberline_lane::Run;

use super::frame::distorts;

/// The most copies of the picture that a frame makes before its last.
const EARLY_COPIES_MAX: usize = 4;

/// One run's turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Turn {
    /// The run's index in its frame.
    pub(super) run: usize,
    /// Whether the picture is copied just before it.
    pub(super) copies_color: bool,
}

/// Fills `turns` with one for each run that is drawn.
pub(super) fn schedule(runs: &[Run], loses_distortion: bool, turns: &mut Vec<Turn>) {
    turns.clear();
    let mut copy_count = 0;
    let mut first_put_off = runs.len();
    for (index, run) in runs.iter().enumerate() {
        let starts_stretch = distorts(run) && (index == 0 || !distorts(&runs[index - 1]));
        copy_count += usize::from(starts_stretch);
        if !distorts(run) || (copy_count <= EARLY_COPIES_MAX && !loses_distortion) {
            turns.push(Turn { run: index, copies_color: starts_stretch });
        } else if !loses_distortion {
            first_put_off = first_put_off.min(index);
        }
    }
    let put_off = (first_put_off..runs.len()).filter(|&index| distorts(&runs[index]));
    turns.extend(put_off.map(|index| Turn { run: index, copies_color: index == first_put_off }));
}

//! Says in what order a frame's runs are drawn, and before which of them the picture is copied.
//!
//! # How it works
//! Distortion reads a copy of the picture, and paints over what is there. With a stale copy it would wipe out all that was
//! drawn since, so each stretch of distortion needs a fresh one. A copy costs a pass over the whole picture, so in a crowd of
//! stretches, where nobody could tell their order, they all wait for the end and share one:
//!
//! ```text
//! runs       smoke  HAZE  fire  HAZE  glow
//! a few      smoke │HAZE  fire │HAZE  glow            │ is a copy
//! a crowd    smoke  fire  glow │HAZE  HAZE
//! ```

use emberline_lane::{Blend, Run};

/// The most copies of the picture that a frame makes.
const COPIES_MAX: usize = 4;

/// One run's turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turn {
    /// The run's index in its frame.
    pub(crate) run: usize,
    /// Whether the picture is copied just before it.
    pub(crate) copies_color: bool,
}

/// Fills `turns` with one for each run that is drawn.
pub(crate) fn schedule(runs: &[Run], loses_distortion: bool, turns: &mut Vec<Turn>) {
    turns.clear();
    let starts_stretch = |&index: &usize| distorts(&runs[index]) && (index == 0 || !distorts(&runs[index - 1]));
    let keeps_order = !loses_distortion && (0..runs.len()).filter(starts_stretch).count() <= COPIES_MAX;
    if keeps_order {
        return turns.extend((0..runs.len()).map(|run| Turn { run, copies_color: starts_stretch(&run) }));
    }

    let runs_that = |wanted: bool| (0..runs.len()).filter(move |&index| distorts(&runs[index]) == wanted);
    turns.extend(runs_that(false).map(|run| Turn { run, copies_color: false }));
    if !loses_distortion {
        turns.extend(runs_that(true).enumerate().map(|(nth, run)| Turn { run, copies_color: nth == 0 }));
    }
}

pub(crate) fn distorts(run: &Run) -> bool {
    run.pipeline.blend == Blend::Distort
}

pub(crate) fn reads_depth(run: &Run) -> bool {
    run.optics.soft_metres > 0.0 || distorts(run) || run.graph.is_some_and(|graph| graph.reads_depth)
}

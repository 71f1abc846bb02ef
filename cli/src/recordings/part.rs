//! The flags that choose a part of a recording.

use anyhow::{Result, ensure};
use emberline_recording::Recording;

use super::span::TickSpan;
use super::timeline::Timeline;

/// A part of a recording. The default is all of it.
#[derive(Default, clap::Args)]
pub struct PartFlags {
    /// Where to start: a time such as 90 or 1:30.5, or a marker such as goal or goal-3 [default: the start]
    #[arg(long, value_name = "WHEN")]
    pub from: Option<String>,
    /// Where to end, written as --from is; a marker is the first after --from [default: the end]
    #[arg(long, value_name = "WHEN")]
    pub to: Option<String>,
}

impl PartFlags {
    /// The ticks of `recording` that the flags name.
    pub fn ticks(&self, recording: &Recording) -> Result<TickSpan> {
        let whole = TickSpan::of(recording)?;
        let timeline = Timeline { rate: recording.description().rate, span: whole, markers: recording.markers() };
        let first = match &self.from {
            Some(text) => timeline.start(text)?,
            None => whole.first,
        };
        // With the same text for both, as in `--from goal --to goal`, the end is at the marker's next occurrence.
        let earliest_end = if self.to == self.from { first.next() } else { first };
        let last = match &self.to {
            Some(text) => timeline.moment(text, earliest_end)?,
            None => whole.last,
        };
        ensure!(first <= last, "--to is before --from");
        Ok(TickSpan { first, last: last.min(whole.last) })
    }
}

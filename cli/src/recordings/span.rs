//! A run of a recording's ticks.

use anyhow::Result;
use emberline_proto::Tick;
use emberline_recording::Recording;

use crate::process::progress::Progress;

/// The ticks from `first` to `last`, both included.
#[derive(Clone, Copy, Default)]
pub struct TickSpan {
    pub first: Tick,
    pub last: Tick,
}

impl TickSpan {
    /// All the ticks of a recording. It fails if the recording holds none.
    pub fn of(recording: &Recording) -> Result<Self> {
        let (first, last) = recording.span()?;
        Ok(Self { first, last })
    }

    /// The number of ticks from the first to the last.
    pub fn length(self) -> u64 {
        self.last.0.saturating_sub(self.first.0)
    }

    /// Shows the progress of some work through these ticks. It returns what to call with each tick that the work reaches.
    pub fn progress(self, work: &'static str) -> impl FnMut(Tick) {
        let mut progress = Progress::new(work, self.length());
        move |tick| progress.set(tick.0.saturating_sub(self.first.0))
    }
}

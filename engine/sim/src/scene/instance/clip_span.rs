//! The stretch of a clip that one tick has played, which decides what hooks fire.
//!
//! # How it works
//! Times are *unwrapped*: a looping clip's run on past its length. A tick that plays a loop of 0.4 s from 0.7 to 1.3
//! crosses the clip's time 0.1 twice, at 0.9 and at 1.3, which are 0.2 and 0.6 into the span. A span includes its end
//! and not its start, so that two ticks never fire the same crossing.

/// Tick lengths do not add up exactly to the times that hooks name.
const SLACK_SECONDS: f64 = 1e-6;

/// The stretch of a clip that one tick has played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipSpan {
    /// The clip's index in its model.
    pub(crate) clip: usize,
    /// The unwrapped time at the tick before.
    pub(super) from: f64,
    /// The unwrapped time at this tick.
    pub(super) to: f64,
    pub(crate) is_forward: bool,
    /// Whether the clip has only just begun, so that `from` itself is crossed too.
    pub(super) includes_start: bool,
    /// The clip's length, if it loops.
    pub(super) period: Option<f64>,
}

impl ClipSpan {
    /// Returns how far into the span each crossing of a time of the clip is, in order.
    pub(crate) fn crossings(self, time: f64) -> impl Iterator<Item = f64> {
        let direction = if self.is_forward { 1.0 } else { -1.0 };
        let earliest = if self.includes_start { -SLACK_SECONDS } else { SLACK_SECONDS };
        let latest = (self.to - self.from) * direction + SLACK_SECONDS;
        let ahead = (time - self.from) * direction;
        let first = match self.period {
            Some(period) => (ahead - earliest).rem_euclid(period) + earliest,
            None => ahead,
        };
        std::iter::successors(Some(first), move |previous| Some(previous + self.period?))
            .take_while(move |&crossing| crossing >= earliest && crossing < latest)
    }
}

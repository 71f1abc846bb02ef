//! A stage's clock.

use std::fmt;
use std::ops::RangeInclusive;

/// A step of a stage's clock. A new stage is at tick 0, and its first step makes tick 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick(pub u64);

impl Tick {
    /// The tick after this one.
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The number of ticks that a stage makes in a second. The default is 60.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickRate(u32);

impl TickRate {
    /// The rates that a stage may run at.
    pub const RANGE: RangeInclusive<u32> = 10..=240;

    /// Checks a rate. Returns `None` if it is outside [`Self::RANGE`].
    pub fn new(per_second: u32) -> Option<Self> {
        Self::RANGE.contains(&per_second).then_some(Self(per_second))
    }

    /// The number of ticks in a second.
    pub fn per_second(self) -> u32 {
        self.0
    }

    /// The length of one tick, in seconds.
    pub fn tick_seconds(self) -> f64 {
        1.0 / f64::from(self.0)
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(60)
    }
}

/// Writes a time as people read it: `m:ss.ss`, or from one hour on `h:mm:ss.ss`.
pub fn clock(seconds: f64) -> String {
    // Rounding comes first, so that 59.999 s carries into the minutes.
    let total_hundredths = (seconds * 100.0).round() as u64;
    let total_seconds = total_hundredths / 100;
    let total_minutes = total_seconds / 60;

    let hours = total_minutes / 60;
    let minutes = total_minutes % 60;
    let seconds_text = format!("{:02}.{:02}", total_seconds % 60, total_hundredths % 100);
    if hours == 0 { format!("{minutes}:{seconds_text}") } else { format!("{hours}:{minutes:02}:{seconds_text}") }
}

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
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Ticks a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickRate(u32);

impl TickRate {
    /// The rates that a stage may run at.
    pub const RANGE: RangeInclusive<u32> = 10..=240;

    /// `None` outside [`Self::RANGE`].
    pub fn new(per_second: u32) -> Option<Self> {
        Self::RANGE.contains(&per_second).then_some(Self(per_second))
    }

    /// Ticks a second.
    pub fn per_second(self) -> u32 {
        self.0
    }

    /// The length of one tick.
    pub fn tick_seconds(self) -> f64 {
        1.0 / f64::from(self.0)
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(60)
    }
}

/// Seconds as people read them: `m:ss.ss`, or `h:mm:ss.ss`.
pub fn clock(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u64;
    let (minutes, rest) = (hundredths / 6000, format!("{:02}.{:02}", hundredths / 100 % 60, hundredths % 100));
    if minutes < 60 { format!("{minutes}:{rest}") } else { format!("{}:{:02}:{rest}", minutes / 60, minutes % 60) }
}

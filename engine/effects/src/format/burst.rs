//! Batches of births at set times.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Value;

/// A burst is a batch of births at a set time of its emitter, which may come again.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Burst {
    /// The burst first comes at this many seconds.
    pub time: f32,
    /// This many particles, rounded down, are born. It is drawn afresh each time. The default is 1.
    pub count: Value,
    /// The burst comes this many times, `interval` apart. With 0 it comes without end. The default is 1.
    pub cycles: u32,
    /// This many seconds pass from one of the `cycles` to the next.
    pub interval: f32,
    /// All the cycles start again after this many seconds, for ever. Those that would come later are left out.
    pub period: Option<f32>,
    /// Each time, the burst comes with this probability. The default is 1.
    pub chance: f32,
    /// The births are spread evenly over this many seconds: number `i` comes `i · over / count` after the first.
    pub over: f32,
    /// Each birth is late by a random share, up to this, of the gap that `over` leaves between two.
    pub jitter: f32,
}

impl Default for Burst {
    fn default() -> Self {
        Self {
            time: 0.0,
            count: 1.0.into(),
            cycles: 1,
            interval: 0.0,
            period: None,
            chance: 1.0,
            over: 0.0,
            jitter: 0.0,
        }
    }
}

impl Burst {
    /// Returns the seconds by which all its births have come. They are infinite if it comes without end.
    pub fn end_seconds(&self) -> f32 {
        if self.period.is_some() || self.cycles == 0 {
            return f32::INFINITY;
        }
        self.time + (self.cycles - 1) as f32 * self.interval + self.over
    }

    /// Returns the seconds after which its pattern repeats; `None` if it ends.
    pub fn repeat_seconds(&self) -> Option<f32> {
        self.period.or((self.cycles == 0).then_some(self.interval))
    }
}

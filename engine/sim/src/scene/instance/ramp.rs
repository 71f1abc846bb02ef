//! A value that goes straight from one number to another.

use emberline_effects::format::PartRamp;

/// A value that holds `start` until a time, goes linearly to `end`, and then holds that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    pub(crate) start: f32,
    pub(crate) end: f32,
    /// The stage's seconds at which the value leaves `start`.
    pub(crate) since: f64,
    /// How long the value takes to reach `end`.
    pub(crate) seconds: f32,
}

impl Ramp {
    /// Makes the ramp of a hook that was due at `since`.
    pub(crate) fn of_hook(hook: &PartRamp, since: f64) -> Self {
        Self { start: hook.start, end: hook.end, since, seconds: hook.duration }
    }

    pub(crate) const fn constant(value: f32) -> Self {
        Self { start: value, end: value, since: 0.0, seconds: 0.0 }
    }

    pub(crate) fn is_over(&self, now: f64) -> bool {
        now - self.since >= self.seconds.into()
    }

    pub(crate) fn value_at(&self, now: f64) -> f32 {
        let is_at_end = self.is_over(now) || self.seconds == 0.0;
        let fraction = if is_at_end { 1.0 } else { (now - self.since).max(0.0) as f32 / self.seconds };
        self.start + (self.end - self.start) * fraction
    }
}

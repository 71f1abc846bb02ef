//! A value that goes straight from one number to another.

use emberline_effects::format::PartRamp;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    pub(crate) start: f32,
    pub(crate) end: f32,
    /// The stage's time at its start.
    pub(crate) since: f64,
    pub(crate) seconds: f32,
}

impl Ramp {
    pub(crate) fn of(hook: &PartRamp, since: f64) -> Self {
        Self { start: hook.start, end: hook.end, since, seconds: hook.duration }
    }

    pub(crate) const fn constant(value: f32) -> Self {
        Self { start: value, end: value, since: 0.0, seconds: 0.0 }
    }

    pub(crate) fn is_over(&self, now: f64) -> bool {
        now - self.since >= self.seconds.into()
    }

    pub(crate) fn at(&self, now: f64) -> f32 {
        let along = if self.is_over(now) || self.seconds == 0.0 {
            1.0
        } else {
            (now - self.since).max(0.0) as f32 / self.seconds
        };
        self.start + (self.end - self.start) * along
    }
}

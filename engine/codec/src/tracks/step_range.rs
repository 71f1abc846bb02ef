//! Running bounds on a track or an attribute, from which a source's bounding box is computed.

use crate::math::Interval;

/// The lowest and the highest value that a quantised number has had, in its steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct StepRange {
    /// No value has been lower than this.
    pub(super) low: i32,
    /// No value has been higher than this.
    pub(super) high: i32,
}

impl StepRange {
    /// The range of no values. Its union with any other range is that range.
    pub(super) const EMPTY: Self = Self { low: i32::MAX, high: i32::MIN };

    /// The range of just one value.
    #[inline(always)]
    pub(super) fn exactly(value: i32) -> Self {
        Self { low: value, high: value }
    }

    /// Widens the range to contain `other`.
    #[inline(always)]
    pub(super) fn include(&mut self, other: Self) {
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
    }

    /// The range as an interval, still in steps.
    pub(super) fn to_interval(self) -> Interval {
        Interval::from([self.low as f32, self.high as f32])
    }
}

//! One cubic piece of one track.

use crate::DecodeError;
use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::error::require;

/// In a keyframe, the Golomb orders of a segment's start, delta, bow and skew: about what a few metres at 8 mm need.
const TERM_ORDERS: [u32; 4] = [8, 7, 4, 2];

/// No term of a segment is larger in magnitude.
pub const TERM_MAX: i32 = 1 << 21;

/// The width of the count of ticks that a segment covers.
pub(crate) const SPAN_BITS: u32 = 6;

/// Scales the skew's shape to peak near 1, as the bow's does, so that one step suits all terms.
pub const SKEW_GAIN: i32 = 10;

/// `start + delta·u + bow·4u(1−u) + skew·10u(1−u)(1−2u)` for `u` from 0 to 1, in steps of the track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    /// The value at `u = 0`: the decoded end of the segment before, so error never accumulates.
    pub start: i32,
    /// The change up to `u = 1`.
    pub delta: i32,
    /// The symmetric bulge.
    pub bow: i32,
    /// The antisymmetric bulge.
    pub skew: i32,
}

impl Segment {
    /// A track that stays at `value`.
    #[inline]
    pub fn constant(value: i32) -> Self {
        Self { start: value, ..Self::default() }
    }

    /// The value at `u = 1`.
    #[inline]
    pub fn end(&self) -> i32 {
        self.start + self.delta
    }

    /// The value at `u`. Outside 0 to 1 it goes on along the nearer end's tangent, since a cubic would swing wildly.
    #[inline]
    pub fn at(&self, u: f32) -> f32 {
        let [delta, bow, skew] = [self.delta, 4 * self.bow, SKEW_GAIN * self.skew].map(|term| term as f32);
        let inside = u.clamp(0.0, 1.0);
        let bulge = bow + skew * (1.0 - 2.0 * inside);
        let weight = inside * (1.0 - inside) - (u - inside).abs();
        self.start as f32 + (delta * u + bulge * weight)
    }

    /// The lowest and highest that the segment can be.
    #[inline(always)]
    pub(crate) fn range(&self) -> (i32, i32) {
        let bulge = self.bow.abs() + self.skew.abs();
        (self.start.min(self.end()) - bulge, self.start.max(self.end()) + bulge)
    }

    /// The first `kept` of this segment's `span` ticks, as a segment of its own, to the nearest step.
    pub(crate) fn cut(&self, kept: u32, span: u32) -> Self {
        if *self == Self::constant(self.start) {
            return *self;
        }
        let [k, n] = [kept, span].map(i64::from);
        let [delta, bow, skew] = [self.delta, self.bow, self.skew * SKEW_GAIN].map(i64::from);
        let nearest =
            |numerator: i64, denominator: i64| clamp_term((2 * numerator + denominator).div_euclid(2 * denominator));
        Self {
            start: self.start,
            delta: nearest(delta * k * n * n + k * (n - k) * (4 * bow * n + skew * (n - 2 * k)), n * n * n),
            bow: nearest(k * k * (4 * bow * n + 3 * skew * (n - k)), 4 * n * n * n),
            skew: nearest(i64::from(self.skew) * k * k * k, n * n * n),
        }
    }

    /// Whether every term, and the end, is within [`TERM_MAX`].
    #[inline(always)]
    pub(crate) fn is_bounded(&self) -> bool {
        let bounded = |term: i32| term.unsigned_abs() <= TERM_MAX as u32;
        [self.start, self.delta, self.bow, self.skew].into_iter().all(bounded) && bounded(self.end())
    }

    /// Writes it whole, for a keyframe.
    pub(crate) fn write(&self, bits: &mut BitWriter) {
        for (term, order) in [self.start, self.delta, self.bow, self.skew].into_iter().zip(TERM_ORDERS) {
            bits.put_golomb(zigzag(term.into()), order);
        }
    }

    pub(crate) fn read(bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut terms = [0; 4];
        for (term, order) in terms.iter_mut().zip(TERM_ORDERS) {
            *term = checked_term(unzigzag(bits.get_golomb(order)?))?;
        }
        let [start, delta, bow, skew] = terms;
        let segment = Self { start, delta, bow, skew };
        require(segment.is_bounded(), "a track out of range").map(|()| segment)
    }
}

pub(crate) fn checked_term(value: i64) -> Result<i32, DecodeError> {
    require(value.abs() <= TERM_MAX.into(), "a term out of range").map(|()| value as i32)
}

#[inline(always)]
pub(crate) fn clamp_term(value: i64) -> i32 {
    value.clamp((-TERM_MAX).into(), TERM_MAX.into()) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEGMENT: Segment = Segment { start: 100, delta: 4000, bow: -900, skew: 320 };

    #[test]
    fn a_segment_is_the_stated_cubic() {
        // At u = 1/4 the shapes are 3/4 and 15/16.
        assert_eq!([0.0, 0.25, 1.0].map(|u| SEGMENT.at(u)), [100.0, 100.0 + 1000.0 - 675.0 + 300.0, 4100.0]);
    }

    #[test]
    fn outside_its_span_a_segment_follows_its_tangent() {
        // The slopes are delta + 4·bow + 10·skew at the start, and delta − 4·bow + 10·skew at the end.
        assert_eq!([-1.0, 3.0].map(|u| SEGMENT.at(u)), [100.0 - 3600.0, 4100.0 + 2.0 * 10_800.0]);
    }

    #[test]
    fn a_cut_segment_follows_the_original_to_within_its_rounding() {
        for kept in 1..40 {
            let cut = SEGMENT.cut(kept, 40);
            for tick in 0..=kept {
                let error = cut.at(tick as f32 / kept as f32) - SEGMENT.at(tick as f32 / 40.0);
                assert!(error.abs() <= 1.5, "{error} at {tick} of {kept}");
            }
        }
    }
}

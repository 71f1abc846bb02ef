//! One cubic piece of one track.
//!
//! # How it works
//! A track is one number of a particle over time, such as its height. It is sent as a chain of cubics. With `u` going
//! from 0 to 1 over the segment's span, each is the sum of four shapes:
//!
//! ```text
//! term     shape             u = 0     1/4     1/2      3/4     1
//! start    1                     1       1       1        1     1
//! delta    u                     0     1/4     1/2      3/4     1
//! bow      4u(1−u)               0     3/4       1      3/4     0
//! skew     10u(1−u)(1−2u)        0   15/16       0   −15/16     0
//! ```
//!
//! So with start 100, delta 4000, bow −900 and skew 320, the track is at 100 + 1000 − 675 + 300 = 725 a quarter of the
//! way along, and ends at 4100. All of these are whole *steps*, whose size the look gives.
//!
//! These shapes have two advantages over the powers of `u`. The two bulges are zero at both ends, so the end is exactly
//! `start + delta`, and the next segment begins there at no cost. And each shape peaks near 1, so rounding any term to
//! a whole step moves the track by at most half a step.
//!
//! When an event changes a particle's future, its segment is *cut*: the part that has played becomes a whole segment,
//! which the next is predicted from. The first half of the example is start 100, delta 1100, bow 75 and skew 40.

use super::step_range::StepRange;
use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::error::{DecodeError, require};

/// No term of a segment is larger in magnitude than this many steps.
pub const TERM_MAX: i32 = 1 << 21;

/// Scales the skew's shape to peak near 1, as the bow's does, so that one step suits all terms.
pub const SKEW_GAIN: i32 = 10;

/// Scales the bow's shape, `u(1−u)`, to peak at 1.
pub(super) const BOW_GAIN: i32 = 4;

/// In a keyframe, the Golomb orders of a segment's start, delta, bow and skew: about what a few metres at 8 mm need.
const KEYFRAME_ORDERS: [u32; 4] = [8, 7, 4, 2];

/// The cubic `start + delta·u + bow·4u(1−u) + skew·10u(1−u)(1−2u)` for `u` from 0 to 1, in steps of its track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    /// The value at `u = 0`. It is the decoded end of the segment before, so error never accumulates.
    pub start: i32,
    /// The change in value from `u = 0` to `u = 1`.
    pub delta: i32,
    /// The height of the symmetric bulge, which peaks in the middle.
    pub bow: i32,
    /// The height of the antisymmetric bulge, which adds in the first half and subtracts in the second.
    pub skew: i32,
}

impl Segment {
    /// A segment that stays at `value`.
    #[inline]
    pub fn constant(value: i32) -> Self {
        Self { start: value, ..Self::default() }
    }

    /// Whether the segment stays at its start.
    #[inline]
    pub(crate) fn is_constant(&self) -> bool {
        *self == Self::constant(self.start)
    }

    /// The segment's value at `u = 1`.
    #[inline]
    pub fn end(&self) -> i32 {
        self.start + self.delta
    }

    /// The segment's value at `u`. Outside 0 to 1 it follows the nearer end's tangent, since a cubic would swing
    /// wildly.
    #[inline]
    pub fn at(&self, u: f32) -> f32 {
        let delta = self.delta as f32;
        let bow = (BOW_GAIN * self.bow) as f32;
        let skew = (SKEW_GAIN * self.skew) as f32;
        let inside = u.clamp(0.0, 1.0);
        let bulge = bow + skew * (1.0 - 2.0 * inside);
        // Past either end, the tangent of `u(1−u)` falls by 1 for each unit of distance.
        let weight = inside * (1.0 - inside) - (u - inside).abs();
        self.start as f32 + (delta * u + bulge * weight)
    }

    /// Bounds on the segment's values from `u = 0` to `u = 1`.
    #[inline(always)]
    pub(super) fn range(&self) -> StepRange {
        // Neither bulge's shape passes 1 in magnitude.
        let bulge = self.bow.abs() + self.skew.abs();
        StepRange { low: self.start.min(self.end()) - bulge, high: self.start.max(self.end()) + bulge }
    }

    /// The first `kept` of this segment's `span` ticks, as a segment of its own, to the nearest step.
    pub(crate) fn cut(&self, kept: u32, span: u32) -> Self {
        // A held particle's span can be its whole life, whose cube would overflow below.
        if self.is_constant() {
            return *self;
        }
        let kept = i64::from(kept);
        let span = i64::from(span);
        let dropped = span - kept;
        let span_cubed = span * span * span;
        let delta = i64::from(self.delta);
        let scaled_bow = i64::from(BOW_GAIN) * i64::from(self.bow);
        let scaled_skew = i64::from(self.skew * SKEW_GAIN);

        // These come from substituting `u·kept/span` for `u`. Each is multiplied by span³, so that it is a whole
        // number.
        let bulge_at_cut = kept * dropped * (scaled_bow * span + scaled_skew * (span - 2 * kept));
        let new_delta = delta * kept * span * span + bulge_at_cut;
        let new_scaled_bow = kept * kept * (scaled_bow * span + 3 * scaled_skew * dropped);
        let new_skew = i64::from(self.skew) * kept * kept * kept;
        Self {
            start: self.start,
            delta: nearest_term(new_delta, span_cubed),
            bow: nearest_term(new_scaled_bow, i64::from(BOW_GAIN) * span_cubed),
            skew: nearest_term(new_skew, span_cubed),
        }
    }

    /// The four terms, in the order that a keyframe holds them.
    #[inline(always)]
    fn terms(&self) -> [i32; 4] {
        [self.start, self.delta, self.bow, self.skew]
    }

    /// Whether every term, and the end, is within [`TERM_MAX`].
    #[inline(always)]
    pub(super) fn is_bounded(&self) -> bool {
        let is_in_range = |term: i32| term.unsigned_abs() <= TERM_MAX as u32;
        // The terms are checked first, so that computing the end cannot overflow.
        self.terms().into_iter().all(is_in_range) && is_in_range(self.end())
    }

    /// Writes all four terms with no prediction, as a keyframe holds them.
    pub(crate) fn write(&self, bits: &mut BitWriter) {
        for (term, order) in self.terms().into_iter().zip(KEYFRAME_ORDERS) {
            bits.put_golomb(zigzag(term.into()), order);
        }
    }

    /// Reads what [`Segment::write`] wrote.
    pub(crate) fn read(bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut terms = [0; 4];
        for (term, order) in terms.iter_mut().zip(KEYFRAME_ORDERS) {
            *term = checked_term(unzigzag(bits.get_golomb(order)?))?;
        }
        let [start, delta, bow, skew] = terms;
        let segment = Self { start, delta, bow, skew };
        require(segment.is_bounded(), "a track out of range")?;
        Ok(segment)
    }
}

/// Narrows a term that was read from the stream, or fails if it is beyond [`TERM_MAX`].
pub(super) fn checked_term(value: i64) -> Result<i32, DecodeError> {
    require(value.abs() <= TERM_MAX.into(), "a term out of range")?;
    Ok(value as i32)
}

/// Narrows a term that was computed, clamping it to [`TERM_MAX`].
#[inline(always)]
pub(super) fn clamp_term(value: i64) -> i32 {
    value.clamp((-TERM_MAX).into(), TERM_MAX.into()) as i32
}

/// The term nearest to a quotient, with halves rounded up. The denominator must be positive.
fn nearest_term(numerator: i64, denominator: i64) -> i32 {
    clamp_term((2 * numerator + denominator).div_euclid(2 * denominator))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEGMENT: Segment = Segment { start: 100, delta: 4000, bow: -900, skew: 320 };

    #[test]
    fn a_segment_is_the_stated_cubic() {
        assert_eq!(SEGMENT.at(0.0), 100.0);
        // At u = 1/4 the shapes of the bow and the skew are 3/4 and 15/16.
        assert_eq!(SEGMENT.at(0.25), 100.0 + 1000.0 - 675.0 + 300.0);
        assert_eq!(SEGMENT.at(1.0), 4100.0);
    }

    #[test]
    fn outside_its_span_a_segment_follows_its_tangent() {
        // The slopes are delta + 4·bow + 10·skew at the start, and delta − 4·bow + 10·skew at the end.
        assert_eq!(SEGMENT.at(-1.0), 100.0 - 3600.0);
        assert_eq!(SEGMENT.at(3.0), 4100.0 + 2.0 * 10_800.0);
    }

    #[test]
    fn a_cut_segment_follows_the_original_to_within_its_rounding() {
        for kept in 1..40 {
            let cut = SEGMENT.cut(kept, 40);
            for tick in 0..=kept {
                let error = cut.at(tick as f32 / kept as f32) - SEGMENT.at(tick as f32 / 40.0);
                // Three terms are rounded, by up to half a step each.
                assert!(error.abs() <= 1.5, "{error} at {tick} of {kept}");
            }
        }
    }
}

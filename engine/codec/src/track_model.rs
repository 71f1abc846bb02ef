//! Predicts and codes the terms of one track's segments.
//!
//! A particle's path is smooth, so a renewal is predicted to leave with the speed and curvature that the segment
//! before arrived with. What the prediction misses is Golomb-coded, at an order that follows recent misses.

use crate::bits::{BitReader, Packer, bit_length, golomb, unzigzag, zigzag};
use crate::error::require;
use crate::segment::clamp_term;
use crate::{DecodeError, SKEW_GAIN, Segment, TERM_MAX};

/// Lets one function describe both directions.
pub(crate) trait Coder {
    const WRITES: bool;
    /// Writes `value`, or ignores it and reads one; returns the value either way.
    fn golomb(&mut self, value: u64, order: u32) -> Result<u64, DecodeError>;
    /// A track's terms nearly always fit one word, so flushing here is a branch that the processor predicts.
    #[inline(always)]
    fn end_track(&mut self) {}
    /// Checks what was read. What is written is trusted.
    fn check(&self, holds: bool, otherwise: &'static str) -> Result<(), DecodeError>;
}

impl Coder for Packer<'_> {
    const WRITES: bool = true;

    #[inline(always)]
    fn end_track(&mut self) {
        self.flush();
    }

    #[inline(always)]
    fn golomb(&mut self, value: u64, order: u32) -> Result<u64, DecodeError> {
        let (code, bits) = golomb(value, order);
        self.put(code, bits);
        Ok(value)
    }

    #[inline(always)]
    fn check(&self, holds: bool, otherwise: &'static str) -> Result<(), DecodeError> {
        debug_assert!(holds, "{otherwise}");
        Ok(())
    }
}

impl Coder for BitReader<'_> {
    const WRITES: bool = false;

    #[inline(always)]
    fn golomb(&mut self, _: u64, order: u32) -> Result<u64, DecodeError> {
        self.get_golomb(order)
    }

    #[inline(always)]
    fn check(&self, holds: bool, otherwise: &'static str) -> Result<(), DecodeError> {
        require(holds, otherwise)
    }
}

/// A running mean of the bit lengths of recent codes, in 256ths. Its whole part is the next code's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Width(pub(crate) u16);

impl Width {
    /// No code is longer than 24 bits, so no mean is either, but for its rounding.
    pub(crate) const MAX: u16 = (24 << 8) + 7;

    /// Codes a term against its prediction.
    #[inline(always)]
    fn code<C: Coder>(&mut self, coder: &mut C, value: i32, predicted: i32) -> Result<i32, DecodeError> {
        let code = coder.golomb(zigzag((value - predicted).into()), (self.0 >> 8).into())?;
        let coded = unzigzag(code) + i64::from(predicted);
        coder.check(coded.abs() <= TERM_MAX.into(), "a term out of range")?;
        self.0 = self.0 - (self.0 >> 3) + (bit_length(code) << 5) as u16;
        Ok(if C::WRITES { value } else { coded as i32 })
    }
}

/// Segments of one kind miss their predictions alike, so each kind keeps its own widths.
#[derive(Clone, Copy)]
enum Kind {
    Birth,
    /// A renewal of one or two ticks: a bounce, or a source that is disturbed often.
    Short,
    Long,
}

/// What a renewal is predicted from, the same for all tracks of a particle.
#[derive(Clone, Copy)]
pub(crate) struct Renewal {
    span: u32,
    /// The new span over the one before, in 256ths; 0 if there is nothing to go by.
    ratio: i64,
}

impl Renewal {
    #[inline(always)]
    pub(crate) fn new(span: u32, span_before: u32) -> Self {
        Self { span, ratio: (span << 8).checked_div(span_before).unwrap_or(0).into() }
    }
}

/// The adaptive state of one track of one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TrackModel {
    /// By [`Kind`], the widths of skew, delta and bow.
    pub(crate) widths: [[Width; 3]; 3],
    pub(crate) start_width: Width,
    /// Where the previous birth started, which predicts the next.
    pub(crate) birth_start: i32,
}

impl Default for TrackModel {
    fn default() -> Self {
        let width = Width(4 << 8);
        Self { widths: [[width; 3]; 3], start_width: width, birth_start: 0 }
    }
}

impl TrackModel {
    /// Codes a particle's first segment.
    #[inline(always)]
    pub(crate) fn birth(&mut self, coder: &mut impl Coder, given: Segment, span: u32) -> Result<Segment, DecodeError> {
        let start = self.start_width.code(coder, given.start, self.birth_start)?;
        self.birth_start = start;
        let mut segment = Segment::constant(start);
        let [skew, delta, bow] = &mut self.widths[Kind::Birth as usize];
        if span > 2 {
            segment.skew = skew.code(coder, given.skew, 0)?;
        }
        if span > 0 {
            segment.delta = delta.code(coder, given.delta, 0)?;
        }
        if span > 1 {
            segment.bow = bow.code(coder, given.bow, 0)?;
        }
        coder.end_track();
        coder.check(segment.is_bounded(), "a track out of range")?;
        Ok(segment)
    }

    /// Codes the segment that follows `before`. A span of one tick has no bulge, and a span of two no skew.
    #[inline(always)]
    pub(crate) fn renewal(
        &mut self,
        coder: &mut impl Coder,
        before: Segment,
        given: Segment,
        Renewal { span, ratio }: Renewal,
    ) -> Result<Segment, DecodeError> {
        let mut segment = Segment::constant(before.end());
        let [skew, delta, bow] = &mut self.widths[if span > 2 { Kind::Long } else { Kind::Short } as usize];
        if span > 2 {
            segment.skew = skew.code(coder, given.skew, 0)?;
        }
        // Both in 256ths of a step: what `delta + 4·bow` would be at the same speed, and `4·bow` at the same curvature.
        let arrival = i64::from(before.delta - 4 * before.bow + SKEW_GAIN * before.skew);
        let slope = arrival * ratio - (i64::from(SKEW_GAIN * segment.skew) << 8);
        let curvature = (i64::from(4 * before.bow) * ratio * ratio) >> 8;
        segment.delta = delta.code(coder, given.delta, clamp_term((slope - curvature + 128) >> 8))?;
        if span > 1 {
            segment.bow =
                bow.code(coder, given.bow, clamp_term((slope - (i64::from(segment.delta) << 8) + 512) >> 10))?;
        }
        coder.end_track();
        coder.check(segment.is_bounded(), "a track out of range")?;
        Ok(segment)
    }
}

//! Predicts and codes the terms of one track's segments.
//!
//! A particle's path is smooth, so a renewal is predicted to leave with the speed and curvature that the segment
//! before arrived with. What the prediction misses is Golomb-coded, at an order that follows recent misses.

use prefetch_index::prefetch_index;

use crate::bits::{BitReader, BitWriter, Packer, bit_length, golomb, unzigzag, zigzag};
use crate::error::require;
use crate::segment::{checked_term, clamp_term};
use crate::{DecodeError, Interval, SKEW_GAIN, Segment, TERM_MAX};

const WIDTH_BITS: u32 = 13;

/// Lets one function describe both directions.
pub(crate) trait Coder {
    const WRITES: bool;
    /// Writes `value`, or ignores it and reads one; returns the value either way.
    fn golomb(&mut self, value: u64, order: u32) -> Result<u64, DecodeError>;
    /// A track's terms nearly always fit one word, so flushing here is a branch that the processor predicts.
    #[inline(always)]
    fn end_track(&mut self) {}
    /// How many bits have been written. A reader does not count.
    #[inline(always)]
    fn position(&self) -> usize {
        0
    }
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
    fn position(&self) -> usize {
        Packer::position(self)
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
struct Width(u16);

impl Width {
    /// No code is longer than 24 bits, so no mean is either, but for its rounding.
    const MAX: u16 = (24 << 8) + 7;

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
struct TrackModel {
    /// By [`Kind`], the widths of skew, delta and bow.
    widths: [[Width; 3]; 3],
    start_width: Width,
    /// Where the previous birth started, which predicts the next.
    birth_start: i32,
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
    fn birth(&mut self, coder: &mut impl Coder, given: Segment, span: u32) -> Result<Segment, DecodeError> {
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
    fn renewal(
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

#[derive(Clone, Copy, Debug)]
struct Track {
    model: TrackModel,
    /// The lowest and highest over all live segments, or beyond them.
    extent: [i32; 2],
}

impl Track {
    const EMPTY_EXTENT: [i32; 2] = [i32::MAX, i32::MIN];

    #[inline(always)]
    fn include(&mut self, segment: &Segment) {
        let (low, high) = segment.range();
        self.extent = [self.extent[0].min(low), self.extent[1].max(high)];
    }
}

/// The coder state of all the tracks of a source's particles, or of its groups.
#[derive(Clone, Debug)]
pub(crate) struct Tracks(Box<[Track]>);

impl Tracks {
    pub(crate) fn new(count: usize) -> Self {
        Self(vec![Track { model: TrackModel::default(), extent: Track::EMPTY_EXTENT }; count].into())
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Codes first segments into `segments`. A writer takes each from `given`, and tells `spent` each one's bits.
    #[inline(always)]
    pub(crate) fn birth(
        &mut self,
        coder: &mut impl Coder,
        segments: &mut [Segment],
        span: u32,
        given: impl Fn(usize) -> Segment,
        mut spent: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        for (at, (track, segment)) in self.0.iter_mut().zip(segments).enumerate() {
            let before = coder.position();
            *segment = track.model.birth(coder, given(at), span)?;
            track.include(segment);
            spent(at, coder.position() - before);
        }
        Ok(())
    }

    /// Codes the segments that follow `segments`, in their place.
    #[inline(always)]
    pub(crate) fn renewal(
        &mut self,
        coder: &mut impl Coder,
        segments: &mut [Segment],
        renewal: Renewal,
        given: impl Fn(usize) -> Segment,
        mut spent: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        for (at, (track, segment)) in self.0.iter_mut().zip(segments).enumerate() {
            let before = coder.position();
            *segment = track.model.renewal(coder, *segment, given(at), renewal)?;
            track.include(segment);
            spent(at, coder.position() - before);
        }
        Ok(())
    }

    /// Measures the extents afresh, from the segments of each live particle or group.
    pub(crate) fn measure<'a>(&mut self, live: impl Iterator<Item = &'a [Segment]>) {
        for track in &mut self.0 {
            track.extent = Track::EMPTY_EXTENT;
        }
        for segments in live {
            for (track, segment) in self.0.iter_mut().zip(segments) {
                track.include(segment);
            }
        }
    }

    /// Holds a track to the end of every live segment, in steps.
    pub(crate) fn extent(&self, track: usize) -> Interval {
        self.0[track].extent.map(|steps| steps as f32).into()
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        // One past the end reaches the last track's second cache line.
        for track in 0..=self.0.len() {
            prefetch_index(&self.0, track);
        }
    }

    pub(crate) fn write_keyframe(&self, bits: &mut BitWriter) {
        for Track { model, .. } in &self.0 {
            for width in model.widths.as_flattened().iter().chain([&model.start_width]) {
                bits.put(width.0.into(), WIDTH_BITS);
            }
            bits.put_wide(model.birth_start.into());
        }
    }

    pub(crate) fn read_keyframe(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for Track { model, .. } in &mut self.0 {
            for width in model.widths.as_flattened_mut().iter_mut().chain([&mut model.start_width]) {
                *width = Width(bits.get(WIDTH_BITS)? as u16);
                require(width.0 <= Width::MAX, "a code width out of range")?;
            }
            model.birth_start = checked_term(bits.get_wide()?)?;
        }
        Ok(())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

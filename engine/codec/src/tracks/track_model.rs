//! Predicts and codes the terms of each track's segments.
//!
//! # How it works
//! A particle's path is smooth, so a new segment is predicted to leave with the speed and the curvature that the old
//! one arrived with. Only the *residual*, the term less its prediction, is sent.
//!
//! Say that the old segment covered 20 ticks with delta 400, bow 50 and skew 0, and the new one covers 10 with skew 0:
//!
//! ```text
//! the slope at the old end, per old span    400 − 4·50      = 200
//! the same, per new span                    200 · 1/2       = 100    this should be delta + 4·bow
//! the old curvature, per new span           4·50 · (1/2)²   =  50    this should be 4·bow
//! the predicted delta                       100 − 50        =  50    if it is really 53, send 3
//! the predicted bow, given the real delta   (100 − 53) / 4  ≈  12
//! ```
//!
//! The terms go in the order skew, delta, bow, and each prediction uses the real values of those before it. A birth has
//! no old segment, so its start is predicted by the previous birth's, and its other terms by 0.
//!
//! A residual is written as a Golomb code, whose order is a running mean of the lengths of recent residuals: their
//! [`Width`]. A width starts at 4 bits. The residual 3 zigzags to 6, which is `10110` at order 4. Since 6 is 3 bits
//! long, the width moves an eighth of the way to 3, to 3.875, and the next residual is coded at order 3. Both ends do
//! the same sums, so no order is ever sent in a block.

use prefetch_index::prefetch_index;

use super::coder::Coder;
use super::segment::{BOW_GAIN, SKEW_GAIN, Segment, TERM_MAX, checked_term, clamp_term};
use super::step_range::StepRange;
use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::{DecodeError, require};
use crate::math::Interval;

/// Widths and predictions are fixed-point numbers with this many bits after the point: they count in 256ths.
const FRACTION_BITS: u32 = 8;

// A span of n ticks is seen at n + 1 whole ticks, and as many terms fit those exactly. Any more are 0, and are not
// sent.
/// The shortest span, in ticks, whose segments have a delta.
const DELTA_SPAN_MIN: u32 = 1;
/// The shortest span, in ticks, whose segments have a bow.
const BOW_SPAN_MIN: u32 = 2;
/// The shortest span, in ticks, whose segments have a skew.
const SKEW_SPAN_MIN: u32 = 3;

/// A running mean of the bit lengths of recent residuals, in 256ths of a bit. Its whole part is the next code's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Width(u16);

impl Width {
    /// The width before any residual has been seen: 4 bits.
    const INITIAL: Self = Self(4 << FRACTION_BITS);
    /// The greatest width. No residual is longer than 24 bits, so no mean is either, but for 7/256 of rounding.
    const MAX: u16 = (24 << FRACTION_BITS) + 7;
    /// The bits that a width takes in a keyframe: enough for [`Width::MAX`].
    const KEYFRAME_BITS: u32 = 13;
    /// Each residual moves the mean by 2⁻³ of the way to its own length.
    const SMOOTHING_SHIFT: u32 = 3;

    /// Codes a term against its prediction, learns from the residual, and returns the term. A reader ignores `value`.
    #[inline(always)]
    fn code_term<C: Coder>(&mut self, coder: &mut C, value: i32, predicted: i32) -> Result<i32, DecodeError> {
        let order = u32::from(self.0 >> FRACTION_BITS);
        let residual = coder.golomb(zigzag((value - predicted).into()), order)?;
        let decoded = unzigzag(residual) + i64::from(predicted);
        coder.check(decoded.abs() <= TERM_MAX.into(), "a term out of range")?;

        let forgotten = self.0 >> Self::SMOOTHING_SHIFT;
        let learned = (bit_length(residual) << (FRACTION_BITS - Self::SMOOTHING_SHIFT)) as u16;
        self.0 = self.0 - forgotten + learned;
        // For a writer the two are equal, and returning `value` lets the compiler drop the decoding.
        Ok(if C::WRITES { value } else { decoded as i32 })
    }
}

/// Segments of one kind have residuals of like size, so each kind keeps its own widths.
#[derive(Clone, Copy)]
enum SegmentKind {
    /// The first segment of a particle or a group.
    Birth,
    /// A renewal of one or two ticks: a bounce, or a source that is disturbed often.
    Short,
    /// A renewal of three ticks or more.
    Long,
}

/// The timing of a renewal, which is the same for all tracks of a particle.
#[derive(Clone, Copy)]
pub(crate) struct Renewal {
    /// The number of ticks that the new segments cover.
    span: u32,
    /// The new span divided by the old one, in 256ths. It is 0 if the old one is, as there is then no speed to go by.
    span_ratio: i64,
}

impl Renewal {
    /// A renewal for `span` ticks of segments that covered `old_span` ticks.
    #[inline(always)]
    pub(crate) fn new(span: u32, old_span: u32) -> Self {
        let span_ratio = (span << FRACTION_BITS).checked_div(old_span).unwrap_or(0);
        Self { span, span_ratio: span_ratio.into() }
    }
}

/// The adaptive state of one track of one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TrackModel {
    /// For each [`SegmentKind`], the widths of the skew, the delta and the bow.
    widths: [[Width; 3]; 3],
    /// The width of a birth's start.
    start_width: Width,
    /// The start of the previous birth, which predicts that of the next.
    last_birth_start: i32,
}

impl TrackModel {
    /// The state of a track in a new source.
    const INITIAL: Self = Self { widths: [[Width::INITIAL; 3]; 3], start_width: Width::INITIAL, last_birth_start: 0 };

    /// Codes a particle's first segment, and returns it as a reader sees it. A reader ignores `given`.
    #[inline(always)]
    fn code_birth(&mut self, coder: &mut impl Coder, given: Segment, span: u32) -> Result<Segment, DecodeError> {
        let start = self.start_width.code_term(coder, given.start, self.last_birth_start)?;
        self.last_birth_start = start;

        let mut segment = Segment::constant(start);
        let [skew_width, delta_width, bow_width] = &mut self.widths[SegmentKind::Birth as usize];
        if span >= SKEW_SPAN_MIN {
            segment.skew = skew_width.code_term(coder, given.skew, 0)?;
        }
        if span >= DELTA_SPAN_MIN {
            segment.delta = delta_width.code_term(coder, given.delta, 0)?;
        }
        if span >= BOW_SPAN_MIN {
            segment.bow = bow_width.code_term(coder, given.bow, 0)?;
        }
        coder.end_track();
        coder.check(segment.is_bounded(), "a track out of range")?;
        Ok(segment)
    }

    /// Codes the segment that follows `old`, and returns it as a reader sees it. A reader ignores `given`.
    #[inline(always)]
    fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        old: Segment,
        given: Segment,
        Renewal { span, span_ratio }: Renewal,
    ) -> Result<Segment, DecodeError> {
        let mut segment = Segment::constant(old.end());
        let kind = if span >= SKEW_SPAN_MIN { SegmentKind::Long } else { SegmentKind::Short };
        let [skew_width, delta_width, bow_width] = &mut self.widths[kind as usize];
        if span >= SKEW_SPAN_MIN {
            segment.skew = skew_width.code_term(coder, given.skew, 0)?;
        }

        // A segment leaves with the slope `delta + 4·bow + 10·skew`, and arrives with `delta − 4·bow + 10·skew`.
        let arrival_slope = i64::from(old.delta - BOW_GAIN * old.bow + SKEW_GAIN * old.skew);
        // In 256ths of a step, this is what `delta + 4·bow` would be at the same speed.
        let slope = arrival_slope * span_ratio - (i64::from(SKEW_GAIN * segment.skew) << FRACTION_BITS);
        // In 256ths of a step, this is what `4·bow` would be at the same curvature.
        let curvature = (i64::from(BOW_GAIN * old.bow) * span_ratio * span_ratio) >> FRACTION_BITS;

        let predicted_delta = round_to_term(slope - curvature, FRACTION_BITS);
        segment.delta = delta_width.code_term(coder, given.delta, predicted_delta)?;
        if span >= BOW_SPAN_MIN {
            // Whatever part of the slope the real delta does not give must come from `4·bow`.
            let slope_left = slope - (i64::from(segment.delta) << FRACTION_BITS);
            let predicted_bow = round_to_term(slope_left, FRACTION_BITS + BOW_GAIN.ilog2());
            segment.bow = bow_width.code_term(coder, given.bow, predicted_bow)?;
        }
        coder.end_track();
        coder.check(segment.is_bounded(), "a track out of range")?;
        Ok(segment)
    }
}

/// The term nearest to `value / 2^shift`, with halves rounded up.
#[inline(always)]
fn round_to_term(value: i64, shift: u32) -> i32 {
    let half = 1 << (shift - 1);
    clamp_term((value + half) >> shift)
}

/// What a source keeps about one track, over all its particles.
#[derive(Clone, Copy, Debug)]
struct Track {
    /// The state of the track's predictor.
    model: TrackModel,
    /// Bounds on the track over all live segments. They only grow until they are measured afresh.
    range: StepRange,
}

/// The coder state of all the tracks of a source's particles, or of its groups.
///
/// The methods that code segments take two closures. A writer gets each track's segment from `given(track)`, and
/// reports its cost with `meter(track, bits)`. A reader ignores the first, and reports no bits to the second.
#[derive(Clone, Debug)]
pub(crate) struct Tracks(Box<[Track]>);

impl Tracks {
    /// The state of `count` tracks in a new source.
    pub(crate) fn new(count: usize) -> Self {
        Self(vec![Track { model: TrackModel::INITIAL, range: StepRange::EMPTY }; count].into())
    }

    /// The number of tracks.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no tracks.
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Codes the first segment of each track, and stores it in `segments`.
    #[inline(always)]
    pub(crate) fn code_birth(
        &mut self,
        coder: &mut impl Coder,
        segments: &mut [Segment],
        span: u32,
        given: impl Fn(usize) -> Segment,
        mut meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        for (index, (track, segment)) in self.0.iter_mut().zip(segments).enumerate() {
            let first_bit = coder.position();
            *segment = track.model.code_birth(coder, given(index), span)?;
            track.range.include(segment.range());
            meter(index, coder.position() - first_bit);
        }
        Ok(())
    }

    /// Codes the segments that follow `segments`, and stores them in their place.
    #[inline(always)]
    pub(crate) fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        segments: &mut [Segment],
        renewal: Renewal,
        given: impl Fn(usize) -> Segment,
        mut meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        for (index, (track, segment)) in self.0.iter_mut().zip(segments).enumerate() {
            let first_bit = coder.position();
            *segment = track.model.code_renewal(coder, *segment, given(index), renewal)?;
            track.range.include(segment.range());
            meter(index, coder.position() - first_bit);
        }
        Ok(())
    }

    /// Measures each track's range afresh, from the segments of each live particle or group.
    pub(crate) fn measure_ranges<'a>(&mut self, live: impl Iterator<Item = &'a [Segment]>) {
        for track in &mut self.0 {
            track.range = StepRange::EMPTY;
        }
        for segments in live {
            for (track, segment) in self.0.iter_mut().zip(segments) {
                track.range.include(segment.range());
            }
        }
    }

    /// Bounds on a track up to the end of every live segment, in steps.
    pub(crate) fn range(&self, track: usize) -> Interval {
        self.0[track].range.to_interval()
    }

    /// Starts loading the state of every track.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        // One past the end reaches the last track's second cache line.
        for track in 0..=self.0.len() {
            prefetch_index(&self.0, track);
        }
    }

    /// Writes each track's predictor. The ranges are left out, since a reader measures them.
    pub(crate) fn write_keyframe(&self, bits: &mut BitWriter) {
        for Track { model, .. } in &self.0 {
            for width in model.widths.as_flattened().iter().chain([&model.start_width]) {
                bits.put(width.0.into(), Width::KEYFRAME_BITS);
            }
            bits.put_wide(model.last_birth_start.into());
        }
    }

    /// Reads what [`Tracks::write_keyframe`] wrote.
    pub(crate) fn read_keyframe(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for Track { model, .. } in &mut self.0 {
            for width in model.widths.as_flattened_mut().iter_mut().chain([&mut model.start_width]) {
                *width = Width(bits.get(Width::KEYFRAME_BITS)? as u16);
                require(width.0 <= Width::MAX, "a code width out of range")?;
            }
            model.last_birth_start = checked_term(bits.get_wide()?)?;
        }
        Ok(())
    }

    /// The bytes of memory that the tracks' state takes.
    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

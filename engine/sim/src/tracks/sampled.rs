//! Fits segments to one particle whose tracks are given tick by tick.

use emberline_codec::{SKEW_GAIN, Segment, TERM_MAX};

use super::fit::RETRY_MARGIN;
use crate::program::LIMIT_STEPS;

/// How one track is measured.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauge {
    pub(crate) step: f32,
    /// Values this far apart mean the same, so the track may run on through any number of them; 0 for none.
    pub(crate) period: f32,
}

impl Gauge {
    /// No value is further from 0 than this many steps, up to which `f32` holds the error bound.
    pub(crate) const STEPS_MAX: f32 = (1 << 19) as f32;
}

/// The tracks of one particle at consecutive ticks, in steps; and then their segments.
#[derive(Debug, Default)]
pub(crate) struct Samples {
    /// Tick by tick. The first row is where the segments start.
    values: Vec<f32>,
    tracks: usize,
    pub(crate) segments: Vec<Segment>,
}

impl Samples {
    /// Starts from the ends of a slot's segments or, with none, from the first row that is pushed.
    pub(crate) fn begin(&mut self, gauges: &[Gauge], before: Option<&[Segment]>) {
        self.tracks = gauges.len();
        self.values.clear();
        self.values.extend(before.into_iter().flatten().map(|segment| segment.end() as f32));
    }

    /// Adds the next tick's values.
    pub(crate) fn push(&mut self, gauges: &[Gauge], values: impl Iterator<Item = f32>) {
        let last_row = self.values.len().checked_sub(self.tracks);
        for (at, (gauge, value)) in gauges.iter().zip(values).enumerate() {
            let mut steps = value / gauge.step;
            if let Some(row) = last_row.filter(|_| gauge.period > 0.0) {
                let period = gauge.period / gauge.step;
                let nearest = steps + period * ((self.values[row + at] - steps) / period).round();
                steps = if nearest.abs() < Gauge::STEPS_MAX { nearest } else { steps };
            }
            self.values.push(if last_row.is_some() { steps } else { steps.round() });
        }
    }

    /// Fits the longest segments that hold the bound, and returns their span.
    pub(crate) fn fit(&mut self) -> u32 {
        let mut span = self.values.len() / self.tracks - 1;
        self.segments.resize(self.tracks, Segment::default());
        let (mut track, mut holding) = (0, 0);
        // Each track is tried until all in a row hold at one span.
        while holding < self.tracks {
            let (segment, miss) = self.try_track(track, span);
            if miss > 1.0 && span > 1 {
                let shorter = (span as f32 * RETRY_MARGIN / miss.sqrt().sqrt()).max(span as f32 * 0.4).round() as usize;
                (span, holding) = (shorter.clamp(1, span - 1), 0);
            } else {
                (self.segments[track], track, holding) = (segment, (track + 1) % self.tracks, holding + 1);
            }
        }
        span as u32
    }

    /// The cubic through both ends and a point a quarter in from each, and its worst miss as a share of the limit.
    fn try_track(&self, track: usize, span: usize) -> (Segment, f32) {
        let at = |tick: usize| self.values[tick * self.tracks + track];
        let (start, delta, per_tick) = (at(0), at(span).round() - at(0), 1.0 / span.max(1) as f32);
        let knot = ((span + 2) / 4).max(1).min(span);
        let (u, limit) = (knot as f32 * per_tick, TERM_MAX as f32);
        let (early, late, hump) =
            (at(knot) - start - delta * u, at(span - knot) - start - delta * (1.0 - u), u * (1.0 - u));
        let bow = if span > 1 { (early + late) / (8.0 * hump) } else { 0.0 };
        let skew = if span > 2 { (early - late) / (hump * (1.0 - 2.0 * u) * (2 * SKEW_GAIN) as f32) } else { 0.0 };
        let [start, delta, bow, skew] = [start, delta, bow, skew].map(|term| term.clamp(-limit, limit).round() as i32);
        let segment = Segment { start, delta, bow, skew };
        let worst = (1..span).map(|tick| (segment.at(tick as f32 * per_tick) - at(tick)).abs()).fold(0.0, f32::max);
        (segment, worst / LIMIT_STEPS)
    }
}

//! Unity's `AnimationCurve`: keys with slopes, joined by cubic pieces.
//!
//! # How it works
//! Each piece is a cubic Bézier in time and value. A key's handle lies along its slope, a third of the way to the next
//! key, which makes the piece a Hermite cubic. A *weighted* key moves its handle to another share of the way, so time
//! no longer runs evenly along the piece and has to be solved for. An infinite slope makes the piece a step.

use super::plain::number;
use crate::import::syntax::Element;

/// The most keys that are read of one curve.
const KEYS_MAX: usize = 256;
/// The share of a piece at which the handle of a key without a weight lies.
const PLAIN_WEIGHT: f64 = 1.0 / 3.0;
/// The bits of a key's `weightedMode` that say which of its handles have a weight.
const WEIGHTED_IN: i32 = 1;
const WEIGHTED_OUT: i32 = 2;
/// This many halvings find a time on a weighted piece to a millionth of the piece.
const HALVINGS: usize = 20;
/// A curve is sampled this many times between 0 and 1, and each piece at least [`PIECE_SAMPLES_MIN`] times.
const SAMPLES: f64 = 32.0;
const PIECE_SAMPLES_MIN: f64 = 6.0;
/// A curve that repeats between 0 and 1 is also sampled this many times, evenly.
const WRAPPED_SAMPLES: u32 = 256;
/// A step becomes a slope of this length, since the format's curves have none.
pub(super) const STEP_LENGTH: f64 = 1e-4;

/// One side of a key.
#[derive(Clone, Copy)]
struct Handle {
    /// The change of the value for each unit of time; `None` for a step.
    slope: Option<f64>,
    /// The share of the piece that the handle reaches over.
    weight: f64,
}

#[derive(Clone, Copy)]
struct Keyframe {
    time: f64,
    value: f64,
    incoming: Handle,
    outgoing: Handle,
}

/// What a curve does past one of its ends.
#[derive(Clone, Copy, PartialEq)]
enum Wrap {
    PingPong,
    Loop,
    Clamp,
}

/// A curve's keys in the order of their times.
pub(super) struct Keyframes {
    keys: Vec<Keyframe>,
    before: Wrap,
    after: Wrap,
}

impl Keyframes {
    /// Reads the element that holds an `m_Curve`.
    pub(super) fn read(curve: &Element) -> Self {
        let mut keys: Vec<_> = curve.get("m_Curve").children.iter().take(KEYS_MAX).map(Keyframe::read).collect();
        keys.sort_by(|left, right| left.time.total_cmp(&right.time));
        let wrap = |key: &str| match curve.choice(key, 2) {
            0 => Wrap::PingPong,
            1 => Wrap::Loop,
            _ => Wrap::Clamp,
        };
        Self { keys, before: wrap("m_PreInfinity"), after: wrap("m_PostInfinity") }
    }

    /// Returns the value at a time, or `None` if the curve has no keys.
    pub(super) fn at(&self, time: f64) -> Option<f64> {
        let time = self.wrapped(time);
        let passed = self.keys.partition_point(|key| key.time <= time);
        let Some(from) = self.keys[..passed].last() else { return Some(self.keys.first()?.value) };
        Some(self.keys.get(passed).map_or(from.value, |to| value_between(from, to, time)))
    }

    /// Returns the time among the keys that a time past them stands for.
    fn wrapped(&self, time: f64) -> f64 {
        let [first, .., last] = &self.keys[..] else { return time };
        let length = last.time - first.time;
        if length <= 0.0 || (first.time..=last.time).contains(&time) {
            return time;
        }
        let elapsed = time - first.time;
        match if elapsed < 0.0 { self.before } else { self.after } {
            Wrap::PingPong => last.time - (elapsed.rem_euclid(2.0 * length) - length).abs(),
            Wrap::Loop => first.time + elapsed.rem_euclid(length),
            Wrap::Clamp => time,
        }
    }

    /// Returns times between which the curve is close to straight.
    pub(super) fn sample_times(&self) -> Vec<f64> {
        let mut times: Vec<_> = self.keys.iter().map(|key| key.time).collect();
        for (from, to) in self.keys.iter().zip(self.keys.iter().skip(1)) {
            if from.outgoing.slope.is_none() || to.incoming.slope.is_none() {
                times.push(to.time - STEP_LENGTH);
                continue;
            }
            let length = to.time - from.time;
            let pieces = (length * SAMPLES).ceil().clamp(PIECE_SAMPLES_MIN, SAMPLES);
            times.extend((1..pieces as u32).map(|piece| from.time + length * f64::from(piece) / pieces));
        }
        if self.wrapped(0.0) != 0.0 || self.wrapped(1.0) != 1.0 {
            times.extend((1..WRAPPED_SAMPLES).map(|sample| f64::from(sample) / f64::from(WRAPPED_SAMPLES)));
        }
        times
    }
}

impl Keyframe {
    fn read(key: &Element) -> Self {
        let weighted_sides = key.choice("weightedMode", 0);
        let handle = |slope_key: &str, weight_key: &str, side: i32| {
            let is_step = key.get(slope_key).text.ends_with("Infinity");
            let weight = if weighted_sides & side == 0 { PLAIN_WEIGHT } else { key.number(weight_key, PLAIN_WEIGHT) };
            Handle { slope: (!is_step).then(|| number(key, slope_key, 0.0)), weight: weight.clamp(0.0, 1.0) }
        };
        Self {
            time: number(key, "time", 0.0),
            value: number(key, "value", 0.0),
            incoming: handle("inSlope", "inWeight", WEIGHTED_IN),
            outgoing: handle("outSlope", "outWeight", WEIGHTED_OUT),
        }
    }
}

/// Returns the value at a time that is not before `from`, and is before `to`.
fn value_between(from: &Keyframe, to: &Keyframe, time: f64) -> f64 {
    let (Some(first_slope), Some(last_slope)) = (from.outgoing.slope, to.incoming.slope) else { return from.value };
    let length = to.time - from.time;
    let share = (time - from.time) / length;
    let first_handle = from.value + first_slope * from.outgoing.weight * length;
    let last_handle = to.value - last_slope * to.incoming.weight * length;
    let along = place_of_time(share, from.outgoing.weight, to.incoming.weight);
    bezier([from.value, first_handle, last_handle, to.value], along)
}

/// Returns how far along a piece a share of its time has passed. Time never runs backwards, so halving finds it.
fn place_of_time(share: f64, first_weight: f64, last_weight: f64) -> f64 {
    if share == 0.0 || (first_weight == PLAIN_WEIGHT && last_weight == PLAIN_WEIGHT) {
        return share;
    }
    let mut before = 0.0;
    let mut after = 1.0;
    for _ in 0..HALVINGS {
        let middle = (before + after) / 2.0;
        if bezier([0.0, first_weight, 1.0 - last_weight, 1.0], middle) < share {
            before = middle;
        } else {
            after = middle;
        }
    }
    (before + after) / 2.0
}

fn bezier([start, first_handle, last_handle, end]: [f64; 4], along: f64) -> f64 {
    let rest = 1.0 - along;
    // Written as a change from the start, a level piece comes out exactly level.
    let pull = 3.0 * rest * along * (rest * (first_handle - start) + along * (last_handle - start));
    start + pull + along * along * along * (end - start)
}

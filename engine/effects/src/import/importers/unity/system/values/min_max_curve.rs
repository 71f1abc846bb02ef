//! Unity's `MinMaxCurve`: a number that may change and may be random.
//!
//! # How it works
//! Its four kinds all become one: a list of times from 0 to 1, with two values at each. A particle draws one share, and
//! lies that far from the first value to the second at every time.
//!
//! | kind | first | second |
//! | --- | --- | --- |
//! | a constant | `scalar` | the same |
//! | a curve | `scalar × maxCurve` | the same |
//! | between two curves | `scalar × minCurve` | `scalar × maxCurve` |
//! | between two constants | `minScalar` | `scalar` |
//!
//! Before Unity 5.6 there was no `minScalar`, and each constant was `scalar` times the first key of its curve.

use glam::DVec3;

use super::keyframes::Keyframes;
use super::plain::{number, unit_times};
use crate::import::builders::channels::Point;
use crate::import::builders::midpoint;
use crate::import::syntax::Element;

/// A mean is taken over this many even steps.
const MEAN_STEPS: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
struct Sample {
    time: f64,
    ends: [f64; 2],
}

/// Two curves from time 0 to time 1, each of straight pieces. There are at least two samples, and their times rise.
#[derive(Clone, PartialEq)]
pub(crate) struct MinMaxCurve(Vec<Sample>);

impl MinMaxCurve {
    pub(crate) fn constant(value: f64) -> Self {
        Self::between([value; 2])
    }

    /// Returns a curve that is random between two constants.
    pub(crate) fn between(ends: [f64; 2]) -> Self {
        Self::sampled([], |_| ends)
    }

    /// Returns the curve whose value is its time.
    pub(crate) fn rising() -> Self {
        Self::sampled([], |time| [time; 2])
    }

    /// Returns the curve that has the ends which a function gives, at 0, at 1 and at the times between.
    pub(crate) fn sampled(times: impl IntoIterator<Item = f64>, ends_at: impl Fn(f64) -> [f64; 2]) -> Self {
        Self(unit_times(times).into_iter().map(|time| Sample { time, ends: ends_at(time) }).collect())
    }

    /// Reads the curve under a key. Early versions of some keys hold a plain number.
    pub(crate) fn read(module: &Element, key: &str, default: f64) -> Self {
        let element = module.get(key);
        if !element.get("scalar").exists() {
            return Self::constant(number(module, key, default));
        }
        let scalar = number(element, "scalar", default);
        let [least, most] = ["minCurve", "maxCurve"].map(|key| Keyframes::read(element.get(key)));
        let scaled = |curve: &Keyframes, time: f64| scalar * curve.at(time).unwrap_or(1.0);
        match element.choice("minMaxState", 0) {
            1 => Self::sampled(most.sample_times(), |time| [scaled(&most, time); 2]),
            2 => {
                let times = least.sample_times().into_iter().chain(most.sample_times());
                Self::sampled(times, |time| [scaled(&least, time), scaled(&most, time)])
            }
            3 if element.get("minScalar").exists() => Self::between([number(element, "minScalar", 0.0), scalar]),
            3 => Self::between([scaled(&least, 0.0), scaled(&most, 0.0)]),
            _ => Self::constant(scalar),
        }
    }

    /// Reads the curves of X, Y and Z.
    pub(crate) fn read_axes(module: &Element, keys: [&str; 3], default: f64) -> [Self; 3] {
        keys.map(|key| Self::read(module, key, default))
    }

    pub(crate) fn times(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|sample| sample.time)
    }

    /// Returns both ends at a time.
    pub(crate) fn at(&self, time: f64) -> [f64; 2] {
        let next = self.0.partition_point(|sample| sample.time <= time).clamp(1, self.0.len() - 1);
        let from = self.0[next - 1];
        let to = self.0[next];
        let share = ((time - from.time) / (to.time - from.time)).clamp(0.0, 1.0);
        [0, 1].map(|end| from.ends[end] + (to.ends[end] - from.ends[end]) * share)
    }

    /// Returns the points of one curve that is made from both ends.
    pub(crate) fn points(&self, value_of: impl Fn([f64; 2]) -> f64) -> Vec<Point> {
        self.0.iter().map(|sample| Point { time: sample.time, value: value_of(sample.ends) }).collect()
    }

    /// Returns the curve with a function applied to each of its values.
    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self(self.0.iter().map(|sample| Sample { time: sample.time, ends: sample.ends.map(&change) }).collect())
    }

    pub(crate) fn scaled(&self, factor: f64) -> Self {
        self.map(|value| value * factor)
    }

    /// Combines two curves end by end, as if a particle drew the same share for both.
    pub(crate) fn combined(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let ends_at = |time: f64| [0, 1].map(|end| combine(self.at(time)[end], other.at(time)[end]));
        Self::sampled(self.times().chain(other.times()), ends_at)
    }

    /// Returns the curve that lies halfway between the ends, and so is not random.
    pub(crate) fn middle(&self) -> Self {
        Self::sampled(self.times(), |time| [midpoint(self.at(time)); 2])
    }

    /// Returns each end's mean over time.
    pub(crate) fn means(&self) -> [f64; 2] {
        if self.is_steady() {
            return self.at(0.0);
        }
        let steps = f64::from(MEAN_STEPS);
        let sum = |end: usize| (0..MEAN_STEPS).map(|step| self.at((f64::from(step) + 0.5) / steps)[end]).sum::<f64>();
        [0, 1].map(|end| sum(end) / steps)
    }

    /// Returns the mean over time and over all particles.
    pub(crate) fn mean(&self) -> f64 {
        midpoint(self.means())
    }

    /// Returns the least and the most that the curve can be.
    pub(crate) fn bounds(&self) -> [f64; 2] {
        let values = || self.0.iter().flat_map(|sample| sample.ends);
        [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)]
    }

    pub(crate) fn most(&self) -> f64 {
        self.bounds()[1]
    }

    /// Returns whether neither end changes with time.
    pub(crate) fn is_steady(&self) -> bool {
        self.0.iter().all(|sample| sample.ends == self.0[0].ends)
    }

    /// Returns whether the two ends differ anywhere.
    pub(crate) fn is_random(&self) -> bool {
        self.0.iter().any(|sample| sample.ends[0] != sample.ends[1])
    }

    /// Returns whether the curve has this one value, at all times and for all particles.
    pub(crate) fn is_always(&self, value: f64) -> bool {
        self.bounds() == [value; 2]
    }
}

/// Returns the one vector that three curves always give, if they do.
pub(crate) fn steady_vector(curves: &[MinMaxCurve; 3]) -> Option<DVec3> {
    let is_steady = curves.iter().all(|curve| curve.is_steady() && !curve.is_random());
    is_steady.then(|| curves.each_ref().map(MinMaxCurve::mean).into())
}

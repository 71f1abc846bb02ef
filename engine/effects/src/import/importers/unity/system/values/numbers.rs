//! What a `MinMaxCurve` becomes: a value over the emitter's time, or a channel or a curve over a particle's life.

use super::min_max_curve::MinMaxCurve;
use crate::format::{Angle, Axes, Channel, Curve, CurveRange, Range, Scalar, Terms, Value};
use crate::import::builders::channels::{Point, curve};
use crate::import::builders::{DEGREES, PLAIN, Unit, midpoint, rounded};

/// The unit of angles in radians. They are written as degrees.
pub(crate) const RADIANS: Unit<Angle> = DEGREES.times(180.0 / std::f64::consts::PI);

/// The stretch of the emitter's time that the curves of the main and the emission modules run over.
#[derive(Clone, Copy)]
pub(crate) struct Cycle {
    pub(crate) seconds: f64,
    pub(crate) repeats: bool,
}

impl Cycle {
    /// Returns the seconds after which the cycle starts again.
    pub(crate) fn period(self) -> Option<f32> {
        self.repeats.then(|| rounded(self.seconds))
    }
}

impl MinMaxCurve {
    /// Returns a value that follows the curve over a cycle.
    pub(crate) fn value<T: Scalar>(&self, unit: Unit<T>, cycle: Cycle) -> Value<T> {
        if self.is_steady() {
            return unit.range(self.at(0.0)).into();
        }
        let end_over_time = |end: usize| {
            let in_seconds = |point: Point| Point { time: point.time * cycle.seconds, ..point };
            let points: Vec<_> = self.points(|ends| ends[end]).into_iter().map(in_seconds).collect();
            curve(&points, PLAIN)
        };
        Value {
            over_time: Some(end_over_time(0)),
            other_over_time: self.is_random().then(|| end_over_time(1)),
            period: cycle.period(),
            ..Range::fixed(unit.convert(1.0)).into()
        }
    }

    /// Returns the one curve over the life that lies halfway between the ends.
    pub(crate) fn life_curve(&self) -> Curve {
        if self.is_steady() {
            return Curve::constant(rounded(self.mean()));
        }
        curve(&self.points(midpoint), PLAIN)
    }

    /// Returns both ends as curves over the life.
    pub(crate) fn curve_range(&self) -> CurveRange {
        let [low, high] = [0, 1].map(|end| curve(&self.points(|ends| ends[end]), PLAIN));
        CurveRange { low, high }
    }

    /// Returns a channel that follows the curve over the life.
    pub(crate) fn given_channel<T: Scalar>(&self, unit: Unit<T>) -> Channel<T> {
        if self.is_steady() {
            return unit.range(self.at(0.0)).into();
        }
        Channel(Box::new(Terms { times: Some(self.curve_range()), ..Terms::default() }))
    }

    /// Returns a channel whose share of the way between the ends is that of the others of its group.
    pub(crate) fn grouped_channel(&self, group: u8) -> Channel {
        // A range would put its ends in order, and so could swap them.
        Channel(Box::new(Terms { times: Some(self.curve_range()), group, ..Terms::default() }))
    }

    /// Returns [`Self::given_channel`], or an empty one if the curve is always what the channel's key is by default.
    pub(crate) fn channel<T: Scalar>(&self, unit: Unit<T>, neutral: f64) -> Channel<T> {
        if self.is_always(neutral) { Channel::default() } else { self.given_channel(unit) }
    }
}

/// Names three channels X, Y and Z.
pub(crate) fn axes<T: Scalar>([x, y, z]: [Channel<T>; 3]) -> Axes<T> {
    Axes { x, y, z }
}

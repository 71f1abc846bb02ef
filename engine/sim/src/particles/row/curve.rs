//! The functions of age that all particles of a node share, for one particle or a vector of them.

use emberline_codec::{Curve, Interval};
use emberline_proto::v1::{self, Beyond, curve::Clock, key::Ease};

use crate::math::Real;

/// A particle's age, in each of the ways that a curve can read it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clocks<R> {
    /// The seconds since its birth.
    pub(crate) age: R,
    /// The fraction of its life, which passes 1 while it lingers.
    pub(crate) fraction: R,
    /// The seconds since the fraction was 1, which are negative before that.
    pub(crate) after_life: R,
}

impl<R: Real> Clocks<R> {
    /// Takes an age and a life in subticks. The operations are the viewer's, so both agree on which side of a key they
    /// are.
    #[inline(always)]
    pub(crate) fn new(age: R, life: R, subticks_per_second: f32) -> Self {
        let rate = age.constant(subticks_per_second);
        Self { age: age / rate, fraction: age / life, after_life: (age - life) / rate }
    }
}

/// How a curve is quickest to evaluate.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// The curve is its clock itself.
    Clock,
    /// The curve is the square of its clock.
    Square,
    /// One piece between two keys that holds outside them, which most easings and all fades are.
    Ramp { start: f32, length: f32, first_value: f32, change: f32, slopes: [f32; 2] },
    /// Any other curve, which needs a search among its keys in each SIMD lane.
    Keyed,
}

/// A curve as the simulation evaluates it, and as a look carries it.
#[derive(Debug, PartialEq)]
pub(crate) struct SharedCurve {
    /// The curve as a look carries it.
    pub(crate) message: v1::Curve,
    /// A range that holds its value at every age that the node's particles reach.
    pub(crate) range: Interval,
    curve: Curve,
    form: Form,
}

impl SharedCurve {
    pub(crate) fn new(message: v1::Curve, age_max: f32) -> Self {
        let curve = Curve::new(&message).expect("an effect's curves were checked");
        let holds = curve.beyond == [Beyond::Unspecified; 2];
        let form = match curve.keys[..] {
            [] if curve.is_squared => Form::Square,
            [] => Form::Clock,
            [first, last] if holds && first.at < last.at && first.ease() == Ease::Unspecified => Form::Ramp {
                start: first.at,
                length: last.at - first.at,
                first_value: first.value,
                change: last.value - first.value,
                slopes: curve.slopes.unwrap_or([1.0; 2]),
            },
            _ => Form::Keyed,
        };
        Self { range: curve.range(age_max), message, curve, form }
    }

    #[inline(always)]
    pub(crate) fn value<R: Real>(&self, clocks: &Clocks<R>) -> R {
        let time = match self.curve.clock {
            Clock::Unspecified => clocks.fraction,
            Clock::Age => clocks.age,
            Clock::AfterLife => clocks.after_life,
        };
        match self.form {
            Form::Clock => time,
            Form::Square => time * time,
            Form::Ramp { start, length, first_value, change, slopes: [first, last] } => {
                let share = ((time - start) / time.constant(length)).within(0.0, 1.0);
                // The cubic from 0 to 1 that has these slopes at its ends.
                let eased = ((share * (first + last - 2.0) + (3.0 - 2.0 * first - last)) * share + first) * share;
                eased * change + first_value
            }
            Form::Keyed => time.zip_simd_lanes(time, |time, _| self.curve.at(time)),
        }
    }
}

//! A value of the effect format, ready to be drawn.

use emberline_codec::curve_value;
use emberline_effects::format::{Beyond, Curve, Ease, EffectFile, Scalar, Value};
use emberline_proto::v1::{self, Key, key};

use crate::math::Random;

/// What a value can depend on.
#[derive(Clone, Copy)]
pub(crate) struct Drivers<'a> {
    /// The instance's parameters, in the order of [`EffectFile::all_parameters`].
    pub(crate) parameters: &'a [f32],
    /// The seconds that the emitter, or other drawable, has run for.
    pub(crate) time: f64,
}

/// A random draw from a range, which a parameter and a curve of time may multiply.
#[derive(Debug)]
pub(crate) struct Number {
    /// The ends of the range that it is drawn from.
    ends: [f32; 2],
    /// The least and the most that it can be, with every factor included.
    bounds: [f32; 2],
    driven: Option<Box<Driven>>,
}

/// The factors of a number that changes while its effect plays.
#[derive(Debug)]
struct Driven {
    /// The index of the parameter that multiplies it.
    parameter: Option<usize>,
    /// The curve of seconds that multiplies it. With no keys it is 1.
    over_time: Vec<Key>,
    /// The curve that each draw lies a random share of the way towards. It is empty if there is none.
    other_over_time: Vec<Key>,
    /// The seconds after which those curves repeat.
    period: Option<f64>,
    /// What is added to the product.
    plus: f32,
}

impl Number {
    pub(crate) fn new<T: Scalar>(value: &Value<T>, file: &EffectFile) -> Self {
        let is_driven = value.parameter.is_some() || value.over_time.is_some() || value.plus != 0.0;
        let keys_of =
            |curve: &Option<Curve>| curve.as_ref().map_or(Vec::new(), |curve| wire_keys(curve, |&factor| factor));
        let driven = is_driven.then(|| Driven {
            parameter: file.all_parameters().position(|(name, _)| Some(name) == value.parameter.as_deref()),
            over_time: keys_of(&value.over_time),
            other_over_time: keys_of(&value.other_over_time),
            period: value.period.map(f64::from),
            plus: value.plus,
        });
        Self { ends: value.range.ends(), bounds: value.bounds(file), driven: driven.map(Box::new) }
    }

    #[inline(always)]
    pub(crate) fn draw(&self, drivers: Drivers<'_>, random: &mut Random) -> f32 {
        let drawn = random.between(self.ends);
        let value = self.driven.as_ref().map_or(drawn, |driven| drawn * driven.factor(drivers, random) + driven.plus);
        // Rounding must not take it outside what its attribute can carry.
        value.clamp(self.bounds[0], self.bounds[1])
    }

    /// Returns the least and the most that the number can be.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> [f32; 2] {
        self.bounds
    }

    /// Returns the time from which the number stays the same.
    pub(crate) fn changes_until(&self) -> f64 {
        match self.driven.as_deref() {
            None => 0.0,
            Some(driven @ Driven { parameter: None, period: None, .. }) => {
                driven.last_keys().map(|key| key.at.into()).fold(0.0, f64::max)
            }
            Some(_) => f64::INFINITY,
        }
    }

    /// Returns the time from which the number is never positive.
    pub(crate) fn positive_until(&self) -> f64 {
        if self.bounds[1] <= 0.0 {
            return 0.0;
        }
        let unrepeated = self.driven.as_ref().filter(|driven| driven.period.is_none() && driven.plus <= 0.0);
        let zero_from = |last_key: &Key| if last_key.value == 0.0 { last_key.at.into() } else { f64::INFINITY };
        unrepeated.and_then(|driven| driven.last_keys().map(zero_from).reduce(f64::max)).unwrap_or(f64::INFINITY)
    }
}

impl Driven {
    fn factor(&self, Drivers { parameters, time }: Drivers<'_>, random: &mut Random) -> f32 {
        let time = self.period.map_or(time, |period| time % period) as f32;
        let mut of_time = curve_value(&self.over_time, time);
        if !self.other_over_time.is_empty() {
            // This draws even where the curves meet, so that later draws do not depend on the time.
            of_time += (curve_value(&self.other_over_time, time) - of_time) * random.unit();
        }
        self.parameter.map_or(1.0, |index| parameters[index]) * of_time
    }

    /// Returns the last key of each of its curves.
    fn last_keys(&self) -> impl Iterator<Item = &Key> {
        self.over_time.last().into_iter().chain(self.other_over_time.last())
    }
}

/// Converts what a file's curve does outside its keys to the wire's form.
pub(crate) fn wire_beyond(beyond: Beyond) -> v1::Beyond {
    match beyond {
        Beyond::Hold => v1::Beyond::Unspecified,
        Beyond::Repeat => v1::Beyond::Repeat,
        Beyond::Reverse => v1::Beyond::Reverse,
    }
}

/// Converts a file's curve to the wire's keys, taking one number of each of its values.
pub(crate) fn wire_keys<T>(curve: &Curve<T>, number: impl Fn(&T) -> f32) -> Vec<Key> {
    let ease = |ease| match ease {
        Ease::Linear => key::Ease::Unspecified,
        Ease::In => key::Ease::In,
        Ease::Out => key::Ease::Out,
        Ease::InOut => key::Ease::InOut,
    };
    curve.0.iter().map(|key| Key { at: key.at, value: number(&key.value), ease: ease(key.ease).into() }).collect()
}

//! A value of the effect format, ready to be drawn.

use emberline_codec::curve_value;
use emberline_effects::format::{Curve, Ease, EffectFile, Scalar, Value};
use emberline_proto::v1::{Key, key};

use crate::math::Random;

/// What a value can depend on.
#[derive(Clone, Copy)]
pub(crate) struct Drivers<'a> {
    /// The instance's, in the order of [`EffectFile::all_parameters`].
    pub(crate) parameters: &'a [f32],
    /// The emitter's seconds.
    pub(crate) time: f64,
}

#[derive(Debug)]
pub(crate) struct Number {
    ends: [f32; 2],
    bounds: [f32; 2],
    driven: Option<Box<Driven>>,
}

#[derive(Debug)]
struct Driven {
    parameter: Option<usize>,
    over_time: Vec<Key>,
    period: Option<f64>,
}

impl Number {
    pub(crate) fn new<T: Scalar>(value: &Value<T>, file: &EffectFile) -> Self {
        let driven = (value.parameter.is_some() || value.over_time.is_some()).then(|| Driven {
            parameter: file.all_parameters().position(|(name, _)| Some(name) == value.parameter.as_deref()),
            over_time: value.over_time.as_ref().map_or(Vec::new(), |curve| keys(curve, |&y| y)),
            period: value.period.map(f64::from),
        });
        Self { ends: value.range.ends(), bounds: value.bounds(file), driven: driven.map(Box::new) }
    }

    #[inline(always)]
    pub(crate) fn draw(&self, drivers: Drivers<'_>, random: &mut Random) -> f32 {
        let drawn = random.between(self.ends);
        let value = self.driven.as_ref().map_or(drawn, |driven| drawn * driven.factor(drivers));
        // Rounding must not take it outside what its attribute can carry.
        value.clamp(self.bounds[0], self.bounds[1])
    }

    /// The least and the most that it can be.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> [f32; 2] {
        self.bounds
    }

    /// The time from which it stays the same.
    pub(crate) fn changes_until(&self) -> f64 {
        match self.driven.as_deref() {
            None => 0.0,
            Some(Driven { parameter: None, period: None, over_time }) => {
                over_time.last().map_or(0.0, |key| key.at.into())
            }
            Some(_) => f64::INFINITY,
        }
    }

    /// The time from which it is never positive.
    pub(crate) fn positive_until(&self) -> f64 {
        let last_key = self.driven.as_ref().filter(|driven| driven.period.is_none()).and_then(|d| d.over_time.last());
        match last_key {
            _ if self.bounds[1] <= 0.0 => 0.0,
            Some(last) if last.value == 0.0 => last.at.into(),
            _ => f64::INFINITY,
        }
    }
}

impl Driven {
    fn factor(&self, Drivers { parameters, time }: Drivers<'_>) -> f32 {
        let time = self.period.map_or(time, |period| time % period);
        self.parameter.map_or(1.0, |at| parameters[at]) * curve_value(&self.over_time, time as f32)
    }
}

/// One number of each of a curve's values, as the wire has them.
pub(crate) fn keys<T>(curve: &Curve<T>, number: impl Fn(&T) -> f32) -> Vec<Key> {
    let ease = |ease| match ease {
        Ease::Linear => key::Ease::Unspecified,
        Ease::In => key::Ease::In,
        Ease::Out => key::Ease::Out,
        Ease::InOut => key::Ease::InOut,
    };
    curve.0.iter().map(|key| Key { at: key.at, value: number(&key.value), ease: ease(key.ease).into() }).collect()
}

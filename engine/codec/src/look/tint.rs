//! The curves of age that multiply the tint of a source of rows, so that a flicker or a fade costs no block.
//!
//! # How it works
//! A torch's glow has an alpha curve with a period of 0.5 s. Its source has a gain of 0.4 and a phase of 0.1 s. At an
//! age of 7,200.25 s the curve is read at 0.35 s, and if it gives 0.75 there, alpha is multiplied by 0.3.
//!
//! The gain is apart from the tint's own alpha because its product with the curve stops at 1 before that applies.

use emberline_proto::v1;
use glam::Vec4;

use super::curve::Curve;
use crate::error::{DecodeError, require, require_at_most};

/// The index of alpha, which is the last channel.
const ALPHA: usize = 3;

/// What one source brings to its look's tint curves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TintInputs {
    /// The factor of the alpha curve. It may be more than 1.
    pub gain: f32,
    /// The seconds that are added to the age, for the curves that repeat.
    pub phase_seconds: f64,
}

/// A checked curve of one channel.
#[derive(Clone, Debug, PartialEq)]
struct ChannelCurve {
    channel: usize,
    curve: Curve,
    /// The seconds after which the curve repeats.
    period: Option<f64>,
}

impl ChannelCurve {
    fn new(message: &v1::TintCurve) -> Result<Self, DecodeError> {
        let channel = message.channel as usize;
        let has_period = message.period.is_finite() && message.period >= 0.0;
        require(channel <= ALPHA && has_period, "a bad curve of a tint")?;
        let keyed = message.curve.as_ref().filter(|curve| !curve.values.is_empty());
        let curve = Curve::new(keyed.ok_or(DecodeError::Invalid("a curve of a tint with no keys"))?)?;
        Ok(Self { channel, curve, period: (message.period > 0.0).then_some(message.period.into()) })
    }

    fn value(&self, inputs: TintInputs, age_seconds: f64) -> f32 {
        // The remainder is taken in `f64`, so that the curve is read as finely after hours as at first.
        let seconds = self.period.map_or(age_seconds, |period| (age_seconds + inputs.phase_seconds).rem_euclid(period));
        let gain = if self.channel == ALPHA { inputs.gain } else { 1.0 };
        (gain * self.curve.at(seconds as f32)).clamp(0.0, 1.0)
    }

    fn changes_after(&self, age_seconds: f64) -> bool {
        let [_, after_last_key] = self.curve.beyond;
        let repeats = self.period.is_some() || after_last_key != v1::Beyond::Unspecified;
        repeats || self.curve.keys.last().is_some_and(|last| age_seconds < f64::from(last.at))
    }
}

/// The checked tint curves of a look. Most looks have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TintCurves(Vec<ChannelCurve>);

impl TintCurves {
    /// Checks the curves' messages.
    pub fn new(messages: &[v1::TintCurve]) -> Result<Self, DecodeError> {
        require_at_most(messages.len(), ALPHA + 1, "curves of a tint")?;
        messages.iter().map(ChannelCurve::new).collect::<Result<_, _>>().map(Self)
    }

    /// What the curves multiply a source's tint by at an age. Each channel is from 0 to 1.
    pub fn factor(&self, inputs: TintInputs, age_seconds: f64) -> Vec4 {
        let mut factor = Vec4::ONE;
        for curve in &self.0 {
            factor[curve.channel] *= curve.value(inputs, age_seconds);
        }
        factor
    }

    /// Whether the factor may still change once a source has reached an age.
    pub fn changes_after(&self, age_seconds: f64) -> bool {
        self.0.iter().any(|curve| curve.changes_after(age_seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An alpha that rises from 0 to 1 in the first second.
    fn rising_alpha(period: f32) -> v1::TintCurve {
        v1::TintCurve { channel: 3, curve: Some(v1::Curve { values: vec![0.0, 1.0], ..v1::Curve::default() }), period }
    }

    #[test]
    fn a_repeating_curve_is_as_exact_after_a_month_as_at_first() {
        let curves = TintCurves::new(&[rising_alpha(1.0)]).unwrap();
        let inputs = TintInputs { gain: 1.0, phase_seconds: 0.5 };
        for whole_seconds in [0.0, 30.0 * 24.0 * 3600.0] {
            assert!((curves.factor(inputs, whole_seconds + 0.123).w - 0.623).abs() < 1e-6);
        }
        assert!(curves.changes_after(1e9));
    }

    #[test]
    fn a_curve_that_does_not_repeat_takes_no_phase_and_settles_at_its_last_key() {
        let curves = TintCurves::new(&[rising_alpha(0.0)]).unwrap();
        assert_eq!(curves.factor(TintInputs { gain: 2.0, phase_seconds: 0.5 }, 0.125), Vec4::ONE.with_w(0.25));
        assert!(curves.changes_after(0.99));
        assert!(!curves.changes_after(1.0));
    }

    #[test]
    fn a_fifth_channel_a_bad_period_and_a_curve_with_no_keys_are_refused() {
        let fifth_channel = v1::TintCurve { channel: 4, ..rising_alpha(0.0) };
        for message in [fifth_channel, rising_alpha(-1.0), rising_alpha(f32::NAN), v1::TintCurve::default()] {
            assert!(TintCurves::new(&[message]).is_err());
        }
    }
}

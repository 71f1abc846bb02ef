//! Functions of a particle's age. The viewer's shader has a copy of each, which its tests compare in pixels.

use emberline_proto::limits;
use emberline_proto::v1::curve::Clock;
use emberline_proto::v1::{self, Beyond, Key, key::Ease};

use crate::error::{DecodeError, all_finite, require, require_at_most};
use crate::math::Interval;

/// The three measures of a particle's age that a curve can be a function of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clocks {
    /// The seconds since the particle's birth.
    pub age: f32,
    /// The fraction of the particle's life that has gone by. It passes 1 while the particle lingers.
    pub fraction: f32,
    /// The seconds since the fraction was 1, which are negative until then.
    pub after_life: f32,
}

impl Clocks {
    /// The clocks of a particle of this `age` and `life`, both in subticks. The life leaves out any lingering.
    #[inline]
    pub fn new(age: f32, life: f32, subticks_per_second: f32) -> Self {
        Self { age: age / subticks_per_second, fraction: age / life, after_life: (age - life) / subticks_per_second }
    }
}

/// A checked function of one of a particle's clocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The clock that the curve is a function of.
    pub clock: Clock,
    /// The curve's keys, in ascending order of time. With none, the curve is its clock or the clock's square.
    pub keys: Vec<Key>,
    /// The slopes at the start and at the end of each piece between two keys. They replace the keys' eases.
    pub slopes: Option<[f32; 2]>,
    /// What the curve does before its first key, and what it does after its last.
    pub beyond: [Beyond; 2],
    /// Whether a curve with no keys is the square of its clock.
    pub is_squared: bool,
    /// Bounds on every value of a curve with keys.
    keyed_range: Interval,
}

impl Curve {
    /// Checks a curve's message.
    pub fn new(message: &v1::Curve) -> Result<Self, DecodeError> {
        let v1::Curve { values, times, eases, slopes, .. } = message;
        require_at_most(values.len(), limits::CURVE_KEYS_MAX, "keys in a curve")?;
        // Each optional list is either left out or complete.
        let has_whole_lists = (times.is_empty() || times.len() == values.len())
            && (eases.is_empty() || eases.len() == values.len())
            && matches!(slopes.len(), 0 | 2);
        let is_finite = all_finite(values.iter().chain(times).chain(slopes).copied());
        require(has_whole_lists && is_finite && times.is_sorted(), "a bad curve")?;

        let key = |(index, &value): (usize, &f32)| Key {
            at: times.get(index).copied().unwrap_or(evenly_spaced_time(index, values.len())),
            value,
            ease: eases.get(index).copied().unwrap_or_default(),
        };
        let keys: Vec<_> = values.iter().enumerate().map(key).collect();
        let slopes = slopes.first_chunk().copied();
        Ok(Self {
            clock: message.clock(),
            keyed_range: keyed_range(&keys, slopes),
            keys,
            slopes,
            beyond: [message.before(), message.after()],
            is_squared: message.squared,
        })
    }

    /// The curve's value for a particle with these clocks.
    #[inline]
    pub fn value(&self, clocks: &Clocks) -> f32 {
        let time = match self.clock {
            Clock::Unspecified => clocks.fraction,
            Clock::Age => clocks.age,
            Clock::AfterLife => clocks.after_life,
        };
        self.at(time)
    }

    /// The curve's value when its clock reads `time`.
    #[inline]
    pub fn at(&self, time: f32) -> f32 {
        let (Some(first), Some(last)) = (self.keys.first(), self.keys.last()) else {
            return if self.is_squared { time * time } else { time };
        };
        let [before_first, after_last] = self.beyond;
        let beyond = if time > first.at { after_last } else { before_first };
        let duration = last.at - first.at;
        let wrapped_time = match beyond {
            // Interpolation holds the end values by itself.
            Beyond::Unspecified => time,
            _ if duration <= 0.0 || (first.at..=last.at).contains(&time) => time,
            Beyond::Repeat => first.at + (time - first.at).rem_euclid(duration),
            Beyond::Reverse => last.at - (time - first.at).rem_euclid(duration),
        };
        interpolate(&self.keys, self.slopes, wrapped_time)
    }

    /// Bounds on the curve's value for every particle that lives at most `age_max` seconds.
    pub fn range(&self, age_max: f32) -> Interval {
        if !self.keys.is_empty() {
            return self.keyed_range;
        }
        let clock = match self.clock {
            Clock::Unspecified => Interval::from([0.0, 1.0]),
            Clock::Age => Interval::from([0.0, age_max]),
            Clock::AfterLife => Interval::from([-age_max, age_max]),
        };
        if self.is_squared { clock * clock } else { clock }
    }
}

/// The time of a key in a curve that states no times. Its keys are spread evenly from 0 to 1.
fn evenly_spaced_time(index: usize, key_count: usize) -> f32 {
    let gaps = key_count.saturating_sub(1).max(1);
    index as f32 / gaps as f32
}

/// The shortest message of a curve through `keys`, as a function of the life fraction.
pub fn curve_of_keys(keys: &[Key]) -> v1::Curve {
    let mut curve = v1::Curve { values: keys.iter().map(|key| key.value).collect(), ..v1::Curve::default() };
    let is_evenly_spaced = keys.iter().enumerate().all(|(index, key)| key.at == evenly_spaced_time(index, keys.len()));
    if !is_evenly_spaced {
        curve.times = keys.iter().map(|key| key.at).collect();
    }
    if keys.iter().any(|key| key.ease() != Ease::Unspecified) {
        curve.eases = keys.iter().map(|key| key.ease).collect();
    }
    curve
}

/// The value at `time` of the curve through `keys`, which holds its end values outside them. With no keys it is 1.
#[inline]
pub fn curve_value(keys: &[Key], time: f32) -> f32 {
    if keys.is_empty() { 1.0 } else { interpolate(keys, None, time) }
}

/// The value at `time` between `keys`, of which there is at least one.
#[inline]
fn interpolate(keys: &[Key], slopes: Option<[f32; 2]>, time: f32) -> f32 {
    let keys_passed = keys.partition_point(|key| key.at <= time);
    let left = &keys[keys_passed.saturating_sub(1)];
    if keys_passed == 0 || keys_passed == keys.len() {
        return left.value;
    }
    let right = &keys[keys_passed];
    let progress = (time - left.at) / (right.at - left.at);
    let eased = match (slopes, left.ease()) {
        (Some(slopes), _) => hermite_ease(slopes, progress),
        (None, Ease::Unspecified) => progress,
        (None, Ease::In) => progress * progress,
        (None, Ease::Out) => progress * (2.0 - progress),
        (None, Ease::InOut) => progress * progress * (3.0 - 2.0 * progress),
    };
    left.value + (right.value - left.value) * eased
}

/// The cubic that goes from 0 to 1 as `progress` does, with these slopes at its ends.
#[inline]
fn hermite_ease([start_slope, end_slope]: [f32; 2], progress: f32) -> f32 {
    let cubic = start_slope + end_slope - 2.0;
    let quadratic = 3.0 - 2.0 * start_slope - end_slope;
    ((cubic * progress + quadratic) * progress + start_slope) * progress
}

/// Every progress at which the derivative of [`hermite_ease`] may be 0. Those that do not exist are NaN or out of
/// range.
fn hermite_extrema([start_slope, end_slope]: [f32; 2]) -> [f32; 3] {
    // The derivative is `quadratic·t² + linear·t + start_slope`.
    let quadratic = 3.0 * (start_slope + end_slope - 2.0);
    let linear = 2.0 * (3.0 - 2.0 * start_slope - end_slope);
    let root = (linear * linear - 4.0 * quadratic * start_slope).max(0.0).sqrt();
    let zero_if_linear = -start_slope / linear;
    [(-linear + root) / (2.0 * quadratic), (-linear - root) / (2.0 * quadratic), zero_if_linear]
}

/// Bounds on every value of the curve through `keys`.
fn keyed_range(keys: &[Key], slopes: Option<[f32; 2]>) -> Interval {
    let mut range = Interval::spanning(keys.iter().map(|key| key.value));
    // An ease stays between its keys, but steep or backward slopes overshoot them.
    let Some(slopes) = slopes else { return range };
    for progress in hermite_extrema(slopes) {
        if (0.0..1.0).contains(&progress) {
            let eased = hermite_ease(slopes, progress);
            let peaks = keys.windows(2).map(|pair| pair[0].value + (pair[1].value - pair[0].value) * eased);
            range = range.union(Interval::spanning(peaks));
        }
    }
    range
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linear_key(time: f32, value: f32) -> Key {
        Key { at: time, value, ease: Ease::Unspecified.into() }
    }

    #[test]
    fn a_curve_is_linear_between_keys_and_holds_outside_them() {
        let keys = [linear_key(0.25, 2.0), linear_key(0.5, 4.0), linear_key(0.5, 8.0), linear_key(0.75, 0.0)];
        let values = [0.0, 0.375, 0.5, 0.625, 0.9].map(|time| curve_value(&keys, time));
        assert_eq!(values, [2.0, 3.0, 8.0, 4.0, 0.0]);
        assert_eq!(curve_value(&[], 0.5), 1.0);
    }

    #[test]
    fn a_key_eases_the_way_to_the_next() {
        for (ease, expected) in [(Ease::In, 1.0), (Ease::Out, 7.0), (Ease::InOut, 2.5)] {
            let keys = [Key { at: 0.0, value: 0.0, ease: ease.into() }, linear_key(1.0, 16.0)];
            assert_eq!(curve_value(&keys, 0.25), expected);
        }
    }

    #[test]
    fn past_its_keys_a_curve_holds_repeats_or_plays_backwards() {
        for (after, expected) in [(Beyond::Unspecified, 8.0), (Beyond::Repeat, 2.0), (Beyond::Reverse, 6.0)] {
            let message = v1::Curve { values: vec![0.0, 8.0], after: after.into(), ..v1::Curve::default() };
            assert_eq!(Curve::new(&message).unwrap().at(1.25), expected);
        }
    }

    #[test]
    fn a_curves_range_holds_what_its_slopes_overshoot() {
        for slopes in [[9.0, 0.0], [-4.0, 7.0], [5.0, -3.0], [1.0, 1.0]] {
            let message = v1::Curve { values: vec![1.0, 3.0], slopes: slopes.into(), ..v1::Curve::default() };
            let curve = Curve::new(&message).unwrap();
            let sampled = Interval::spanning((0..=1000).map(|step| curve.at(step as f32 / 1000.0)));
            let range = curve.range(1.0);
            assert!((sampled.low - range.low).abs() < 1e-3, "{slopes:?}");
            assert!((sampled.high - range.high).abs() < 1e-3, "{slopes:?}");
        }
    }
}

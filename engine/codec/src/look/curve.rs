//! Functions of a particle's age. The viewer's shader has a copy of each, which its tests compare in pixels.

use emberline_proto::limits;
use emberline_proto::v1::curve::Clock;
use emberline_proto::v1::{self, Beyond, CellRun, FlipbookSegment, Key, key::Ease};

use crate::error::{all_finite, require, within};
use crate::{DecodeError, Interval};

/// Ages do not add up exactly to whole cells, so a cell begins this fraction of its time early.
const CELL_SLACK: f32 = 1e-3;

/// The times that a particle's curves can be over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clocks {
    /// Seconds since its birth.
    pub age: f32,
    /// The fraction of its life, which passes 1 while it lingers.
    pub fraction: f32,
    /// Seconds since the fraction was 1.
    pub after_life: f32,
}

impl Clocks {
    /// From an age and a life in subticks, the life without its lingering.
    #[inline]
    pub fn new(age: f32, life: f32, subticks_per_second: f32) -> Self {
        Self { age: age / subticks_per_second, fraction: age / life, after_life: (age - life) / subticks_per_second }
    }
}

/// A checked function of one of a particle's clocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// What it is over.
    pub clock: Clock,
    /// In ascending order of time. With none, the curve is the clock or its square.
    pub keys: Vec<Key>,
    /// In place of the keys' eases, the slopes at the ends of each piece.
    pub slopes: Option<[f32; 2]>,
    /// What it does before its first key, and after its last.
    pub beyond: [Beyond; 2],
    /// Whether a curve with no keys is the square of the clock.
    pub is_squared: bool,
    /// Holds every value of a curve with keys.
    keyed_range: Interval,
}

impl Curve {
    /// Checks a message.
    pub fn new(curve: &v1::Curve) -> Result<Self, DecodeError> {
        let v1::Curve { values, times, eases, slopes, .. } = curve;
        within(values.len(), limits::CURVE_KEYS_MAX, "keys in a curve")?;
        let is_whole = [times.len(), eases.len()].iter().all(|&length| length == 0 || length == values.len());
        let finite = all_finite([values, times, slopes].into_iter().flatten().copied());
        require(is_whole && finite && times.is_sorted() && matches!(slopes.len(), 0 | 2), "a bad curve")?;

        let key = |(nth, &value): (usize, &f32)| Key {
            at: times.get(nth).copied().unwrap_or(even_time(nth, values.len())),
            value,
            ease: eases.get(nth).copied().unwrap_or_default(),
        };
        let keys: Vec<_> = values.iter().enumerate().map(key).collect();
        let slopes = slopes.first_chunk().copied();
        Ok(Self {
            clock: curve.clock(),
            keyed_range: keyed_range(&keys, slopes),
            keys,
            slopes,
            beyond: [curve.before(), curve.after()],
            is_squared: curve.squared,
        })
    }

    /// Its value for a particle.
    #[inline]
    pub fn value(&self, clocks: &Clocks) -> f32 {
        self.at(match self.clock {
            Clock::Unspecified => clocks.fraction,
            Clock::Age => clocks.age,
            Clock::AfterLife => clocks.after_life,
        })
    }

    /// Its value when its clock reads `time`.
    #[inline]
    pub fn at(&self, time: f32) -> f32 {
        let (Some(first), Some(last)) = (self.keys.first(), self.keys.last()) else {
            return if self.is_squared { time * time } else { time };
        };
        let length = last.at - first.at;
        let time = match self.beyond[usize::from(time > first.at)] {
            Beyond::Unspecified => time,
            _ if length <= 0.0 || (first.at..=last.at).contains(&time) => time,
            Beyond::Repeat => first.at + (time - first.at).rem_euclid(length),
            Beyond::Reverse => last.at - (time - first.at).rem_euclid(length),
        };
        interpolate(&self.keys, self.slopes, time)
    }

    /// Holds its value for every particle that lives at most `age_max` seconds.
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

fn even_time(nth: usize, keys: usize) -> f32 {
    nth as f32 / keys.saturating_sub(1).max(1) as f32
}

/// The shortest message of a curve through `keys`, over the life fraction.
pub fn curve_of_keys(keys: &[Key]) -> v1::Curve {
    let mut curve = v1::Curve { values: keys.iter().map(|key| key.value).collect(), ..v1::Curve::default() };
    if keys.iter().enumerate().any(|(nth, key)| key.at != even_time(nth, keys.len())) {
        curve.times = keys.iter().map(|key| key.at).collect();
    }
    if keys.iter().any(|key| key.ease() != Ease::Unspecified) {
        curve.eases = keys.iter().map(|key| key.ease).collect();
    }
    curve
}

/// A cubic from 0 to 1 with these slopes at its ends.
#[inline]
fn sloped([first, last]: [f32; 2], t: f32) -> f32 {
    (((first + last - 2.0) * t + (3.0 - 2.0 * first - last)) * t + first) * t
}

fn keyed_range(keys: &[Key], slopes: Option<[f32; 2]>) -> Interval {
    let mut range = Interval::spanning(keys.iter().map(|key| key.value));
    // Steep or backward slopes overshoot the keys, most where the cubic's derivative is 0.
    if let Some(slopes @ [first, last]) = slopes {
        let square = 3.0 * (first + last - 2.0);
        let linear = 2.0 * (3.0 - 2.0 * first - last);
        let root = (linear * linear - 4.0 * square * first).max(0.0).sqrt();
        let turns = [(-linear + root) / (2.0 * square), (-linear - root) / (2.0 * square), -first / linear];
        for t in turns.into_iter().filter(|t| (0.0..1.0).contains(t)) {
            let peaks = keys.windows(2).map(|pair| pair[0].value + (pair[1].value - pair[0].value) * sloped(slopes, t));
            range = range.union(Interval::spanning(peaks));
        }
    }
    range
}

/// The value at `at` of the curve through `keys`, which holds outside them. With no keys it is 1.
#[inline]
pub fn curve_value(keys: &[Key], at: f32) -> f32 {
    if keys.is_empty() { 1.0 } else { interpolate(keys, None, at) }
}

#[inline]
fn interpolate(keys: &[Key], slopes: Option<[f32; 2]>, time: f32) -> f32 {
    let passed = keys.partition_point(|key| key.at <= time);
    let left = &keys[passed.saturating_sub(1)];
    let Some(right) = keys.get(passed).filter(|_| passed > 0) else { return left.value };
    let t = (time - left.at) / (right.at - left.at);
    let eased = match (slopes, left.ease()) {
        (Some(slopes), _) => sloped(slopes, t),
        (None, Ease::Unspecified) => t,
        (None, Ease::In) => t * t,
        (None, Ease::Out) => t * (2.0 - t),
        (None, Ease::InOut) => t * t * (3.0 - 2.0 * t),
    };
    left.value + (right.value - left.value) * eased
}

/// The cell, of `count`, that a run from `first` shows at `age` seconds.
#[inline]
pub fn run_cell(run: &CellRun, first: u32, age: f32, count: u32) -> u32 {
    let passed = if run.seconds > 0.0 { (age / run.seconds + CELL_SLACK) as u32 } else { 0 };
    let cell = first.saturating_add(passed);
    match run.after() {
        Beyond::Unspecified => cell.min(count - 1),
        Beyond::Repeat => cell % count,
        Beyond::Reverse => {
            let within_round = cell % (2 * count);
            within_round.min(2 * count - 1 - within_round)
        }
    }
}

/// The cell that a flipbook shows at `at`. Both ends of a segment show, whichever way it runs.
#[inline]
pub fn flipbook_cell(segments: &[FlipbookSegment], at: f32) -> u32 {
    let mut start = 0.0;
    for segment in segments {
        if at < segment.until {
            let repeat = if segment.repeat == 0.0 { 1.0 } else { segment.repeat };
            let t = ((at - start) / (segment.until - start) * repeat).fract();
            let (first, last) = (segment.first as f32, segment.last as f32);
            let cell =
                if last < first { first + 1.0 + (last - first - 1.0) * t } else { first + (last - first + 1.0) * t };
            // A backward segment starts on the very edge of the cell after its first.
            return (cell as u32).min(segment.first.max(segment.last));
        }
        start = segment.until;
    }
    segments.last().map_or(0, |segment| segment.last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(at: f32, value: f32, ease: Ease) -> Key {
        Key { at, value, ease: ease.into() }
    }

    #[test]
    fn a_curve_is_linear_between_keys_and_holds_outside_them() {
        let keys = [(0.25, 2.0), (0.5, 4.0), (0.5, 8.0), (0.75, 0.0)].map(|(at, y)| key(at, y, Ease::Unspecified));
        assert_eq!([0.0, 0.375, 0.5, 0.625, 0.9].map(|at| curve_value(&keys, at)), [2.0, 3.0, 8.0, 4.0, 0.0]);
        assert_eq!(curve_value(&[], 0.5), 1.0);
    }

    #[test]
    fn a_key_eases_the_way_to_the_next() {
        for (ease, expected) in [(Ease::In, 1.0), (Ease::Out, 7.0), (Ease::InOut, 2.5)] {
            assert_eq!(curve_value(&[key(0.0, 0.0, ease), key(1.0, 16.0, Ease::Unspecified)], 0.25), expected);
        }
    }

    #[test]
    fn past_its_keys_a_curve_holds_repeats_or_plays_backwards() {
        for (after, expected) in [(Beyond::Unspecified, 8.0), (Beyond::Repeat, 2.0), (Beyond::Reverse, 6.0)] {
            let curve = v1::Curve { values: vec![0.0, 8.0], after: after.into(), ..v1::Curve::default() };
            assert_eq!(Curve::new(&curve).unwrap().at(1.25), expected);
        }
    }

    #[test]
    fn a_curves_range_holds_what_its_slopes_overshoot() {
        for slopes in [[9.0, 0.0], [-4.0, 7.0], [5.0, -3.0], [1.0, 1.0]] {
            let curve = v1::Curve { values: vec![1.0, 3.0], slopes: slopes.into(), ..v1::Curve::default() };
            let curve = Curve::new(&curve).unwrap();
            let seen = Interval::spanning((0..=1000).map(|step| curve.at(step as f32 / 1000.0)));
            let range = curve.range(1.0);
            assert!((seen.low - range.low).abs() < 1e-3 && (seen.high - range.high).abs() < 1e-3, "{slopes:?}");
        }
    }

    #[test]
    fn a_run_of_cells_holds_repeats_or_goes_back_and_forth() {
        let cells = |after: Beyond| {
            let run = CellRun { seconds: 0.5, after: after.into() };
            [0.0, 0.5, 1.0, 1.5, 2.0, 2.5].map(|age| run_cell(&run, 1, age, 3))
        };
        assert_eq!(cells(Beyond::Unspecified), [1, 2, 2, 2, 2, 2]);
        assert_eq!(cells(Beyond::Repeat), [1, 2, 0, 1, 2, 0]);
        assert_eq!(cells(Beyond::Reverse), [1, 2, 2, 1, 0, 0]);
    }

    #[test]
    fn a_flipbook_shows_both_ends_in_either_direction_and_repeats() {
        let cells = |segments: &[(f32, u32, u32, f32)]| {
            let segments: Vec<_> = segments
                .iter()
                .map(|&(until, first, last, repeat)| FlipbookSegment { until, first, last, repeat })
                .collect();
            [0.0, 0.13, 0.26, 0.38, 0.51, 0.63, 0.76, 0.99].map(|at| flipbook_cell(&segments, at))
        };
        assert_eq!(cells(&[(1.0, 2, 5, 0.0)]), [2, 2, 3, 3, 4, 4, 5, 5]);
        assert_eq!(cells(&[(1.0, 5, 2, 0.0)]), [5, 5, 4, 4, 3, 3, 2, 2]);
        assert_eq!(cells(&[(1.0, 0, 3, 2.0)]), [0, 1, 2, 3, 0, 1, 2, 3]);
        assert_eq!(cells(&[(0.5, 0, 1, 1.0), (1.0, 9, 6, 1.0)]), [0, 0, 1, 1, 9, 8, 7, 6]);
    }
}

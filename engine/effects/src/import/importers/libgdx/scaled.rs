//! libGDX's one kind of number: a low range, a high one, and the share of the way between them over time.

use super::super::channels::{channel, curve, steady};
use super::super::element::Element;
use super::super::unit::{PLAIN, Unit, rounded};
use crate::format::{Channel, Curve, Scalar, Terms, Value};

const POINTS_MAX: f64 = 256.0;
const VALUE_MAX: f64 = 1e6;

pub(super) struct Scaled {
    pub(super) low: [f64; 2],
    pub(super) high: [f64; 2],
    /// The high range counts from the low.
    pub(super) relative: bool,
    /// Points of `[time from 0 to 1, share]`; at least one.
    pub(super) shares: Vec<[f64; 2]>,
}

/// The points of a section's timeline, with every `stride`th number of a list from its `first`.
pub(super) fn timeline(section: &Element, list: &str, stride: usize, first: usize) -> Vec<[f64; 2]> {
    let count = section.number("timelineCount", 1.0).clamp(1.0, POINTS_MAX) as usize;
    let mut points = Vec::new();
    let mut time = 0.0;
    for index in 0..count {
        time = section.number(&format!("timeline{index}"), 0.0).clamp(time, 1.0);
        let value = section.number(&format!("{list}{}", index * stride + first), 1.0);
        points.push([time, value.clamp(-1000.0, 1000.0)]);
    }
    points
}

pub(super) fn middle([low, high]: [f64; 2]) -> f64 {
    (low + high) / 2.0
}

fn is_straight(ease: &Curve) -> bool {
    ease.0.iter().map(|key| [key.at, key.value]).eq([[0.0; 2], [1.0; 2]])
}

impl Scaled {
    /// `None` if the emitter lacks the section, or turns it off.
    pub(super) fn of(emitter: &Element, title: &str) -> Option<Self> {
        let section = emitter.at(title);
        if !section.exists() || !section.flag("active", true) {
            return None;
        }
        let range = |end: &str| ["Min", "Max"].map(|bound| section.number(&format!("{end}{bound}"), 0.0));
        Some(Self {
            low: range("low"),
            high: range("high"),
            relative: section.flag("relative", false),
            shares: timeline(section, "scaling", 1, 0),
        })
    }

    /// Its least and most at a share.
    pub(super) fn at(&self, share: f64) -> [f64; 2] {
        [0, 1].map(|end| {
            let gain = if self.relative { self.high[end] } else { self.high[end] - self.low[end] };
            self.low[end] + share * gain
        })
    }

    pub(super) fn is_steady(&self) -> bool {
        self.shares.iter().all(|&[_, share]| share == self.shares[0][1])
    }

    /// Its least and most at the mean of its shares.
    pub(super) fn mean(&self) -> [f64; 2] {
        self.at(self.shares.iter().map(|&[_, share]| share).sum::<f64>() / self.shares.len() as f64)
    }

    /// Over a particle's life.
    pub(super) fn channel<T: Scalar>(&self, unit: Unit<T>, neutral: T) -> Channel<T> {
        if self.is_steady() {
            return steady(unit.range(self.mean()), neutral);
        }
        let high = unit.range(self.high);
        let terms = Terms {
            start: Some(unit.range(self.low)),
            change: self.relative.then_some(high),
            end: (!self.relative).then_some(high),
            ease: Some(curve(&self.shares, PLAIN)).filter(|ease| !is_straight(ease)),
            ..Terms::default()
        };
        channel(terms, neutral)
    }

    /// Over the `seconds` of the emitter's run, and again after each `period`. Its spread is that of its greatest
    /// point.
    /// If it `pauses`, it is 0 from the end of each run to the start of the next.
    pub(super) fn value(&self, unit: Unit, seconds: f64, period: Option<f64>, pauses: bool) -> Value {
        let level = |share: f64| middle(self.at(share)).max(0.0);
        let shares = self.shares.iter().map(|&[_, share]| share);
        let peak = shares.max_by(|&a, &b| level(a).total_cmp(&level(b))).unwrap_or(1.0);
        let range = unit.range(self.at(peak).map(|end| end.clamp(0.0, VALUE_MAX)));
        if self.is_steady() && !pauses {
            return range.into();
        }
        let point = |&[time, share]: &[f64; 2]| [time * seconds, level(share) / level(peak).max(1e-9)];
        let mut points: Vec<_> = self.shares.iter().map(point).collect();
        if pauses {
            let [_, last] = points[points.len() - 1];
            points.extend([[seconds, last], [seconds, 0.0]]);
        }
        Value { range, parameter: None, over_time: Some(curve(&points, PLAIN)), period: period.map(rounded) }
    }
}

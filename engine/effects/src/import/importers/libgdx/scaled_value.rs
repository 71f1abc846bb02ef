//! libGDX's one kind of number: a low range, a high one, and the share of the way between them over time.

use crate::format::{Channel, Curve, Scalar, Terms};
use crate::import::builders::channels::{Point, curve, simplified, steady};
use crate::import::builders::{PLAIN, Unit};
use crate::import::syntax::Element;

/// The most points of a timeline, which is the format's limit for a curve.
const POINTS_MAX: f64 = 256.0;
/// The largest share either way, which is the format's limit for an ease.
const SHARE_MAX: f64 = 1000.0;

/// One section of an emitter.
pub(super) struct ScaledValue {
    /// The least and the most that the value is at a share of 0.
    pub(super) low: [f64; 2],
    /// The least and the most that the value is at a share of 1.
    high: [f64; 2],
    /// Whether the high range counts from the low, and not from zero.
    pub(super) is_relative: bool,
    /// The share at each time from 0 to 1. There is at least one point.
    pub(super) timeline: Vec<Point>,
}

/// Reads the points of a section's timeline. `value_key` gives the key that holds each point's value.
pub(super) fn read_timeline(section: &Element, value_key: impl Fn(usize) -> String) -> Vec<Point> {
    let count = section.number("timelineCount", 1.0).clamp(1.0, POINTS_MAX) as usize;
    let mut points = Vec::new();
    let mut time = 0.0;
    for index in 0..count {
        // No point may come before the one before it.
        time = section.number(&format!("timeline{index}"), 0.0).clamp(time, 1.0);
        let value = section.number(&value_key(index), 1.0).clamp(-SHARE_MAX, SHARE_MAX);
        points.push(Point { time, value });
    }
    points
}

impl ScaledValue {
    /// Reads a section. Returns `None` if the emitter lacks it, or switches it off.
    pub(super) fn read(emitter: &Element, title: &str) -> Option<Self> {
        let section = emitter.get(title);
        if !section.exists() || !section.flag("active", true) {
            return None;
        }
        Some(Self {
            low: [section.number("lowMin", 0.0), section.number("lowMax", 0.0)],
            high: [section.number("highMin", 0.0), section.number("highMax", 0.0)],
            is_relative: section.flag("relative", false),
            timeline: read_timeline(section, |index| format!("scaling{index}")),
        })
    }

    /// Returns the share at each point of the timeline.
    pub(super) fn shares(&self) -> impl Iterator<Item = f64> {
        self.timeline.iter().map(|point| point.value)
    }

    /// Returns the least and the most that the value is at a share.
    pub(super) fn range_at(&self, share: f64) -> [f64; 2] {
        [0, 1].map(|end| {
            let gain = if self.is_relative { self.high[end] } else { self.high[end] - self.low[end] };
            self.low[end] + share * gain
        })
    }

    /// Returns whether the share is the same at all times.
    pub(super) fn is_steady(&self) -> bool {
        self.shares().all(|share| share == self.timeline[0].value)
    }

    /// Returns the least and the most that the value is at the mean of its shares.
    pub(super) fn mean_range(&self) -> [f64; 2] {
        self.range_at(self.shares().sum::<f64>() / self.timeline.len() as f64)
    }

    /// Converts a section that changes over a particle's life.
    pub(super) fn to_channel<T: Scalar>(&self, unit: Unit<T>, neutral: T) -> Channel<T> {
        if self.is_steady() {
            return steady(unit.range(self.mean_range()), neutral);
        }
        let mut terms = Terms { start: Some(unit.range(self.low)), ..Terms::default() };
        if self.is_relative {
            terms.change = Some(unit.range(self.high));
        } else {
            terms.end = Some(unit.range(self.high));
        }
        let ease = curve(&self.timeline, PLAIN);
        if !is_diagonal(&ease) {
            terms.ease = Some(ease);
        }
        simplified(terms, neutral)
    }
}

/// Returns whether an ease goes straight from 0 to 1, as a channel does without one.
fn is_diagonal(Curve(keys): &Curve) -> bool {
    keys.iter().map(|key| [key.at, key.value]).eq([[0.0, 0.0], [1.0, 1.0]])
}

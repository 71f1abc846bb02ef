//! F-curves, which the runtime plays as straight lines between samples of the curve that the editor shows.
//!
//! # How it works
//! With keys at frames 0 and 25 and a step of 10, the runtime holds samples for frames 0, 10 and 20, and then the last
//! key as if it were at 30. By frame 25 it has therefore come only half of the way from its last sample, and it then
//! jumps.

use super::values::MAGNITUDE_MAX;
use crate::import::builders::channels::Point;
use crate::import::syntax::Element;

/// The most keys that are read of one curve or gradient.
pub(super) const KEYS_MAX: usize = 1024;
/// The most samples of one curve. A longer one is sampled more coarsely.
const SAMPLES_MAX: f64 = 4096.0;
/// The halvings that find a Bézier curve's parameter, which leave it finer than an `f32` can hold.
const BISECTIONS: i32 = 31;

// How a key's value goes to the next key's.
const BEZIER: i32 = 0;
const LINEAR: i32 = 1;

/// A key of the editor's curve. Its times are in frames.
struct Key {
    point: Point,
    left_handle: Point,
    right_handle: Point,
    /// Whether the way to the next key is straight, and not a Bézier curve.
    is_linear: bool,
}

impl Key {
    fn read(key: &Element) -> Self {
        let time = key.number("Frame", 0.0).clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX);
        let value = key.number("Value", 0.0);
        Self {
            point: Point { time, value },
            left_handle: Point { time: key.number("LeftX", time), value: key.number("LeftY", value) },
            right_handle: Point { time: key.number("RightX", time), value: key.number("RightY", value) },
            is_linear: key.choice("InterpolationType", BEZIER) == LINEAR,
        }
    }

    /// Returns the value at a time between this key and the next.
    fn value_towards(&self, next: &Self, time: f64) -> f64 {
        let from = self.point;
        let to = next.point;
        if self.is_linear {
            return from.value + (to.value - from.value) * (time - from.time) / (to.time - from.time);
        }
        // Handles that overlap in time are shortened to fit.
        let handles_span = (self.right_handle.time - from.time).abs() + (to.time - next.left_handle.time).abs();
        let shrink = ((to.time - from.time) / handles_span).min(1.0);
        let leaving = shortened(self.right_handle, from, shrink);
        let arriving = shortened(next.left_handle, to, shrink);

        let times = [from.time, leaving.time, arriving.time, to.time];
        let values = [from.value, leaving.value, arriving.value, to.value];
        bezier(values, parameter_at(times, time))
    }
}

/// Returns a handle that is moved towards its key, to `share` of its length.
fn shortened(handle: Point, key: Point, share: f64) -> Point {
    Point { time: key.time + (handle.time - key.time) * share, value: key.value + (handle.value - key.value) * share }
}

/// Evaluates one coordinate of a cubic Bézier curve.
fn bezier([start, leaving, arriving, end]: [f64; 4], parameter: f64) -> f64 {
    let rest = 1.0 - parameter;
    rest * rest * (rest * start + 3.0 * parameter * leaving)
        + parameter * parameter * (3.0 * rest * arriving + parameter * end)
}

/// Bisects for the parameter at which a Bézier curve of times reaches `time`.
fn parameter_at(times: [f64; 4], time: f64) -> f64 {
    let mut parameter = 0.0;
    for halving in 1..=BISECTIONS {
        let further = parameter + 0.5_f64.powi(halving);
        if bezier(times, further) <= time {
            parameter = further;
        }
    }
    parameter
}

/// Returns the points that the runtime plays for one component's keys, which it samples every `step` frames.
pub(super) fn sample(component: &Element, step: f64) -> Vec<Point> {
    let key_elements = component.children.iter().filter(|child| child.name.starts_with("Key"));
    let mut keys: Vec<_> = key_elements.take(KEYS_MAX).map(Key::read).collect();
    keys.sort_by(|left, right| left.point.time.total_cmp(&right.point.time));
    if keys.is_empty() {
        return Vec::new();
    }
    let first = keys[0].point;
    let last = keys[keys.len() - 1].point;
    let step = step.max((last.time - first.time) / SAMPLES_MAX);

    let mut points = Vec::new();
    let times = (0..).map(|index| first.time + f64::from(index) * step);
    for time in times.take_while(|&time| time < last.time) {
        let next = keys.partition_point(|key| key.point.time <= time);
        points.push(Point { time, value: keys[next - 1].value_towards(&keys[next], time) });
    }
    // A short final span gets only part of the way, and then jumps.
    if let Some(&Point { time, value }) = points.last()
        && last.time - time < step
    {
        points.push(Point { time: last.time, value: value + (last.value - value) * (last.time - time) / step });
    }
    points.push(last);

    for Point { value, .. } in &mut points {
        *value = if value.is_finite() { value.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX) } else { 0.0 };
    }
    points
}

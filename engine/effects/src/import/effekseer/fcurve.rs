//! F-curves, which the runtime plays as straight lines between samples of the curve that the editor shows.

use super::super::element::Element;

pub(super) const KEYS_MAX: usize = 1024;
const SAMPLES_MAX: f64 = 4096.0;
const MAGNITUDE_MAX: f64 = 1e6;

/// Each point is `[frame, value]`.
struct Key {
    point: [f64; 2],
    left_handle: [f64; 2],
    right_handle: [f64; 2],
    /// The way to the next key is straight, and not a Bézier curve.
    is_linear: bool,
}

impl Key {
    fn of(key: &Element) -> Self {
        let frame = key.number("Frame", 0.0).clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX);
        let value = key.number("Value", 0.0);
        Self {
            point: [frame, value],
            left_handle: [key.number("LeftX", frame), key.number("LeftY", value)],
            right_handle: [key.number("RightX", frame), key.number("RightY", value)],
            is_linear: key.choice("InterpolationType", 0) == 1,
        }
    }

    /// The value at a frame between this key and the next.
    fn towards(&self, next: &Self, frame: f64) -> f64 {
        let [a, b, c, d] = [self.point, self.right_handle, next.left_handle, next.point];
        if self.is_linear {
            return a[1] + (d[1] - a[1]) * (frame - a[0]) / (d[0] - a[0]);
        }
        // Handles that overlap in time are shortened to fit.
        let shrink = ((d[0] - a[0]) / ((b[0] - a[0]).abs() + (d[0] - c[0]).abs())).min(1.0);
        let bezier = |axis: usize, t: f64| {
            let b = a[axis] + (b[axis] - a[axis]) * shrink;
            let c = d[axis] + (c[axis] - d[axis]) * shrink;
            let s = 1.0 - t;
            s * s * (s * a[axis] + 3.0 * t * b) + t * t * (3.0 * s * c + t * d[axis])
        };
        // Bisects for the parameter that gives this frame.
        let mut t = 0.0;
        for halving in 1..32 {
            let further = t + 0.5_f64.powi(halving);
            if bezier(0, further) <= frame {
                t = further;
            }
        }
        bezier(1, t)
    }
}

/// The points that the runtime plays: one at each step from the first key, and then the last key as if a whole step on.
pub(super) fn sampled(channel: &Element, step: f64) -> Vec<[f64; 2]> {
    let elements = channel.children.iter().filter(|key| key.name.starts_with("Key"));
    let mut keys: Vec<_> = elements.take(KEYS_MAX).map(Key::of).collect();
    keys.sort_by(|a, b| a.point[0].total_cmp(&b.point[0]));
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return Vec::new() };
    let [first_frame, _] = first.point;
    let [last_frame, last_value] = last.point;
    let step = step.max((last_frame - first_frame) / SAMPLES_MAX);

    let sample = |frame: f64| {
        let next = keys.partition_point(|key| key.point[0] <= frame);
        [frame, keys[next - 1].towards(&keys[next], frame)]
    };
    let frames = (0..).map(|nth| first_frame + f64::from(nth) * step).take_while(|&frame| frame < last_frame);
    let mut points: Vec<_> = frames.map(sample).collect();
    // A short final span gets only part of the way, and then jumps.
    if let Some(&[frame, value]) = points.last()
        && last_frame - frame < step
    {
        points.push([last_frame, value + (last_value - value) * (last_frame - frame) / step]);
    }
    points.push(last.point);
    for [_, value] in &mut points {
        *value = if value.is_finite() { value.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX) } else { 0.0 };
    }
    points
}

//! Reads plain numbers, tick boxes and vectors.

use glam::DVec3;

use crate::import::syntax::Element;

/// A number is cut to this size as it is read, so that no product of a few overflows.
const MAGNITUDE_MAX: f64 = 1e7;
/// Two times that are closer than this count as one.
const TIME_GAP_MIN: f64 = 1e-6;
/// A curve is sampled about this many times at most, which bounds the work on it. The format keeps 256 keys.
const TIMES_MAX: usize = 2048;

/// Reads a number, which Unity may write as `Infinity`.
pub(crate) fn number(element: &Element, key: &str, default: f64) -> f64 {
    match element.get(key).text.as_str() {
        "Infinity" => MAGNITUDE_MAX,
        "-Infinity" => -MAGNITUDE_MAX,
        _ => element.number(key, default).clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX),
    }
}

/// Reads a number from 0 to 1.
pub(crate) fn share(element: &Element, key: &str, default: f64) -> f64 {
    number(element, key, default).clamp(0.0, 1.0)
}

/// Reads a tick box, which Unity writes as 0 or 1.
pub(crate) fn is_ticked(element: &Element, key: &str, default: bool) -> bool {
    element.choice(key, default.into()) != 0
}

/// Reads an `x`, a `y` and a `z`, in Unity's own axes.
pub(crate) fn vector(element: &Element, key: &str, default: f64) -> DVec3 {
    ["x", "y", "z"].map(|axis| number(element.get(key), axis, default)).into()
}

/// Returns 0, those of the times that lie between 0 and 1, and 1, in rising order.
pub(super) fn unit_times(times: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let inner = TIME_GAP_MIN..1.0 - TIME_GAP_MIN;
    let mut times: Vec<_> = times.into_iter().filter(|time| inner.contains(time)).chain([0.0, 1.0]).collect();
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < TIME_GAP_MIN / 2.0);
    // Counted from the end, the stride keeps the time 1.
    let stride = times.len().div_ceil(TIMES_MAX);
    let mut kept: Vec<_> = times[1..].iter().rev().step_by(stride).copied().chain([0.0]).collect();
    kept.reverse();
    kept
}

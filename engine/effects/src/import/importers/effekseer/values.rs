//! Effekseer's simple kinds of value: ranges, vectors and counts.

use crate::format::{Beyond, Range};
use crate::import::builders::{SECONDS_MAX, Unit};
use crate::import::syntax::Element;

/// Effekseer counts time in frames, at this rate.
pub(super) const FRAMES_A_SECOND: f64 = 60.0;
/// The unit that converts frames to seconds.
pub(super) const FRAMES: Unit = Unit::scaled(1.0 / FRAMES_A_SECOND);
/// The format's longest time, in frames.
pub(super) const FRAMES_MAX: f64 = SECONDS_MAX * FRAMES_A_SECOND;
/// The largest number either way that is taken from a file.
pub(super) const MAGNITUDE_MAX: f64 = 1e6;
/// The names of a vector's components.
pub(super) const AXES: [&str; 3] = ["X", "Y", "Z"];

// What a curve, or a run of cells, does past an end.
const HOLD: i32 = 0;
const LOOP: i32 = 1;
const LOOP_IN_REVERSE: i32 = 2;

/// Returns the least and the most of a random value, or of a bare number.
pub(super) fn range(value: &Element, default: f64) -> [f64; 2] {
    let [first, second] = match value.own_number() {
        Some(bare) => [bare; 2],
        None => [value.number("Min", default), value.number("Max", default)],
    };
    [first.min(second), first.max(second)].map(|end| end.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX))
}

/// Converts a random vector.
pub(super) fn vector_ranges(vector: &Element, unit: Unit, defaults: [f64; 3]) -> [Range; 3] {
    [0, 1, 2].map(|axis| unit.range(range(vector.get(AXES[axis]), defaults[axis])))
}

/// Returns a count that may be infinite.
pub(super) fn count_or_infinity(value: &Element, default: f64) -> f64 {
    let count = value.own_number().unwrap_or(value.number("Value", default));
    if value.flag("Infinite", false) { f64::INFINITY } else { count }
}

/// Converts the selector under `key` that says what a curve, or a run of cells, does past an end.
pub(super) fn beyond(group: &Element, key: &str) -> Beyond {
    match group.choice(key, HOLD) {
        LOOP => Beyond::Repeat,
        LOOP_IN_REVERSE => Beyond::Reverse,
        _ => Beyond::Hold,
    }
}

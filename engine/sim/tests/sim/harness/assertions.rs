//! Assertions on numbers that are not exact, and on refusals.

use emberline_proto::v1::refusal::Reason;
use emberline_sim::Refused;
use glam::DVec3;

/// Asserts that a vector is within `slack` of another on each axis.
#[track_caller]
pub fn assert_close(actual: impl Into<DVec3>, expected: impl Into<DVec3>, slack: f64) {
    let actual = actual.into();
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, slack), "{actual} is not within {slack} of {expected}");
}

/// Asserts that a number is within `slack` of another.
#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, slack: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= slack, "{actual} is not within {slack} of {expected}");
}

/// Asserts that values fill `low..high`: none is outside, and some are within a twentieth of each end.
#[track_caller]
pub fn assert_fills<T: Into<f64>>(values: impl IntoIterator<Item = T>, low: f64, high: f64) {
    const ROUNDING: f64 = 1e-4;
    let mut least = f64::MAX;
    let mut most = f64::MIN;
    for value in values {
        let value = value.into();
        least = least.min(value);
        most = most.max(value);
    }
    let near = (high - low) * 0.05 + ROUNDING;
    let is_inside = least >= low - ROUNDING && most <= high + ROUNDING;
    let reaches_ends = least <= low + near && most >= high - near;
    assert!(is_inside && reaches_ends, "{least}..{most} does not fill {low}..{high}");
}

/// Asserts that a refusal has a reason, and that its message holds some text.
#[track_caller]
pub fn assert_refusal(refused: &Refused, reason: Reason, text: &str) {
    assert_eq!(refused.reason, reason, "{refused}");
    assert!(refused.message.contains(text), "{refused} lacks {text:?}");
}

//! Reads the numbers and times that flags are given.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// A time has at most hours, minutes and seconds.
const TIME_PARTS_MAX: usize = 3;

/// The number that `text` spells, if that is within `range`. NaN is within no range.
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the commands that draw have such flags"))]
pub fn number_within<T: FromStr + PartialOrd>(text: &str, range: RangeInclusive<T>) -> Option<T> {
    text.parse().ok().filter(|number| range.contains(number))
}

/// The seconds of a time that is written as `90`, `90s`, `1:30` or `1:02:03.5`.
pub fn seconds(text: &str) -> Option<f64> {
    let parts: Vec<_> = text.trim().trim_end_matches('s').split(':').collect();
    if parts.len() > TIME_PARTS_MAX {
        return None;
    }
    let mut total = 0.0;
    for part in parts {
        let number: f64 = part.parse().ok()?;
        if !number.is_finite() || number.is_sign_negative() {
            return None;
        }
        total = total * 60.0 + number;
    }
    Some(total)
}

/// Reads three numbers with commas between them, none of which is further from 0 than `largest`.
#[cfg(feature = "viewer")]
pub fn three_numbers_within(text: &str, largest: f64) -> Option<[f64; 3]> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| number_within(part.trim(), -largest..=largest)).collect();
    numbers?.try_into().ok()
}

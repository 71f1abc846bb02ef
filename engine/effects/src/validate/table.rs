//! A table of the file, with the checks that can be made of one of its keys.

use std::fmt::Display;

use emberline_proto::limits;

use super::ranges::{ANGLE, Allowed, HALF_ANGLE, LARGE, POSITIVE_SECONDS, RATE, SECONDS, SPIN};
use crate::error::Fault;
use crate::format::{Curve, EffectFile, Range, Scalar, Value};
use crate::text::suggestion;

/// The result of a check.
pub(super) type Checked = Result<(), Fault>;

/// A table, or a list, somewhere in a file.
pub(super) struct Table<'a> {
    /// The whole file, whose parameters bound the values in the table.
    pub(super) file: &'a EffectFile,
    /// The keys that lead to the table, each followed by a dot.
    path_prefix: String,
}

impl<'a> Table<'a> {
    pub(super) fn root_of(file: &'a EffectFile) -> Self {
        Self { file, path_prefix: String::new() }
    }

    /// Returns the table under a key, or under an index of a list.
    pub(super) fn enter(&self, key: impl Display) -> Self {
        Self { file: self.file, path_prefix: format!("{}{key}.", self.path_prefix) }
    }

    /// Fails unless a rule holds. The message is the key followed by `cause`.
    pub(super) fn require(&self, key: &str, holds: bool, cause: impl Display) -> Checked {
        if holds {
            return Ok(());
        }
        Err(Fault { path: format!("{}{key}", self.path_prefix), cause: format!("{key} {cause}") })
    }

    /// Checks that a key's number is allowed.
    pub(super) fn number(&self, key: &str, number: f32, allowed: Allowed) -> Checked {
        let is_in_radians = [ANGLE, SPIN, HALF_ANGLE].contains(&allowed);
        let advice = if is_in_radians { " radians; for degrees, write \"25deg\"" } else { "" };
        let low = allowed.start();
        let high = allowed.end();
        let cause = format_args!("reaches {number}; it must be from {low} to {high}{advice}");
        self.require(key, allowed.contains(&number), cause)
    }

    /// Checks that each of a key's numbers is allowed. An `Option` gives one number or none.
    pub(super) fn numbers(&self, key: &str, numbers: impl IntoIterator<Item = f32>, allowed: Allowed) -> Checked {
        for number in numbers {
            self.number(key, number, allowed.clone())?;
        }
        Ok(())
    }

    /// Checks that both ends of each of a key's ranges are allowed.
    pub(super) fn ranges<T: Scalar>(
        &self,
        key: &str,
        ranges: impl IntoIterator<Item = Range<T>>,
        allowed: Allowed,
    ) -> Checked {
        self.numbers(key, ranges.into_iter().flat_map(Range::ends), allowed)
    }

    /// Checks the length of a key's list.
    pub(super) fn count(&self, key: &str, count: usize, max: usize) -> Checked {
        self.require(key, count <= max, format_args!("has {count} entries; the limit is {max}"))
    }

    /// Checks the length of the name that a key gives.
    pub(super) fn name(&self, key: &str, name: &str) -> Checked {
        let limit = limits::NAME_BYTES_MAX;
        self.require(key, name.len() <= limit, format_args!("is over {limit} bytes"))
    }

    /// Checks the number of a curve's keys, and that they are placed in order within `domain`.
    pub(super) fn curve_keys<T>(&self, key: &str, Curve(points): &Curve<T>, domain: Allowed) -> Checked {
        self.require(key, !points.is_empty(), "has no keys")?;
        self.count(key, points.len(), limits::CURVE_KEYS_MAX)?;
        let is_in_domain = points.iter().all(|point| domain.contains(&point.at));
        let is_in_order = points.is_sorted_by_key(|point| point.at);
        let cause = format_args!("needs its keys in order, from {} to {}", domain.start(), domain.end());
        self.require(key, is_in_domain && is_in_order, cause)
    }

    /// Checks a curve's keys, and that each of its values is allowed.
    pub(super) fn curve<T: Scalar>(&self, key: &str, curve: &Curve<T>, domain: Allowed, allowed: Allowed) -> Checked {
        self.curve_keys(key, curve, domain)?;
        self.numbers(key, curve.0.iter().map(|point| point.value.into()), allowed)
    }

    /// Checks a value's parts, and that it is allowed at all times and with any setting of its parameter.
    pub(super) fn value<T: Scalar>(&self, key: &str, value: &Value<T>, allowed: Allowed) -> Checked {
        let parts = self.enter(key);
        if let Some(name) = &value.parameter {
            let declared: Vec<_> = self.file.all_parameters().map(|(declared, _)| declared).collect();
            let is_declared = declared.contains(&name.as_str());
            let hint = suggestion(name, declared);
            parts.require("parameter", is_declared, format_args!("{name:?} is not declared; {hint}"))?;
        }
        if let Some(curve) = &value.over_time {
            parts.curve("over_time", curve, SECONDS, LARGE)?;
        }
        if let Some(curve) = &value.other_over_time {
            parts.curve("other_over_time", curve, SECONDS, LARGE)?;
            parts.require("other_over_time", value.over_time.is_some(), "needs over_time")?;
        }
        parts.numbers("period", value.period, POSITIVE_SECONDS)?;
        parts.require("period", value.period.is_none() || value.over_time.is_some(), "needs over_time")?;
        parts.number("plus", value.plus, LARGE)?;
        // The bounds would hide a NaN.
        let not_finite = value.range.ends().into_iter().filter(|end| !end.is_finite());
        self.numbers(key, not_finite, allowed.clone())?;
        self.numbers(key, value.bounds(self.file), allowed)
    }

    /// Checks that a table's `color_parameter`, if it has one, is declared as a colour.
    pub(super) fn color_parameter(&self, name: Option<&str>) -> Checked {
        let Some(name) = name else { return Ok(()) };
        let hint = suggestion(name, self.file.color_parameters().map(|(declared, _)| declared));
        let is_declared = self.file.color_parameter(name).is_some();
        self.require("color_parameter", is_declared, format_args!("{name:?} is not declared as a colour; {hint}"))
    }

    /// Checks the two `speeds` that something is interpolated between.
    pub(super) fn speeds(&self, [first, second]: [f32; 2]) -> Checked {
        /// The least difference of the two speeds, in m/s. Interpolation divides by it.
        const DIFFERENCE_MIN: f32 = 0.001;
        self.numbers("speeds", [first, second], RATE)?;
        self.require("speeds", (second - first).abs() >= DIFFERENCE_MIN, "needs two different speeds")
    }
}

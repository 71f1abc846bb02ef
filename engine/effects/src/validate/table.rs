//! A table of the file, the checks that apply to its keys, and the usual ranges.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use emberline_proto::limits;

use crate::error::Fault;
use crate::format::{Curve, EffectFile, Scalar, Value};
use crate::suggestion;

/// Entries in most lists.
pub(super) const LIST_MAX: usize = 256;

pub(super) type Limit = RangeInclusive<f32>;
pub(super) const UNIT: Limit = 0.0..=1.0;
pub(super) const SECONDS: Limit = 0.0..=3600.0;
pub(super) const LENGTH: Limit = 0.0..=1000.0;
/// Offsets, velocities and accelerations.
pub(super) const SIGNED: Limit = -1000.0..=1000.0;
pub(super) const ANGLE: Limit = -2.0 * TAU..=2.0 * TAU;
pub(super) const HALF_ANGLE: Limit = 0.0..=TAU / 2.0;
pub(super) const SPIN: Limit = -100.0..=100.0;
pub(super) const FACTOR: Limit = 0.0..=100.0;
pub(super) const COUNT: Limit = -1e6..=1e6;
pub(super) const CELL: Limit = 0.0..=65_535.0;

pub(super) type Checked = Result<(), Fault>;

/// A table of the file, and its path.
#[derive(Clone)]
pub(super) struct Table<'a> {
    pub(super) file: &'a EffectFile,
    pub(super) path: String,
}

impl Table<'_> {
    pub(super) fn enter(&self, key: impl std::fmt::Display) -> Self {
        Self { file: self.file, path: format!("{}{key}.", self.path) }
    }

    pub(super) fn require(&self, key: &str, holds: bool, cause: impl std::fmt::Display) -> Checked {
        if holds { Ok(()) } else { Err(Fault { path: format!("{}{key}", self.path), cause: format!("{key} {cause}") }) }
    }

    pub(super) fn numbers(&self, key: &str, numbers: impl IntoIterator<Item = f32>, limit: Limit) -> Checked {
        numbers.into_iter().try_for_each(|number| {
            let (low, high) = (limit.start(), limit.end());
            let unit =
                if [ANGLE, SPIN, HALF_ANGLE].contains(&limit) { " radians; for degrees, write \"25deg\"" } else { "" };
            self.require(
                key,
                limit.contains(&number),
                format_args!("reaches {number}; it must be from {low} to {high}{unit}"),
            )
        })
    }

    pub(super) fn count(&self, key: &str, count: usize, max: usize) -> Checked {
        self.require(key, count <= max, format_args!("has {count} entries; the limit is {max}"))
    }

    pub(super) fn keys<T>(&self, key: &str, curve: &Curve<T>, domain: Limit) -> Checked {
        self.require(key, !curve.0.is_empty(), "has no keys")?;
        self.count(key, curve.0.len(), limits::CURVE_KEYS_MAX)?;
        let ordered = curve.0.iter().all(|key| domain.contains(&key.at)) && curve.0.is_sorted_by_key(|key| key.at);
        self.require(key, ordered, format_args!("needs its keys in order, from {} to {}", domain.start(), domain.end()))
    }

    pub(super) fn curve(&self, key: &str, curve: &Curve, domain: Limit, limit: Limit) -> Checked {
        self.keys(key, curve, domain)?;
        self.numbers(key, curve.0.iter().map(|key| key.value), limit)
    }

    pub(super) fn value<T: Scalar>(&self, key: &str, value: &Value<T>, limit: Limit) -> Checked {
        let inner = self.enter(key);
        if let Some(name) = &value.parameter {
            let known = || self.file.all_parameters().map(|(known, _)| known);
            let cause = format_args!("{name:?} is not declared; {}", suggestion(name, known()));
            inner.require("parameter", known().any(|known| known == name), cause)?;
        }
        value.over_time.iter().try_for_each(|curve| inner.curve("over_time", curve, SECONDS, COUNT))?;
        inner.numbers("period", value.period, 0.01..=3600.0)?;
        inner.require("period", value.period.is_none() || value.over_time.is_some(), "needs over_time")?;
        // The bounds would hide a NaN.
        self.numbers(key, value.range.ends().into_iter().filter(|end| !end.is_finite()), limit.clone())?;
        self.numbers(key, value.bounds(self.file), limit)
    }
}

//! Every counter of the daemon, gathered from the structs that declare them.
//!
//! # How it works
//! ```text
//!                                   ┌─▶ serde ─────────────▶ the JSON API
//! a field with #[counter] ──────────┤
//! or #[gauge], in the daemon        └─▶ groups() ─┬────────▶ /metrics
//! or the simulation                               └─ test ─▶ page/counters.d.ts, docs/counters.md
//! ```
//!
//! A new counter in one of those structs needs no change here. Only a new struct of counters does, or a metric that is
//! worked out from other values.

mod catalogue;
#[cfg(test)]
mod generated;
mod group;

pub(crate) use self::catalogue::groups;
pub(crate) use self::group::{METRIC_PREFIX, Metric, Value};

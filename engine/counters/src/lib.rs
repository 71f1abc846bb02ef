//! Declares a counter once, so that everything that shows it follows from that one place.
//!
//! # How it works
//! A counter is a field of a struct that derives [`CounterSet`]. The field's name is the counter's name, its attribute
//! is its kind, and its doc comment is its help:
//!
//! ```text
//! #[derive(Serialize, CounterSet)]
//! pub struct StageStatus {
//!     /// The number of events that were applied.
//!     #[counter]
//!     pub events: u64,
//! }
//! ```
//!
//! serde makes the JSON key `events` from that field. The derive lists it in [`CounterSet::COUNTERS`], from which the
//! dashboard makes the metric `emberline_events_total`, a member of the page's TypeScript types, and a row of
//! `docs/counters.md`.
//!
//! | attribute | meaning |
//! | --- | --- |
//! | `#[counter]` | The value is a total, which only rises. |
//! | `#[gauge]` | The value describes the present, so it rises and falls. |
//! | `#[gauge(metric = "name")]` | The metric is named otherwise than the JSON key. |
//! | `#[gauge(no_metric)]` | The value is not in `/metrics`. |
//! | `#[serde(rename = "name")]` | The JSON key, and so the metric, is named otherwise than the field. |
//! | `#[serde(skip)]` | The value is not in the JSON. |
//!
//! The fields stay plain numbers, so counting is an addition, with no lock and no look-up by name.

pub use emberline_counters_derive::{Accumulate, CounterSet};

/// How a value behaves over time, in Prometheus's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A total, which only rises.
    Counter,
    /// A measure of the present, which rises and falls.
    Gauge,
    /// Times, counted in buckets.
    Histogram,
}

/// The type that a value has in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    /// A whole number or a fraction.
    Number,
    /// `true` or `false`, which is 1 or 0 as a metric.
    Boolean,
}

/// All that is said about a counter, apart from its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The counter's key in the JSON API, or `None` if it is not in the JSON.
    pub key: Option<&'static str>,
    /// The metric's name without any prefix or suffix, or `None` if the counter is not in `/metrics`.
    pub metric: Option<&'static str>,
    /// Whether the value is a total or a measure of the present.
    pub kind: Kind,
    /// The type that the value has in JSON.
    pub json_type: JsonType,
    /// A sentence that says what is counted.
    pub help: &'static str,
}

impl Declaration {
    /// Declares a metric that has no JSON key.
    pub const fn metric(kind: Kind, name: &'static str, help: &'static str) -> Self {
        Self { key: None, metric: Some(name), kind, json_type: JsonType::Number, help }
    }
}

/// One counter of the struct `Set`.
#[derive(Debug)]
pub struct Counter<Set> {
    /// The counter's names, kind and help.
    pub declaration: Declaration,
    /// Reads the counter's value from its struct.
    pub read: fn(&Set) -> f64,
}

/// A struct that has counters among its fields. Derive it, as [the crate's first page](crate) shows.
pub trait CounterSet: Sized + 'static {
    /// The struct's counters, in the order of its fields.
    const COUNTERS: &'static [Counter<Self>];
}

/// A type that a counter's field may have.
pub trait Value: Copy {
    /// The type that serde gives it in JSON.
    const JSON_TYPE: JsonType = JsonType::Number;

    /// The value as a metric. Prometheus keeps every sample as an `f64`.
    fn to_f64(self) -> f64;
}

impl Value for bool {
    const JSON_TYPE: JsonType = JsonType::Boolean;

    fn to_f64(self) -> f64 {
        self.into()
    }
}

macro_rules! impl_value_for_numbers {
    ($($number:ty),*) => {
        $(impl Value for $number {
            fn to_f64(self) -> f64 {
                self as f64
            }
        })*
    };
}

impl_value_for_numbers!(u32, u64, usize, f32, f64);

#[cfg(test)]
mod tests {
    use super::*;
    // The derives name this crate as its users do.
    use crate as emberline_counters;

    #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, CounterSet, Accumulate)]
    struct Example {
        /// The number of ticks,
        /// on two lines.
        #[counter(metric = "ticks")]
        tick: u64,
        /// The memory in use.
        #[gauge]
        #[serde(rename = "held_bytes")]
        bytes: usize,
        /// The number of retries.
        #[counter(no_metric)]
        #[serde(skip)]
        retries: u32,
    }

    #[test]
    fn a_field_declares_its_key_metric_kind_and_help() {
        let [tick, bytes, retries] = Example::COUNTERS else { panic!("there are three counters") };
        let named_ticks = Declaration::metric(Kind::Counter, "ticks", "The number of ticks, on two lines.");
        assert_eq!(tick.declaration, Declaration { key: Some("tick"), ..named_ticks });
        let renamed = Declaration::metric(Kind::Gauge, "held_bytes", "The memory in use.");
        assert_eq!(bytes.declaration, Declaration { key: Some("held_bytes"), ..renamed });
        assert_eq!(retries.declaration.key, None);
        assert_eq!(retries.declaration.metric, None);
        assert_eq!((bytes.read)(&Example { tick: 1, bytes: 20, retries: 300 }), 20.0);
    }

    #[test]
    fn a_sum_adds_every_field_and_totals_leave_the_gauges_out() {
        let example = Example { tick: 1, bytes: 20, retries: 300 };
        assert_eq!(example + example, Example { tick: 2, bytes: 40, retries: 600 });
        assert_eq!(example.totals(), Example { bytes: 0, ..example });
    }
}

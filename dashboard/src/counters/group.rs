//! Counters of any struct in one form, so that they can be listed together.

use emberline_counters::{Counter, Declaration};
use emberline_daemon::{Histogram, Status};

/// Every metric's name starts with this, and an underscore.
pub(crate) const METRIC_PREFIX: &str = "emberline";

/// The counters of one object of the JSON API.
#[cfg_attr(not(test), expect(dead_code, reason = "only the test that generates files reads the descriptions"))]
pub(crate) struct Group {
    /// The heading of the group's table in the manual.
    pub(super) heading: &'static str,
    /// The sentences above that table, which say where the object is.
    pub(super) introduction: &'static str,
    /// The name of the TypeScript interface that holds the group's keys.
    pub(super) interface: &'static str,
    /// Whether the group's metrics are left out on a daemon that has no relay.
    pub(crate) needs_relay: bool,
    pub(crate) entries: Vec<Entry>,
}

/// One counter.
pub(crate) struct Entry {
    pub(crate) declaration: Declaration,
    /// The counter's metric, if it has one.
    pub(crate) metric: Option<Metric>,
}

/// How one metric is named and read.
pub(crate) struct Metric {
    /// The name, without [`METRIC_PREFIX`] and without the `_total` of a counter.
    pub(crate) name: String,
    /// The name of the label that tells the readings apart. A metric without one has at most one reading.
    pub(crate) label: Option<&'static str>,
    pub(crate) read: Reader,
}

type Reader = Box<dyn for<'a> Fn(&'a Status) -> Vec<Reading<'a, Value<'a>>>>;

/// A value, with the value of its label.
pub(crate) struct Reading<'a, T> {
    pub(crate) label_value: &'a str,
    pub(crate) value: T,
}

impl<T> Reading<'_, T> {
    pub(super) fn unlabelled(value: T) -> Self {
        Self { label_value: "", value }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Number(f64),
    Histogram(&'a Histogram),
}

/// Where the structs of one kind are in a daemon's status, and how their metrics are named.
pub(super) struct Source<Set> {
    /// This goes before the declared name of each metric.
    pub(super) name_prefix: &'static str,
    pub(super) label: Option<&'static str>,
    pub(super) find: for<'a> fn(&'a Status) -> Vec<Reading<'a, &'a Set>>,
}

impl Group {
    pub(super) fn new(heading: &'static str, interface: &'static str, introduction: &'static str) -> Self {
        Self { heading, introduction, interface, needs_relay: false, entries: Vec::new() }
    }

    pub(super) fn only_with_relay(self) -> Self {
        Self { needs_relay: true, ..self }
    }

    /// Adds counters that are in the metrics, unless they are declared not to be.
    pub(super) fn with_metrics<Set: 'static>(
        mut self,
        counters: &'static [Counter<Set>],
        source: &Source<Set>,
    ) -> Self {
        let find = source.find;
        for counter in counters {
            let metric = counter.declaration.metric.map(|name| Metric {
                name: format!("{}{name}", source.name_prefix),
                label: source.label,
                read: Box::new(move |status| {
                    let readings = find(status).into_iter().map(|set| Reading {
                        label_value: set.label_value,
                        value: Value::Number((counter.read)(set.value)),
                    });
                    readings.collect()
                }),
            });
            self.entries.push(Entry { declaration: counter.declaration, metric });
        }
        self
    }

    /// Adds counters that are only in the JSON.
    pub(super) fn with_keys<Set>(mut self, counters: &[Counter<Set>]) -> Self {
        for counter in counters {
            self.entries.push(Entry { declaration: counter.declaration, metric: None });
        }
        self
    }

    /// Adds a metric that is not one number of each struct: a histogram, or one with a label of its own.
    pub(super) fn with_family(
        mut self,
        declaration: Declaration,
        label: Option<&'static str>,
        read: for<'a> fn(&'a Status) -> Vec<Reading<'a, Value<'a>>>,
    ) -> Self {
        let metric = declaration.metric.map(|name| Metric { name: name.into(), label, read: Box::new(read) });
        self.entries.push(Entry { declaration, metric });
        self
    }
}

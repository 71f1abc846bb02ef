//! `/metrics`: the daemon's counters, for Prometheus.
//!
//! They are read afresh for each scrape, so a closed stage leaves no label behind.

use std::fmt;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use emberline_counters::Kind;
use emberline_daemon::{Histogram, Monitor, Status};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, MetricEncoder, NoLabelSet, prometheus_text, text};
use prometheus_client::metrics::{MetricType, counter::ConstCounter, gauge::ConstGauge};
use prometheus_client::registry::Registry;

use crate::bearer::{Bearer, Rejection};
use crate::counters::{self, METRIC_PREFIX, Metric, Value};

const OPEN_METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn routes() -> Router<Monitor> {
    Router::new().route("/metrics", get(metrics))
}

async fn metrics(bearer: Bearer, headers: HeaderMap) -> Result<Response, Rejection> {
    let mut registry = Registry::with_prefix(METRIC_PREFIX);
    registry.register_collector(Box::new(Scrape(bearer.status()?)));

    let accepted = headers.get(header::ACCEPT).and_then(|types| types.to_str().ok()).unwrap_or_default();
    let mut body = String::new();
    let media_type = if accepted.contains("openmetrics") {
        text::encode(&mut body, &registry).map(|()| OPEN_METRICS_TYPE)
    } else {
        prometheus_text::encode(&mut body, &registry).map(|()| prometheus_text::CONTENT_TYPE)
    };
    Ok(match media_type {
        Ok(media_type) => ([(header::CONTENT_TYPE, media_type)], body).into_response(),
        Err(fmt::Error) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    })
}

/// One reading of a daemon, which the library encodes.
#[derive(Debug)]
struct Scrape(Status);

impl Collector for Scrape {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let Self(status) = self;
        for group in counters::groups() {
            if group.needs_relay && status.relay.is_none() {
                continue;
            }
            for entry in &group.entries {
                let Some(metric) = &entry.metric else { continue };
                let kind = entry.declaration.kind;
                let family =
                    encoder.encode_descriptor(&metric.name, entry.declaration.help, None, metric_type(kind))?;
                encode_family(metric, kind, status, family)?;
            }
        }
        Ok(())
    }
}

fn metric_type(kind: Kind) -> MetricType {
    match kind {
        Kind::Counter => MetricType::Counter,
        Kind::Gauge => MetricType::Gauge,
        Kind::Histogram => MetricType::Histogram,
    }
}

fn encode_family(metric: &Metric, kind: Kind, status: &Status, mut family: MetricEncoder<'_>) -> fmt::Result {
    let readings = (metric.read)(status);
    let Some(label) = metric.label else {
        return readings.first().map_or(Ok(()), |reading| encode_value(reading.value, kind, family));
    };
    for reading in readings {
        encode_value(reading.value, kind, family.encode_family(&[(label, reading.label_value)])?)?;
    }
    Ok(())
}

fn encode_value(value: Value<'_>, kind: Kind, mut encoder: MetricEncoder<'_>) -> fmt::Result {
    match value {
        Value::Number(number) if kind == Kind::Counter => ConstCounter::new(number).encode(encoder),
        Value::Number(number) => ConstGauge::new(number).encode(encoder),
        Value::Histogram(times) => {
            let buckets: Vec<_> = Histogram::BOUNDS.into_iter().zip(times.counts).collect();
            encoder.encode_histogram::<NoLabelSet>(times.sum, times.counts.iter().sum(), &buckets, None)
        }
    }
}

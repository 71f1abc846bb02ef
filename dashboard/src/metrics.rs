//! A daemon's counters in the OpenMetrics text format. They are read afresh for each scrape, so a closed stage leaves
//! no label behind.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use emberline_daemon::{StageStatus, Status};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, MetricEncoder, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::metrics::{counter::ConstCounter, gauge::ConstGauge};
use prometheus_client::registry::Registry;

/// Name, kind, help, and how to read it.
type Metric<T> = (&'static str, MetricType, &'static str, fn(&T) -> f64);

const OF_DAEMON: &[Metric<Status>] = &[
    ("connections", Gauge, "Open connections.", |s| s.connections as f64),
    ("connections_refused", Counter, "Connections refused for a limit or a version.", |s| s.connections_refused as f64),
    ("protocol_errors", Counter, "Connections closed for breaking the protocol.", |s| s.protocol_errors as f64),
    ("denied", Counter, "Connections and requests denied for their tokens.", |s| s.denied as f64),
    ("tasks", Gauge, "Live tasks.", |_| tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64),
    ("playheads", Gauge, "Viewers that play a recording or rewind.", |s| s.playheads as f64),
    ("stages", Gauge, "Open stages.", |s| s.stages.len() as f64),
];

const OF_STAGE: &[Metric<StageStatus>] = &[
    ("ticks", Counter, "Ticks run.", |s| s.tick as f64),
    ("ticks_slipped", Counter, "Ticks given up for being too late.", |s| s.ticks_slipped as f64),
    ("tick_mean_seconds", Gauge, "The time of a tick, over about a second.", |s| s.tick_seconds),
    ("game_servers", Gauge, "Connected game servers.", |s| s.game_servers as f64),
    ("views", Gauge, "Open views.", |s| s.views as f64),
    ("instances", Gauge, "Playing instances.", |s| s.instances as f64),
    ("sources", Gauge, "Drawables.", |s| s.sources as f64),
    ("particles", Gauge, "Live particles.", |s| s.particles as f64),
    ("events", Counter, "Events applied.", |s| s.events as f64),
    ("events_refused", Counter, "Events refused.", |s| s.events_refused as f64),
    ("events_over_limit", Counter, "Events refused for a limit of the stage.", |s| s.events_over_limit as f64),
    ("emitters_shed", Gauge, "Root emitters that the particle budget has stopped.", |s| s.emitters_shed as f64),
    ("sources_shed", Gauge, "Sources that thin links leave out, over all views.", |s| s.sources_shed as f64),
    ("births_over_cap", Counter, "Births that a full pool refused.", |s| s.births_over_cap as f64),
    ("particles_out_of_reach", Counter, "Particles removed for flying too far.", |s| s.particles_out_of_reach as f64),
    ("marks_evicted", Counter, "Footprints and foam removed to make room.", |s| s.marks_evicted as f64),
    ("faults", Counter, "Faults of scripts, and limits reached.", |s| s.faults as f64),
    ("frames", Counter, "Frames queued for views.", |s| s.frames as f64),
    ("frame_bytes", Counter, "Bytes of those frames.", |s| s.frame_bytes as f64),
    ("backlog_bytes", Gauge, "Bytes that wait for views.", |s| s.backlog_bytes as f64),
    ("resyncs", Counter, "Views restarted for falling behind.", |s| s.resyncs as f64),
    ("tripwires", Counter, "Draws that a tripwire dropped.", |s| s.tripwires as f64),
    ("recording", Gauge, "1 while it is being recorded.", |s| f64::from(s.recording && s.recorded.error.is_none())),
    ("recorded_bytes", Counter, "Bytes written to its recordings.", |s| s.recorded.bytes as f64),
    ("recorded_ticks_lost", Counter, "Ticks that a slow or failed disk lost.", |s| s.recorded.ticks_lost as f64),
    ("recordings_removed", Counter, "Files removed for the total size limit.", |s| s.recorded.files_removed as f64),
    ("lane_vertices", Gauge, "Vertices in the views' last frames.", |s| s.lane.vertices as f64),
    ("lane_draws_recorded", Gauge, "Draws recorded in the views' last frames.", |s| s.lane.draws_recorded as f64),
    ("lane_draw_calls", Gauge, "Draw calls in the views' last frames.", |s| s.lane.draw_calls as f64),
    ("lane_upload_bytes", Gauge, "Bytes uploaded for the views' last frames.", |s| s.lane.upload_bytes as f64),
];

#[derive(Debug)]
struct Scrape(Status);

impl Collector for Scrape {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        for &(name, kind, help, read) in OF_DAEMON {
            sample(kind, read(&self.0), encoder.encode_descriptor(name, help, None, kind)?)?;
        }
        let mut family = encoder.encode_descriptor(
            "limits_reached",
            "Times that a peer was slowed or turned away.",
            None,
            Counter,
        )?;
        for (&limit, &count) in &self.0.limits_reached {
            sample(Counter, count as f64, family.encode_family(&[("limit", limit)])?)?;
        }
        for &(name, kind, help, read) in OF_STAGE {
            let mut family = encoder.encode_descriptor(name, help, None, kind)?;
            for stage in &self.0.stages {
                sample(kind, read(stage), family.encode_family(&[("stage", stage.name.as_str())])?)?;
            }
        }
        Ok(())
    }
}

fn sample(kind: MetricType, value: f64, encoder: MetricEncoder<'_>) -> fmt::Result {
    match kind {
        Counter => ConstCounter::new(value).encode(encoder),
        _ => ConstGauge::new(value).encode(encoder),
    }
}

pub(crate) fn response(status: Status) -> Response {
    let mut registry = Registry::with_prefix("emberline");
    registry.register_collector(Box::new(Scrape(status)));
    let mut body = String::new();
    match text::encode(&mut body, &registry) {
        Ok(()) => ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], body)
            .into_response(),
        Err(fmt::Error) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

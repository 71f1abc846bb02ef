//! A daemon's counters for Prometheus. They are read afresh for each scrape, so a closed stage leaves
//! no label behind.

use std::fmt;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use emberline_daemon::{Histogram, RelayStatus, StageStatus, Status};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, MetricEncoder, NoLabelSet, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::metrics::{counter::ConstCounter, gauge::ConstGauge};
use prometheus_client::registry::Registry;

/// Name, kind, help, and how to read it.
type Metric<T> = (&'static str, MetricType, &'static str, fn(&T) -> f64);

const OF_DAEMON: &[Metric<Status>] = &[
    ("ready", Gauge, "1 while new peers should be sent here.", |s| s.ready.into()),
    ("troubles", Gauge, "Files of keys or certificates that it cannot read.", |s| s.troubles.len() as f64),
    ("viewers", Gauge, "Connected viewers.", |s| s.viewers as f64),
    ("connections", Gauge, "Open connections.", |s| s.connections as f64),
    ("connections_refused", Counter, "Connections refused for a limit or a version.", |s| s.connections_refused as f64),
    ("connections_unused", Counter, "Connections that browsers opened and left unused.", |s| {
        s.connections_unused as f64
    }),
    ("protocol_errors", Counter, "Connections closed for breaking the protocol.", |s| s.protocol_errors as f64),
    ("denied", Counter, "Connections and requests denied for their tokens.", |s| s.denied as f64),
    ("tasks", Gauge, "Live tasks.", |_| tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64),
    ("playheads", Gauge, "Viewers that play a recording or rewind.", |s| s.playheads as f64),
    ("daemon_particle_bytes", Gauge, "The memory of all stages' particles.", |s| s.particle_bytes as f64),
    ("daemon_budget_bytes", Gauge, "The limit on that memory.", |s| s.particle_bytes_max as f64),
    ("stages", Gauge, "Open stages.", |s| s.stages.len() as f64),
];

const OF_STAGE: &[Metric<StageStatus>] = &[
    ("ticks", Counter, "Ticks run.", |s| s.tick as f64),
    ("ticks_slipped", Counter, "Ticks given up for being too late.", |s| s.ticks_slipped as f64),
    ("tick_budget_seconds", Gauge, "The period of a tick.", |s| 1.0 / f64::from(s.tick_rate)),
    ("tick_running_seconds", Gauge, "How long the tick in hand has run.", |s| s.tick_running_seconds),
    ("threads", Gauge, "Threads that its ticks may use.", |s| s.threads as f64),
    ("health", Gauge, "0 for ok, 1 for a warning, 2 for failing.", |s| (s.health as u8).into()),
    ("keyframe_bytes", Counter, "Bytes of keyframes among the frames.", |s| s.keyframe_bytes as f64),
    ("game_servers", Gauge, "Connected game servers.", |s| s.game_servers as f64),
    ("views", Gauge, "Open views.", |s| s.views as f64),
    ("instances", Gauge, "Playing instances.", |s| s.instances as f64),
    ("sources", Gauge, "Drawables.", |s| s.sources as f64),
    ("particles", Gauge, "Live particles.", |s| s.particles as f64),
    ("particle_bytes", Gauge, "The memory of its particles.", |s| s.particle_bytes as f64),
    ("budget_bytes", Gauge, "The most that they may take now.", |s| s.budget_bytes as f64),
    ("events", Counter, "Events applied.", |s| s.events as f64),
    ("events_refused", Counter, "Events refused.", |s| s.events_refused as f64),
    ("events_over_limit", Counter, "Events refused for a limit of the stage.", |s| s.events_over_limit as f64),
    ("emitters_shed", Gauge, "Root emitters that its budgets have stopped.", |s| s.emitters_shed as f64),
    ("particles_shed", Counter, "Particles freed by shedding.", |s| s.particles_shed as f64),
    ("births_over_budget", Counter, "Births that one tick had no room for.", |s| s.births_over_budget as f64),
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

const OF_RELAYED_STAGE: &[Metric<RelayStatus>] = &[
    ("relay_flowing", Gauge, "1 while an edge wants it, or on an edge while it is up to date.", |r| r.flowing.into()),
    ("relay_bytes", Counter, "Bytes published to NATS, or received.", |r| r.bytes as f64),
    ("relay_keyframes", Counter, "Keyframes published, or taken.", |r| r.keyframes as f64),
    ("relay_gaps", Counter, "Times that an edge lost track.", |r| r.gaps as f64),
    ("relay_lag_seconds", Gauge, "The age of the latest tick as an edge served it.", |r| r.lag_seconds),
];

#[derive(Debug)]
struct Scrape(Status);

impl Collector for Scrape {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        for &(name, kind, help, read) in OF_DAEMON {
            sample(kind, read(&self.0), encoder.encode_descriptor(name, help, None, kind)?)?;
        }
        let mut family = encoder.encode_descriptor("build", "The program's version.", None, Gauge)?;
        sample(Gauge, 1.0, family.encode_family(&[("version", self.0.version)])?)?;
        let help = "Each viewer's round trip, once a second.";
        histogram(
            &self.0.round_trips,
            encoder.encode_descriptor("round_trip_seconds", help, None, MetricType::Histogram)?,
        )?;
        let help = "The time of each tick, serving included.";
        let mut family = encoder.encode_descriptor("tick_seconds", help, None, MetricType::Histogram)?;
        for stage in &self.0.stages {
            histogram(&stage.tick_times, family.encode_family(&[("stage", stage.name.as_str())])?)?;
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
        let Some(link) = self.0.relay else { return Ok(()) };
        sample(
            Gauge,
            link.connected.into(),
            encoder.encode_descriptor("relay_connected", "1 while it is connected to NATS.", None, Gauge)?,
        )?;
        let help = "Messages that NATS did not take, and errors that it reported.";
        sample(Counter, link.errors as f64, encoder.encode_descriptor("relay_errors", help, None, Counter)?)?;
        for &(name, kind, help, read) in OF_RELAYED_STAGE {
            let mut family = encoder.encode_descriptor(name, help, None, kind)?;
            for (stage, relay) in self.0.stages.iter().filter_map(|stage| Some((&*stage.name, stage.relay?))) {
                sample(kind, read(&relay), family.encode_family(&[("stage", stage)])?)?;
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

fn histogram(times: &Histogram, mut encoder: MetricEncoder<'_>) -> fmt::Result {
    let buckets: Vec<_> = Histogram::BOUNDS.into_iter().zip(times.counts).collect();
    encoder.encode_histogram::<NoLabelSet>(times.sum, times.counts.iter().sum(), &buckets, None)
}

/// Prometheus's own text format differs in that a counter's comments name it with its suffix, and in having no end mark.
fn classic(open_metrics: &str) -> String {
    let counters: Vec<_> =
        open_metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter")).collect();
    let renamed = |line: &str| match line.strip_prefix("# ").and_then(|comment| comment.split(' ').nth(1)) {
        Some(name) if counters.contains(&name) => line.replacen(name, &format!("{name}_total"), 1),
        _ => line.into(),
    };
    open_metrics.split_inclusive('\n').filter(|line| *line != "# EOF\n").map(renamed).collect()
}

pub(crate) fn response(status: Status, asked: &HeaderMap) -> Response {
    let takes_open_metrics = asked
        .get(header::ACCEPT)
        .and_then(|kinds| kinds.to_str().ok())
        .is_some_and(|kinds| kinds.contains("openmetrics"));
    let mut registry = Registry::with_prefix("emberline");
    registry.register_collector(Box::new(Scrape(status)));
    let mut body = String::new();
    match text::encode(&mut body, &registry) {
        Ok(()) if !takes_open_metrics => {
            ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], classic(&body)).into_response()
        }
        Ok(()) => ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], body)
            .into_response(),
        Err(fmt::Error) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

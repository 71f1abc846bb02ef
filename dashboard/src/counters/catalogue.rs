//! The list of the structs that declare counters, and the metrics that are worked out from other values.

use emberline_counters::{Counter, CounterSet, Declaration, Kind};
use emberline_daemon::{
    EffectCost, LaneStatus, RelayLink, RelayStatus, Sample, SimulationCounters, StageStatus, Status, ViewStatus,
    ViewTraffic, ViewerStatus,
};

use super::group::{Group, Reading, Source, Value};

/// All the counters, in the order of the manual.
pub(crate) fn groups() -> Vec<Group> {
    vec![daemon(), stage(), lane(), recordings(), relay_link(), relayed_stage(), second(), effect(), viewer(), view()]
}

fn daemon() -> Group {
    let source = Source { name_prefix: "", label: None, find: |status| vec![Reading::unlabelled(status)] };
    let build = Declaration::metric(Kind::Gauge, "build", "Always 1, with the program's version as its label.");
    let limits = Declaration::metric(
        Kind::Counter,
        "limits_reached",
        "The number of times that a peer was slowed or turned away.",
    );
    let round_trips = Declaration::metric(
        Kind::Histogram,
        "round_trip_seconds",
        "The round-trip time of each viewer, sampled once a second.",
    );
    Group::new("The daemon", "DaemonCounters", "These are in `/api/daemon`.")
        .with_metrics(Status::COUNTERS, &source)
        .with_metrics(COMPUTED_OF_DAEMON, &source)
        .with_family(build, Some("version"), |status| {
            vec![Reading { label_value: status.version, value: Value::Number(1.0) }]
        })
        .with_family(limits, Some("limit"), |status| {
            let counts = status.limits_reached.iter();
            counts.map(|(limit, &count)| Reading { label_value: limit, value: Value::Number(count as f64) }).collect()
        })
        .with_family(round_trips, None, |status| vec![Reading::unlabelled(Value::Histogram(&status.round_trips))])
}

fn stage() -> Group {
    let tick_times = Declaration::metric(Kind::Histogram, "tick_seconds", "The time of each tick, serving included.");
    let simulations = of_stages("", |status| by_stage(status, |stage| Some(&stage.simulation)));
    Group::new("A stage", "StageCounters", "These are in each stage of `/api/stages`.")
        .with_metrics(StageStatus::COUNTERS, &STAGES)
        .with_metrics(SimulationCounters::COUNTERS, &simulations)
        .with_metrics(COMPUTED_OF_STAGE, &STAGES)
        .with_family(tick_times, STAGES.label, |status| {
            by_stage(status, |stage| Some(Value::Histogram(&stage.tick_times)))
        })
}

fn lane() -> Group {
    let source = of_stages("lane_", |status| by_stage(status, |stage| Some(&stage.lane)));
    let introduction = "These are in a stage's `lane`, and in each view's.";
    Group::new("A stage's lane", "LaneCounters", introduction).with_metrics(LaneStatus::COUNTERS, &source)
}

fn recordings() -> Group {
    let introduction = "These are in a stage's `recorded`.";
    Group::new("A stage's recordings", "RecordedCounters", introduction).with_metrics(RECORDED, &STAGES)
}

fn relay_link() -> Group {
    let source = Source {
        name_prefix: "relay_",
        label: None,
        find: |status| status.relay.iter().map(Reading::unlabelled).collect(),
    };
    Group::new("The link to NATS", "RelayLinkCounters", "These are in the daemon's `relay`, on an origin or an edge.")
        .with_metrics(RelayLink::COUNTERS, &source)
        .only_with_relay()
}

fn relayed_stage() -> Group {
    let source = of_stages("relay_", |status| by_stage(status, |stage| stage.relay.as_ref()));
    Group::new("A relayed stage", "RelayCounters", "These are in a stage's `relay`, on an origin or an edge.")
        .with_metrics(RelayStatus::COUNTERS, &source)
        .only_with_relay()
}

fn second() -> Group {
    let introduction = "These are in a stage's `last_second`, and in `/api/history`.";
    Group::new("A second of a stage", "Sample", introduction).with_keys(Sample::COUNTERS)
}

fn effect() -> Group {
    let introduction = "These are in each row of a stage's `effects`.";
    Group::new("An effect's cost", "EffectCounters", introduction).with_keys(EffectCost::COUNTERS)
}

fn viewer() -> Group {
    let introduction = "These are in each viewer of `/api/viewers`.";
    Group::new("A viewer", "ViewerCounters", introduction).with_keys(ViewerStatus::COUNTERS)
}

fn view() -> Group {
    let introduction = "These are in each of a viewer's `views`. Those from `tick` on come from its reports.";
    Group::new("A view", "ViewCounters", introduction).with_keys(ViewTraffic::COUNTERS).with_keys(ViewStatus::COUNTERS)
}

const STAGES: Source<StageStatus> = of_stages("", |status| by_stage(status, Some));

/// A source whose metrics are labelled by stage.
const fn of_stages<Set>(
    name_prefix: &'static str,
    find: for<'a> fn(&'a Status) -> Vec<Reading<'a, &'a Set>>,
) -> Source<Set> {
    Source { name_prefix, label: Some("stage"), find }
}

/// One part of each stage that has it, with the stage's name.
fn by_stage<'a, T>(status: &'a Status, part: impl Fn(&'a StageStatus) -> Option<T>) -> Vec<Reading<'a, T>> {
    let readings =
        status.stages.iter().filter_map(|stage| Some(Reading { label_value: &stage.name, value: part(stage)? }));
    readings.collect()
}

/// Declares a gauge that is no field of its own, and so has no JSON key.
const fn computed<Set>(name: &'static str, help: &'static str, read: fn(&Set) -> f64) -> Counter<Set> {
    Counter { declaration: Declaration::metric(Kind::Gauge, name, help), read }
}

const COMPUTED_OF_DAEMON: &[Counter<Status>] = &[
    computed("stages", "The number of open stages.", |status| status.stages.len() as f64),
    computed("troubles", "The number of files of keys or certificates that the daemon cannot read.", |status| {
        status.troubles.len() as f64
    }),
    computed("tasks", "The number of the process's live asynchronous tasks.", |_| {
        tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64
    }),
];

const COMPUTED_OF_STAGE: &[Counter<StageStatus>] = &[
    computed("tick_budget_seconds", "The period of a tick.", |stage| 1.0 / f64::from(stage.tick_rate)),
    computed("health", "The stage's health: 0 for ok, 1 for a warning, and 2 for failing.", |stage| {
        f64::from(stage.health as u8)
    }),
    computed("recording", "Whether the stage is being recorded, with no error.", |stage| {
        f64::from(stage.recording && stage.recorded.error.is_none())
    }),
];

/// Declares one of the recorder's totals. Its struct belongs to the recording crate, which knows nothing of metrics.
const fn recorded(
    key: &'static str,
    metric: Option<&'static str>,
    help: &'static str,
    read: fn(&StageStatus) -> f64,
) -> Counter<StageStatus> {
    Counter {
        declaration: Declaration { key: Some(key), metric, ..Declaration::metric(Kind::Counter, key, help) },
        read,
    }
}

const RECORDED: &[Counter<StageStatus>] = &[
    recorded("files", None, "The number of files that were begun.", |stage| stage.recorded.files.into()),
    recorded(
        "bytes",
        Some("recorded_bytes"),
        "The number of bytes that were written to the stage's recordings.",
        |stage| stage.recorded.bytes as f64,
    ),
    recorded(
        "ticks_lost",
        Some("recorded_ticks_lost"),
        "The number of ticks that are in no file, because the disk was slow or failed.",
        |stage| stage.recorded.ticks_lost as f64,
    ),
    recorded(
        "files_removed",
        Some("recordings_removed"),
        "The number of files that were removed for the limit on their total size.",
        |stage| stage.recorded.files_removed as f64,
    ),
];

//! The dashboard's HTTP routes. Its pages are tested in `tests/browser`.

use emberline_daemon::{Config, Daemon, Limits, Recording};
use emberline_lane::{DrawBuilder, Lane, Rule, Vertex, ViewId};
use emberline_proto::v1::{LaneCounters, Violation};
use emberline_proto::{AssetHash, Tick};
use emberline_sdk::{Batch, Event, Spawn};
use emberline_transport::Url;
use glam::DVec3;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::fixture::http::{self, get, get_json, start_dashboard};
use crate::fixture::recordings::{files_in, recording_to};
use crate::fixture::{
    DRIP_PARTICLES, WAIT_MAX, Watcher, config, connect_game, eventually, first_stage_status, send_all, start_daemon,
    start_daemon_with_limits, wait_until,
};

/// A stage's name that must come through JSON unchanged.
const NAME_WITH_MARKUP: &str = "<img src=x onerror=alert(1)> \"quoted\"";

/// The name of the producer that breaks the rule with this index in [`Rule::ALL`].
fn faulty_producer(rule_index: u64) -> String {
    format!("faulty-{rule_index}")
}

/// The tick at which the rule with this index in [`Rule::ALL`] is broken.
fn faulty_tick(rule_index: u64) -> u64 {
    100 + rule_index
}

fn begin_draw<'a>(lane: &'a mut Lane, producer: &str, vertices: usize) -> DrawBuilder<'a> {
    let mut draw = lane.begin(producer, ViewId(0), AssetHash::of_texture(b""));
    draw.in_place(vertices);
    draw
}

/// Breaks each rule of a real lane once, and returns the violations that it noted.
fn trip_every_tripwire() -> Vec<Violation> {
    let vertices_max = 8;
    let mut lane = Lane::new(vertices_max);
    for (rule, index) in Rule::ALL.into_iter().zip(0..) {
        let producer = &faulty_producer(index);
        let tick = Tick(faulty_tick(index));
        lane.clear(tick);
        match rule {
            Rule::CommitBeforeClear => {
                begin_draw(&mut lane, producer, 4).quads();
                lane.clear(tick);
            }
            Rule::CommitAfterTake => {
                lane.take().unwrap();
                begin_draw(&mut lane, producer, 4).quads();
            }
            Rule::PartialPrimitive => begin_draw(&mut lane, producer, 4).tris(),
            Rule::BeginWithoutCommit => drop(begin_draw(&mut lane, producer, 4)),
            Rule::NonFiniteVertex => {
                let mut draw = begin_draw(&mut lane, producer, 3);
                draw.push(&[Vertex { position: [f32::NAN; 3], ..Vertex::default() }]);
                draw.quads();
            }
            Rule::NonFiniteAnchor => begin_draw(&mut lane, producer, 4).anchor(DVec3::NAN).quads(),
            Rule::VertexLimit => begin_draw(&mut lane, producer, 12).quads(),
        }
        lane.take().unwrap();
    }
    lane.violations().take().into_iter().map(Into::into).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_tripwire_is_listed_with_its_rule_producer_and_tick_beside_the_lanes_counters() {
    let daemon = start_daemon();
    let dashboard = start_dashboard(&daemon).await;
    let url = Url { stage: NAME_WITH_MARKUP.into(), ..daemon.url() };
    let client = connect_game(&url).await;
    client.send(Spawn::new("drip")).unwrap();
    let mut watcher = Watcher::connect(&url).await;
    watcher.until("a full drip", |watcher| watcher.replica.particles() == DRIP_PARTICLES).await;

    let counters = LaneCounters {
        vertices: 1200,
        draws_recorded: 9,
        draws_merged: 6,
        draw_calls: 3,
        uploads: 2,
        upload_bytes: 5000,
        particles: 300,
    };
    watcher.remote.report(0, counters, trip_every_tripwire);

    // The lane has seven rules.
    let stage = eventually("the report", async || {
        let stages: Value = serde_json::from_str(&get(&dashboard, "/api/stages").await.body).unwrap();
        (stages[0]["tripwires"] == 7).then(|| stages[0].clone())
    })
    .await;
    assert_eq!(stage["name"], NAME_WITH_MARKUP);
    assert_eq!(stage["particles"], DRIP_PARTICLES);
    assert_eq!(stage["lane"]["draws_merged"], 6);

    let tripwires = get_json(&dashboard, "/api/tripwires").await;
    for (rule, index) in Rule::ALL.into_iter().zip(0..) {
        let row = tripwires.as_array().unwrap().iter().find(|row| row["rule"] == rule.name()).unwrap();
        assert_eq!(row["stage"], NAME_WITH_MARKUP);
        assert_eq!(row["producer"], json!(faulty_producer(index)));
        assert_eq!(row["first_tick"], faulty_tick(index));
        assert_eq!(row["tick"], faulty_tick(index));
        assert_eq!(row["count"], 1);
    }

    watcher.remote.close().await;
    wait_until("the viewer's counters to go", async || first_stage_status(&daemon).lane.views == 0).await;
}

#[tokio::test]
async fn metrics_are_labelled_by_stage_with_names_escaped_and_go_with_their_stage() {
    let daemon = start_daemon();
    let dashboard = start_dashboard(&daemon).await;
    let client = connect_game(&Url { stage: r#"a"b\c"#.into(), ..daemon.url() }).await;
    let metrics = async || get(&dashboard, "/metrics").await.body;

    client.send(Spawn::new("nothing")).unwrap();
    // Prometheus's text format escapes a quote and a backslash with a backslash.
    let line = r#"emberline_events_refused_total{stage="a\"b\\c"} 1"#;
    wait_until("the metric", async || metrics().await.contains(line)).await;

    client.send(Event::close_stage()).unwrap();
    wait_until("its label to go", async || !metrics().await.contains("stage=")).await;
}

#[tokio::test]
async fn a_stopping_daemon_is_healthy_but_not_ready() {
    let daemon = start_daemon();
    let dashboard = start_dashboard(&daemon).await;
    assert_eq!(get(&dashboard, "/healthz").await.status, 200);
    assert_eq!(get(&dashboard, "/readyz").await.status, 200);
    let stages = get(&dashboard, "/api/stages").await;
    assert_eq!(stages.status, 200);
    assert_eq!(stages.body, "[]");

    daemon.stop().await;

    assert_eq!(get(&dashboard, "/healthz").await.status, 200);
    assert_eq!(get(&dashboard, "/readyz").await.status, 503);
}

#[tokio::test]
async fn the_daemons_own_tripwires_and_notices_show_once_and_its_emitters_can_be_dumped() {
    let daemon = start_daemon();
    let dashboard = start_dashboard(&daemon).await;
    let client = connect_game(&daemon.url()).await;

    // Each bell names the same missing effect, which makes three faults and one notice.
    for _ in 0..3 {
        client.send(Spawn::new("bell")).unwrap();
    }
    // One vertex is no whole quad.
    client.send(Batch::quads(1, &[[0.0; 3]]).family("tracers")).unwrap();
    client.send(Spawn::new("drip").id(4)).unwrap();
    assert_eq!(client.flush().await.unwrap().len(), 1);

    let stage = eventually("the faults", async || {
        let stage = get_json(&dashboard, "/api/stages/main").await;
        (stage["faults"] == 3 && stage["sources"] == 1).then_some(stage)
    })
    .await;
    assert_eq!(stage["notices"].as_array().unwrap().len(), 1);
    assert_eq!(stage["notices"][0]["name"], "unknown-definition");
    assert_eq!(stage["violations"][0]["rule"], "partial-primitive");
    assert_eq!(stage["violations"][0]["producer"], "tracers");

    let emitters = get_json(&dashboard, "/api/stages/main/emitters").await;
    assert_eq!(emitters[0]["owner"], 4);
    assert_eq!(emitters[0]["gate"], "open");
    assert_eq!(get(&dashboard, "/api/stages/other/emitters").await.status, 404);
}

/// Checks that a recording is finished, and holds one marker and so many reported violations.
#[track_caller]
fn assert_recorded(file: &std::path::Path, marker: &str, tripwires: u64) {
    let recording = emberline_recording::Recording::open(file).unwrap();
    let info = emberline_recording::tools::info(&recording, |_| {}).unwrap();
    let labels: Vec<_> = info.markers.iter().map(|marker| &*marker.label).collect();
    assert_eq!(labels, [marker]);
    assert_eq!(info.tripwires, tripwires);
    assert!(!info.cut);
}

#[tokio::test]
async fn an_operator_and_a_game_start_and_stop_a_recording_and_it_holds_reported_violations() {
    let folder = tempfile::tempdir().unwrap();
    let recording = Recording { automatic: false, ..recording_to(folder.path()) };
    let daemon = Daemon::start(Config { recording: Some(recording), ..config() }).unwrap();
    let dashboard = start_dashboard(&daemon).await;
    let client = connect_game(&daemon.url()).await;
    let status_of = async |request: &str| http::request(&dashboard, request, &[]).await.status;

    // The operator makes the first recording, during which a viewer reports three violations.
    assert_eq!(status_of("PUT /api/stages/other/recording").await, 404);
    assert_eq!(status_of("PUT /api/stages/main/recording").await, 204);
    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until_first_frame().await;
    let violation = Violation { rule: "rule".into(), producer: "smoke".into(), tick: 1, count: 3 };
    watcher.remote.report(0, Default::default(), || vec![violation]);
    wait_until("the report", async || first_stage_status(&daemon).tripwires > 0).await;
    client.send(Event::marker("first")).unwrap();
    client.flush().await.unwrap();
    assert!(get(&dashboard, "/metrics").await.body.contains("emberline_recording{stage=\"main\"} 1"));
    assert_eq!(status_of("DELETE /api/stages/main/recording").await, 204);

    // The game makes the second. A flush after each step puts the steps in different ticks.
    let steps = [
        vec![Event::marker("unrecorded")],
        vec![Event::record(true), Event::marker("second")],
        vec![Event::record(false)],
    ];
    for events in steps {
        send_all(&client, events);
        assert_eq!(client.flush().await.unwrap(), []);
    }
    daemon.stop().await;

    let files = files_in(folder.path());
    assert_eq!(files.len(), 2);
    assert_recorded(&files[0], "first", 3);
    assert_recorded(&files[1], "second", 0);

    // A daemon with nowhere to record refuses to, and a marker needs a label.
    let plain_daemon = start_daemon();
    let client = connect_game(&plain_daemon.url()).await;
    send_all(&client, [Event::record(true), Event::marker("")]);
    let refusals = client.flush().await.unwrap();
    assert!(refusals[0].message.contains("--record"), "{refusals:?}");
    assert!(refusals[1].message.contains("label"), "{refusals:?}");
}

#[tokio::test]
async fn idle_connections_make_room_for_a_probe_and_do_not_push_out_a_live_page() {
    let daemon = start_daemon_with_limits(Limits { http_connections_max: 4.try_into().unwrap(), ..Limits::default() });
    let dashboard = start_dashboard(&daemon).await;
    let mut page = http::connect(&dashboard).await;
    page.write_all(b"GET /api/live HTTP/1.0\r\n\r\n").await.unwrap();
    page.read_u8().await.unwrap();

    let mut idle = Vec::new();
    for _ in 0..20 {
        idle.push(http::connect(&dashboard).await);
    }
    assert_eq!(get(&dashboard, "/healthz").await.status, 200);

    // The page and the probe leave room for two of the twenty, so the oldest eighteen are closed.
    assert_eq!(daemon.monitor().status().limits_reached["http_connections_max"], 18);
    assert_eq!(idle[17].read(&mut [0]).await.unwrap(), 0);
    // The page lives on, and is told of the count.
    let mut received = Vec::new();
    while !received.ends_with(b"\"http_connections_max\":18") {
        received.push(page.read_u8().await.unwrap());
    }
}

#[tokio::test]
async fn a_connection_that_never_finishes_its_request_is_closed() {
    let daemon = start_daemon();
    let dashboard = start_dashboard(&daemon).await;
    let mut stream = http::connect(&dashboard).await;

    stream.write_all(b"GET /healthz HTTP/1.1\r\n\r\nGET /hea").await.unwrap();

    let mut answers = String::new();
    tokio::time::timeout(WAIT_MAX, stream.read_to_string(&mut answers)).await.unwrap().unwrap();
    assert!(answers.starts_with("HTTP/1.1 200"), "{answers}");
}

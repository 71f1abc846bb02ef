//! The HTTP routes. `tests/browser` has the pages.

use std::net::Ipv4Addr;

use emberline_daemon::Daemon;
use emberline_dashboard::Dashboard;
use emberline_lane::{DrawBuilder, Lane, Rule, Vertex, ViewId};
use emberline_proto::v1::LaneCounters;
use emberline_proto::{AssetHash, Tick};
use emberline_sdk::Spawn;
use emberline_transport::Url;
use glam::DVec3;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{Client, Config, Watcher, config, daemon, eventually, game, replay};

const MARKUP: &str = "<img src=x onerror=alert(1)> \"quoted\"";

async fn dashboard(daemon: &Daemon) -> Dashboard {
    Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await.unwrap()
}

/// The status and body.
async fn get(dashboard: &Dashboard, path: &str) -> (u16, String) {
    ask(dashboard, "GET", path).await
}

async fn ask(dashboard: &Dashboard, method: &str, path: &str) -> (u16, String) {
    let mut stream = tokio::net::TcpStream::connect(dashboard.address()).await.unwrap();
    stream.write_all(format!("{method} {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
}

async fn json_of(dashboard: &Dashboard, path: &str) -> Value {
    serde_json::from_str(&get(dashboard, path).await.1).unwrap_or_default()
}

/// Trips each tripwire for real, as the producer `faulty-N` at tick `100 + N`.
fn trip_every_wire() -> Lane {
    let mut lane = Lane::new(8);
    for (rule, number) in Rule::ALL.into_iter().zip(0..) {
        fn begin(lane: &mut Lane, number: u64, vertices: usize) -> DrawBuilder<'_> {
            let mut draw = lane.begin(&format!("faulty-{number}"), ViewId(0), AssetHash::of_texture(b""));
            draw.in_place(vertices);
            draw
        }
        lane.clear(Tick(100 + number));
        match rule {
            Rule::CommitBeforeClear => {
                begin(&mut lane, number, 4).quads();
                lane.clear(Tick(100 + number));
            }
            Rule::CommitAfterTake => {
                lane.take().unwrap();
                begin(&mut lane, number, 4).quads();
            }
            Rule::PartialPrimitive => begin(&mut lane, number, 4).tris(),
            Rule::BeginWithoutCommit => drop(begin(&mut lane, number, 4)),
            Rule::NonFiniteVertex => {
                let mut draw = begin(&mut lane, number, 3);
                draw.push(&[Vertex { position: [f32::NAN; 3], ..Vertex::default() }]);
                draw.quads();
            }
            Rule::NonFiniteAnchor => begin(&mut lane, number, 4).anchor(DVec3::NAN).quads(),
            Rule::VertexLimit => begin(&mut lane, number, 12).quads(),
        }
        lane.take().unwrap();
    }
    lane
}

#[tokio::test(flavor = "multi_thread")]
async fn each_tripwire_is_listed_with_its_rule_producer_and_tick_beside_the_lanes_counters() {
    let daemon = daemon();
    let (dashboard, url) = (dashboard(&daemon).await, Url { stage: MARKUP.into(), ..daemon.url() });
    let client = game(&url).await;
    client.send(Spawn::new("drip")).unwrap();
    let mut watcher = Watcher::new(&url, None).await;
    watcher.until("a full pool", |watcher| watcher.replica.particles() == 30).await;
    let counters = LaneCounters {
        vertices: 1200,
        draws_recorded: 9,
        draws_merged: 6,
        draw_calls: 3,
        uploads: 2,
        upload_bytes: 5000,
        particles: 300,
    };
    watcher.remote.report(0, counters, || trip_every_wire().violations().take().into_iter().map(Into::into).collect());

    let stage = eventually("the report", async || {
        let stages: Value = serde_json::from_str(&get(&dashboard, "/api/stages").await.1).unwrap();
        Some(stages[0].clone()).filter(|stage| stage["tripwires"] == 7)
    })
    .await;
    assert_eq!(
        (&stage["name"], &stage["particles"], &stage["lane"]["draws_merged"]),
        (&json!(MARKUP), &json!(30), &json!(6))
    );
    let rows = json_of(&dashboard, "/api/tripwires").await;
    for (rule, number) in Rule::ALL.into_iter().zip(0..) {
        let row = rows.as_array().unwrap().iter().find(|row| row["rule"] == rule.name()).unwrap();
        let expected = json!([MARKUP, format!("faulty-{number}"), 100 + number, 100 + number, 1]);
        assert_eq!(json!(["stage", "producer", "first_tick", "tick", "count"].map(|key| &row[key])), expected);
    }

    watcher.remote.close().await;
    eventually("the viewer's counters to go", async || {
        (daemon.monitor().status().stages[0].lane.views == 0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn metrics_are_labelled_by_stage_with_names_escaped_and_go_with_their_stage() {
    let daemon = daemon();
    let dashboard = dashboard(&daemon).await;
    let client = game(&Url { stage: "a\"b\\c".into(), ..daemon.url() }).await;
    client.send(Spawn::new("nothing")).unwrap();
    let line = "emberline_events_refused_total{stage=\"a\\\"b\\\\c\"} 1";
    eventually("the metric", async || get(&dashboard, "/metrics").await.1.contains(line).then_some(())).await;
    client.send(emberline_sdk::Event::close_stage()).unwrap();
    eventually("its label to go", async || (!get(&dashboard, "/metrics").await.1.contains("stage=")).then_some(()))
        .await;
}

#[tokio::test]
async fn a_stopping_daemon_is_healthy_but_not_ready() {
    let daemon = daemon();
    let dashboard = dashboard(&daemon).await;
    assert_eq!((get(&dashboard, "/healthz").await.0, get(&dashboard, "/readyz").await.0), (200, 200));
    assert_eq!(get(&dashboard, "/api/stages").await, (200, "[]".into()));
    daemon.stop().await;
    assert_eq!((get(&dashboard, "/healthz").await.0, get(&dashboard, "/readyz").await.0), (200, 503));
}

#[tokio::test]
async fn the_daemons_own_tripwires_and_notices_show_once_and_its_emitters_can_be_dumped() {
    let daemon = daemon();
    let (dashboard, client) = (dashboard(&daemon).await, game(&daemon.url()).await);
    for _ in 0..3 {
        client.send(Spawn::new("bell")).unwrap();
    }
    client.send(emberline_sdk::Batch::quads(1, &[[0.0; 3]]).family("tracers")).unwrap();
    client.send(Spawn::new("drip").id(4)).unwrap();
    assert_eq!(client.flush().await.unwrap().len(), 1);
    let stage = eventually("the faults", async || {
        Some(json_of(&dashboard, "/api/stages/main").await)
            .filter(|stage| stage["faults"] == 3 && stage["sources"] == 1)
    })
    .await;
    assert_eq!(
        (stage["notices"].as_array().unwrap().len(), &stage["notices"][0]["name"]),
        (1, &json!("unknown-definition"))
    );
    assert_eq!(
        (&stage["violations"][0]["rule"], &stage["violations"][0]["producer"]),
        (&json!("partial-primitive"), &json!("tracers"))
    );
    let emitters: Value = serde_json::from_str(&get(&dashboard, "/api/stages/main/emitters").await.1).unwrap();
    assert_eq!((&emitters[0]["owner"], &emitters[0]["gate"]), (&json!(4), &json!("open")));
    assert_eq!(get(&dashboard, "/api/stages/other/emitters").await.0, 404);
}

#[tokio::test]
async fn an_operator_and_a_game_start_and_stop_a_recording_and_it_holds_reported_violations() {
    use emberline_sdk::Event;
    let folder = tempfile::tempdir().unwrap();
    let recording = emberline_daemon::Recording { automatic: false, ..replay::recording_to(folder.path()) };
    let (daemon, plain) = (Daemon::start(Config { recording: Some(recording), ..config() }).unwrap(), daemon());
    let (dashboard, client, route) =
        (dashboard(&daemon).await, game(&daemon.url()).await, "/api/stages/main/recording");
    let send = async |client: &Client, events: Vec<Event>| {
        events.into_iter().for_each(|event| _ = client.send(event).unwrap());
        client.flush().await.unwrap()
    };
    assert_eq!(ask(&dashboard, "PUT", "/api/stages/other/recording").await.0, 404);
    assert_eq!(ask(&dashboard, "PUT", route).await.0, 204);
    let mut watcher = Watcher::new(&daemon.url(), None).await;
    watcher.until("a frame", |watcher| watcher.replica.tick().is_some()).await;
    let violation = emberline_proto::v1::Violation { rule: "rule".into(), producer: "smoke".into(), tick: 1, count: 3 };
    watcher.remote.report(0, Default::default(), || vec![violation]);
    eventually("the report", async || (daemon.monitor().status().stages[0].tripwires > 0).then_some(())).await;
    send(&client, vec![Event::marker("first")]).await;
    assert!(get(&dashboard, "/metrics").await.1.contains("emberline_recording{stage=\"main\"} 1"));
    assert_eq!(ask(&dashboard, "DELETE", route).await.0, 204);
    for events in [
        vec![Event::marker("unrecorded")],
        vec![Event::record(true), Event::marker("second")],
        vec![Event::record(false)],
    ] {
        assert_eq!(send(&client, events).await, []);
    }
    daemon.stop().await;
    let held = replay::files(folder.path()).into_iter().map(|file| {
        let info =
            emberline_recording::tools::info(&emberline_recording::Recording::open(&file).unwrap(), |_| {}).unwrap();
        (info.markers.iter().map(|marker| &*marker.label).collect::<String>(), info.tripwires, info.cut)
    });
    assert_eq!(held.collect::<Vec<_>>(), [("first".into(), 3, false), ("second".into(), 0, false)]);

    let refusals = send(&game(&plain.url()).await, vec![Event::record(true), Event::marker("")]).await;
    assert!(refusals[0].message.contains("--record") && refusals[1].message.contains("label"), "{refusals:?}");
}

#[tokio::test]
async fn idle_connections_make_room_for_a_probe_and_do_not_push_out_a_live_page() {
    let limits = emberline_daemon::Limits { http_connections_max: 4.try_into().unwrap(), ..Default::default() };
    let daemon = Daemon::start(Config { limits, ..config() }).unwrap();
    let dashboard = dashboard(&daemon).await;
    let connect = async || tokio::net::TcpStream::connect(dashboard.address()).await.unwrap();
    let mut page = connect().await;
    page.write_all(b"GET /api/live HTTP/1.0\r\n\r\n").await.unwrap();
    page.read_u8().await.unwrap();

    let mut idle = Vec::new();
    for _ in 0..20 {
        idle.push(connect().await);
    }
    assert_eq!(get(&dashboard, "/healthz").await.0, 200);
    // The page and the probe leave room for two of the twenty.
    assert_eq!(daemon.monitor().status().limits_reached["http_connections_max"], 18);
    assert_eq!(idle[17].read(&mut [0]).await.unwrap(), 0);
    let mut heard = Vec::new();
    while !heard.ends_with(b"\"http_connections_max\":18") {
        heard.push(page.read_u8().await.unwrap());
    }
}

#[tokio::test]
async fn a_connection_that_never_finishes_its_request_is_closed() {
    let daemon = daemon();
    let dashboard = dashboard(&daemon).await;
    let mut stream = tokio::net::TcpStream::connect(dashboard.address()).await.unwrap();
    stream.write_all(b"GET /healthz HTTP/1.1\r\n\r\nGET /hea").await.unwrap();
    let mut answers = String::new();
    tokio::time::timeout(crate::PATIENCE, stream.read_to_string(&mut answers)).await.unwrap().unwrap();
    assert!(answers.starts_with("HTTP/1.1 200"), "{answers}");
}

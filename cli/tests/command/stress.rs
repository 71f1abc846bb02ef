//! A daemon's own process under stalled viewers, a flood of events, and endless comings and goings.

use std::ops::Range;
use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1;
use emberline_proto::v1::hello::Role;
use emberline_sdk::{Event, Handle, Options, Spawn};
use emberline_transport::{Session, Transport, Url, connect};
use emberline_viewer::{Remote, Update};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::harness::{Daemon, Folder, wait_until};

const MEBIBYTE: f64 = 1_048_576.0;

fn resident_bytes(daemon: &Daemon) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.process.child.id())).unwrap();
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    let kibibytes: f64 = field.trim().strip_suffix(" kB").unwrap().parse().unwrap();
    kibibytes * 1024.0
}

/// Starts a daemon in `folder`, with these lines as its table `[limits]`.
fn daemon_with_limits(folder: Folder, limits: &str, flags: &[&str]) -> Daemon {
    folder.write("daemon.toml", format!("version = 1\n[limits]\n{limits}"));
    Daemon::start(folder, &[&["--config", "daemon.toml"], flags].concat()).without_log()
}

fn view_of_everything() -> v1::SetView {
    v1::SetView { everything: true, ..Default::default() }
}

/// A game server that has spawned one effect, with id 1.
fn game_playing(daemon: &Daemon, stage: &str, effect: &str) -> Handle {
    let game = Handle::start(&daemon.stage_url(stage).to_string(), Options::named("test")).unwrap();
    game.send(Spawn::new(effect).id(1)).unwrap();
    game.flush(Duration::from_secs(30)).unwrap();
    game
}

/// A viewer that keeps up, and notes what it gets.
struct HealthyViewer {
    remote: Remote,
    /// The tick of each frame.
    ticks: Vec<u64>,
    /// The number of updates that were not frames, each of which starts a stream.
    streams: u32,
}

impl HealthyViewer {
    async fn connect(url: &Url) -> Self {
        Self { remote: Remote::connect(url, view_of_everything()).await.unwrap(), ticks: Vec::new(), streams: 0 }
    }

    fn poll(&mut self) {
        while let Some(update) = self.remote.poll().unwrap() {
            match update {
                Update::Frame { frame, .. } => self.ticks.push(frame.tick),
                _ => self.streams += 1,
            }
        }
    }
}

/// Reads a stalled viewer of `plaza` until it holds the whole scene at tick `now`, and returns how many frames that took.
async fn catch_up(viewer: &mut Remote, now: u64, deadline: Instant) -> u64 {
    let mut replica = Replica::default();
    let mut frames = 0;
    while replica.tick().is_none_or(|tick| tick.0 < now) || replica.particles() < 9000 {
        match viewer.poll().unwrap() {
            Some(Update::Frame { frame, .. }) => {
                replica.apply(*frame).unwrap();
                replica.play_to(0.0);
                frames += 1;
            }
            Some(_) => replica = Replica::default(),
            None => sleep(Duration::from_millis(2)).await,
        }
        assert!(Instant::now() < deadline, "the viewer never came back to now");
    }
    frames
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_and_twenty_viewers_stalled_for_a_minute_cost_another_stage_no_frame_and_the_daemon_bounded_memory() {
    const EVENTS_PER_SECOND_MAX: f64 = 1000.0;
    let daemon = daemon_with_limits(Folder::empty(), "events_per_second = 1000\nbacklog_bytes_max = 1_048_576", &[]);
    let calm_game = game_playing(&daemon, "calm", "fountain");
    let flooding_game = game_playing(&daemon, "busy", "plaza");
    let bytes_before = resident_bytes(&daemon);
    let mut stalled = Vec::new();
    for transport in [Transport::Quic, Transport::WebSocket].repeat(10) {
        let url = Url { transport: Some(transport), ..daemon.stage_url("busy") };
        stalled.push(Remote::connect(&url, view_of_everything()).await.unwrap());
    }
    let mut healthy = HealthyViewer::connect(&daemon.stage_url("calm")).await;

    let start = Instant::now();
    let mut events_offered = 0.0;
    let mut bytes_halfway = None;
    while start.elapsed() < Duration::from_secs(60) {
        while events_offered < 10.0 * EVENTS_PER_SECOND_MAX * start.elapsed().as_secs_f64() {
            // A full queue refuses some.
            _ = flooding_game.send(Event::set_parameter(1, "opacity", 1.0));
            events_offered += 1.0;
        }
        healthy.poll();
        if bytes_halfway.is_none() && start.elapsed().as_secs() >= 30 {
            bytes_halfway = Some(resident_bytes(&daemon));
        }
        sleep(Duration::from_millis(10)).await;
    }
    let [before, halfway, after] =
        [bytes_before, bytes_halfway.unwrap(), resident_bytes(&daemon)].map(|bytes| bytes / MEBIBYTE);
    println!("resident MiB: {before:.0} before, {halfway:.0} halfway, {after:.0} after");

    assert_eq!(healthy.streams, 1);
    assert!(healthy.ticks.len() > 1000);
    assert!(healthy.ticks.windows(2).all(|pair| pair[1] == pair[0] + 1));
    assert!(calm_game.status().connected);

    assert!(after - before < 21.0 * (1.0 + 4.0) + 2.0 * 13.0);
    assert!(after - halfway < 16.0);

    let busy_metric = |name: &str| daemon.metric(&format!("{name}{{stage=\"busy\"}}"));
    assert!(busy_metric("events_total") < EVENTS_PER_SECOND_MAX * (start.elapsed().as_secs_f64() + 2.0));
    assert!(busy_metric("resyncs_total") >= 20.0);
    assert!(daemon.metric("limits_reached_total{limit=\"events_per_second\"}") > 0.0);
    assert!(flooding_game.status().dropped > 0);

    let now = busy_metric("ticks_total") as u64;
    for viewer in &mut stalled[..2] {
        let frames = catch_up(viewer, now, start + Duration::from_secs(150)).await;
        assert!(frames < now / 2, "on {} it played {frames} of {now} ticks instead of jumping", viewer.transport());
    }
}

/// One short visit: by a game server that leaves its stage behind if `number` is even, or else by a viewer that opens a view.
async fn come_and_go(url: Url, number: u32) {
    let role = if number.is_multiple_of(2) { Role::GameServer } else { Role::Viewer };
    let hello = v1::Hello {
        version: role.version(),
        role: role.into(),
        name: number.to_string(),
        session: number.into(),
        ..Default::default()
    };
    let transport = if number.is_multiple_of(3) { Transport::WebSocket } else { Transport::Quic };
    let url = Url { stage: format!("match-{}", number / 100), transport: Some(transport), ..url };
    // On a busy machine, one of forty handshakes at once can time out. Real clients try again too.
    let mut attempts_left = 3;
    let mut session = loop {
        match connect(&url, hello.clone()).await {
            Err(error) if error.is_transient() && attempts_left > 0 => attempts_left -= 1,
            outcome => break outcome.unwrap(),
        }
    };
    if role == Role::Viewer {
        Session::send(&mut session.sender, v1::client_message::Kind::SetView(view_of_everything())).await.unwrap();
    }
    session.close().await;
}

/// Makes the visits with these numbers, forty at a time.
async fn visit_many(url: &Url, numbers: Range<u32>) {
    const AT_ONCE: u32 = 40;
    let mut visitors = JoinSet::new();
    for visitor in 0..AT_ONCE {
        let url = url.clone();
        let own_numbers = numbers.clone().filter(move |number| number % AT_ONCE == visitor);
        visitors.spawn(async move {
            for number in own_numbers {
                come_and_go(url.clone(), number).await;
            }
        });
    }
    visitors.join_all().await;
}

/// Waits until the daemon has no connection, no stage, and no more tasks than it had at its start.
async fn wait_until_idle(daemon: &Daemon, tasks_at_start: f64) {
    let start = Instant::now();
    while daemon.metric("tasks") > tasks_at_start
        || daemon.metric("connections") > 0.0
        || daemon.get("/metrics").contains("stage=")
    {
        assert!(start.elapsed().as_secs() < 60, "{}", daemon.get("/metrics"));
        sleep(Duration::from_millis(100)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_thousand_connections_leave_no_task_memory_or_label_behind() {
    let daemon = daemon_with_limits(Folder::empty(), "stage_idle_seconds = 1", &[]);
    let tasks_at_start = daemon.metric("tasks");
    let mebibytes_after = async |visits| {
        visit_many(&daemon.stage_url(""), visits).await;
        wait_until_idle(&daemon, tasks_at_start).await;
        resident_bytes(&daemon) / MEBIBYTE
    };
    let warmed_up = mebibytes_after(0..2000).await;
    let at_end = mebibytes_after(2000..10_000).await;
    println!("resident MiB: {warmed_up:.1}, then {at_end:.1}");
    assert!(at_end - warmed_up < 8.0, "{warmed_up} MiB, then {at_end} MiB");
}

#[test]
fn an_overloaded_stage_stays_within_its_bytes_and_its_memory_returns_to_the_system_when_it_closes() {
    const BUDGET_BYTES: f64 = 64.0 * MEBIBYTE;
    let pile =
        "version = 1\n[[emitter]]\nemit = { initial = 500, max_live = 500 }\nbirth = { life = 60, speed = [0, 0.1] }";
    let limits = format!("stage_bytes_max = {BUDGET_BYTES}\ntick_percent_max = 0");
    let daemon = daemon_with_limits(Folder::with(&[("fx/pile.toml", pile)]), &limits, &["--effects", "fx"]);
    let game = Handle::start(&daemon.url, Options::named("test")).unwrap();
    let bytes_before = resident_bytes(&daemon);

    wait_until("the stage to shed", || {
        for _ in 0..50 {
            game.send(Spawn::new("pile")).unwrap();
        }
        game.flush(Duration::from_secs(60)).unwrap();
        assert!(daemon.metric("daemon_particle_bytes") <= BUDGET_BYTES);
        daemon.metric("particles_shed_total{stage=\"main\"}") > 0.0
    });
    let grown = resident_bytes(&daemon) - bytes_before;
    assert!((BUDGET_BYTES / 4.0..2.0 * BUDGET_BYTES).contains(&grown), "it grew by {grown} bytes");

    game.send(Event::close_stage()).unwrap();
    wait_until("the memory to return", || resident_bytes(&daemon) - bytes_before < grown / 4.0);
}

//! A daemon's own process under stalled viewers, a flood of events, and endless comings and goings.

use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1;
use emberline_sdk::{Event, Handle, Options, Spawn};
use emberline_transport::{Session, Url, connect};
use emberline_viewer::{Remote, Update};
use tokio::time::sleep;

use super::*;

const MIB: f64 = 1_048_576.0;

impl Served {
    fn resident_bytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.daemon.0.id())).unwrap();
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok())
            .unwrap()
            * 1024.0
    }

    fn with_limits(limits: &str) -> Self {
        serve_in(
            folder_with(&[("daemon.toml", &format!("version = 1\n[limits]\n{limits}"))]),
            &["--config", "daemon.toml"],
        )
        .without_log()
    }
}

fn everything() -> v1::SetView {
    v1::SetView { everything: true, ..Default::default() }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_and_twenty_viewers_stalled_for_a_minute_cost_another_stage_no_frame_and_the_daemon_bounded_memory() {
    const LIMIT: f64 = 1000.0;
    let served = Served::with_limits("events_per_second = 1000\nbacklog_bytes_max = 1_048_576");
    let [calm, flood] = [("calm", "fountain"), ("busy", "plaza")].map(|(stage, effect)| {
        let game = Handle::start(&served.stage(stage).to_string(), Options::named("test")).unwrap();
        game.send(Spawn::new(effect).id(1)).unwrap();
        game.flush(Duration::from_secs(30)).map(|()| game).unwrap()
    });
    let (before, mut stalled) = (served.resident_bytes(), Vec::new());
    for _ in 0..20 {
        stalled.push(Remote::connect(&served.stage("busy"), everything()).await.unwrap());
    }
    let (mut healthy, mut ticks, mut streams) =
        (Remote::connect(&served.stage("calm"), everything()).await.unwrap(), Vec::new(), 0);
    let (start, mut offered, mut halfway) = (Instant::now(), 0.0, None);
    while start.elapsed() < Duration::from_secs(60) {
        while offered < 10.0 * LIMIT * start.elapsed().as_secs_f64() {
            // A full queue refuses some.
            _ = flood.send(Event::set_parameter(1, "opacity", 1.0));
            offered += 1.0;
        }
        while let Some(update) = healthy.poll().unwrap() {
            match update {
                Update::Frame { frame, .. } => ticks.push(frame.tick),
                _ => streams += 1,
            }
        }
        halfway = halfway.or_else(|| (start.elapsed().as_secs() >= 30).then(|| served.resident_bytes()));
        sleep(Duration::from_millis(10)).await;
    }
    let (after, busy) = (served.resident_bytes(), |name: &str| served.metric(&format!("{name}{{stage=\"busy\"}}")));
    println!(
        "resident MiB: {:.0} before, {:.0} halfway, {:.0} after",
        before / MIB,
        halfway.unwrap() / MIB,
        after / MIB
    );
    assert!(
        streams == 1
            && ticks.len() > 1000
            && ticks.windows(2).all(|pair| pair[1] == pair[0] + 1)
            && calm.status().connected
    );
    assert!(after - before < (21.0 * (1.0 + 4.0) + 2.0 * 13.0) * MIB && after - halfway.unwrap() < 16.0 * MIB);
    assert!(busy("events_total") < LIMIT * (start.elapsed().as_secs_f64() + 2.0) && busy("resyncs_total") >= 20.0);
    assert!(served.metric("limits_reached_total{limit=\"events_per_second\"}") > 0.0 && flood.status().dropped > 0);

    let (now, mut replica, mut applied) = (busy("ticks_total") as u64, Replica::default(), 0);
    while replica.tick().is_none_or(|tick| tick.0 < now) || replica.particles() < 9000 {
        match stalled[0].poll().unwrap() {
            Some(Update::Frame { frame, .. }) => applied += replica.apply(*frame).map(|()| 1).unwrap(),
            Some(_) => replica = Replica::default(),
            None => sleep(Duration::from_millis(2)).await,
        }
        assert!(start.elapsed().as_secs() < 150, "the viewer never came back to now");
    }
    assert!(applied < now / 2, "it played {applied} of {now} ticks instead of jumping");
}

/// A game server that leaves its stage behind, or a viewer that opens a view.
async fn come_and_go(url: Url, nth: u32) {
    let role = if nth.is_multiple_of(2) { v1::hello::Role::GameServer } else { v1::hello::Role::Viewer };
    let hello = v1::Hello {
        version: role.version(),
        role: role.into(),
        name: nth.to_string(),
        session: nth.into(),
        ..Default::default()
    };
    let url = Url { stage: format!("match-{}", nth / 100), ..url };
    // On a busy machine, forty handshakes at once can overflow the socket's buffer until one times out. Clients try again.
    let mut attempts_left = 3;
    let mut session = loop {
        match connect(&url, hello.clone()).await {
            Err(error) if error.is_passing() && attempts_left > 0 => attempts_left -= 1,
            outcome => break outcome.unwrap(),
        }
    };
    if role == v1::hello::Role::Viewer {
        Session::send(&mut session.sender, v1::client_message::Kind::SetView(everything())).await.unwrap();
    }
    session.close().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_thousand_connections_leave_no_task_memory_or_label_behind() {
    const AT_ONCE: u32 = 40;
    let served = Served::with_limits("stage_idle_seconds = 1");
    let (tasks, mut resident) = (served.metric("tasks"), Vec::new());
    for round in [0..2000, 2000..10_000] {
        let one_by_one = |lane: u32| {
            let (url, round) = (served.stage(""), round.clone());
            async move {
                for nth in round.filter(|nth| nth % AT_ONCE == lane) {
                    come_and_go(url.clone(), nth).await;
                }
            }
        };
        tokio::task::JoinSet::from_iter((0..AT_ONCE).map(one_by_one)).join_all().await;
        let start = Instant::now();
        while served.metric("tasks") > tasks
            || served.metric("connections") > 0.0
            || served.get("/metrics", "").contains("stage=")
        {
            assert!(start.elapsed().as_secs() < 60, "{}", served.get("/metrics", ""));
            sleep(Duration::from_millis(100)).await;
        }
        resident.push(served.resident_bytes() / MIB);
    }
    println!("resident MiB: {resident:.1?}");
    assert!(resident[1] - resident[0] < 8.0, "{resident:?} MiB");
}

#[test]
fn an_overloaded_stage_stays_within_its_bytes_and_its_memory_returns_to_the_system_when_it_closes() {
    const BUDGET: f64 = 64.0 * MIB;
    let pile =
        "version = 1\n[[emitter]]\nemit = { initial = 500, max_live = 500 }\nbirth = { life = 60, speed = [0, 0.1] }";
    let limits = format!("version = 1\n[limits]\nstage_bytes_max = {BUDGET}\ntick_percent_max = 0");
    let folder = folder_with(&[("fx/pile.toml", pile), ("daemon.toml", &limits)]);
    let served = serve_in(folder, &["--config", "daemon.toml", "--effects", "fx"]).without_log();
    let wait_for = |what: &str, is_done: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let game = Handle::start(&served.url, Options::named("test")).unwrap();
    let before = served.resident_bytes();

    wait_for("the stage to shed", &|| {
        for _ in 0..50 {
            game.send(Spawn::new("pile")).unwrap();
        }
        game.flush(Duration::from_secs(60)).unwrap();
        assert!(served.metric("daemon_particle_bytes") <= BUDGET);
        served.metric("particles_shed_total{stage=\"main\"}") > 0.0
    });
    let grown = served.resident_bytes() - before;
    assert!((BUDGET / 4.0..2.0 * BUDGET).contains(&grown), "it grew by {grown} bytes");

    game.send(Event::close_stage()).unwrap();
    wait_for("the memory to return", &|| served.resident_bytes() - before < grown / 4.0);
}

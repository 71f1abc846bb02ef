//! Stress tests: bad links, outages and limits.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use emberline_daemon::{Config, Daemon, Limits};
use emberline_effects::Library;
use emberline_proto::v1::{self, client_message::Kind, goodbye::Reason};
use emberline_sdk::{Client, Event, Handle, Move, Options, Owner, RefusalReason, Spawn, Water};
use emberline_transport::{Error, Transport, Url};
use emberline_viewer::Remote;

use crate::fixture::bad_link::BadLink;
use crate::fixture::tcp_link::TcpLink;
use crate::fixture::{
    WAIT_MAX, Watcher, browser, config, connect_game, eventually, first_stage_status, flush_refusals, send_all,
    start_daemon, start_daemon_with_limits, view_of, wait_until,
};

const PLAZA_ID: u64 = 1;
const TORCH_ID: u64 = 3;

/// What a viewer got over a bad link.
#[derive(Debug)]
struct Reception {
    /// The number of times that its stream was replaced.
    resyncs: usize,
    /// The fewest of the plaza's sources that it held, once it had had ten seconds to settle.
    plaza_sources_min: usize,
}

/// Watches for twenty seconds over a link, and checks twice a second that the torch is in view.
async fn watch_over(link: &str, url: Url, daemon: &Daemon) -> Reception {
    let mut watcher = Watcher::connect(&url).await;
    watcher.until("a first source", |watcher| !watcher.owners().is_empty()).await;
    let first_tick = watcher.replica.tick().unwrap().0;
    let settled_tick = first_tick + 600;
    let end_tick = first_tick + 1200;

    let mut plaza_sources_min = usize::MAX;
    let mut lag_ticks_max = 0;
    for tick in (first_tick..end_tick).step_by(30) {
        watcher.until("a later frame", |watcher| watcher.replica.tick().is_some_and(|now| now.0 >= tick)).await;
        let owners = watcher.owners();
        assert!(owners.contains(&TORCH_ID), "the {link} link lacks the torch at tick {tick}");
        if tick >= settled_tick {
            let plaza_sources = owners.iter().filter(|&&owner| owner == PLAZA_ID).count();
            plaza_sources_min = plaza_sources_min.min(plaza_sources);
            // A stage posts its status after its frames, so a viewer can be ahead of it.
            let lag_ticks = first_stage_status(daemon).tick.saturating_sub(tick);
            lag_ticks_max = lag_ticks_max.max(lag_ticks);
        }
    }
    let resyncs = watcher.streams - 1;
    println!("{link}: {resyncs} resyncs, at least {plaza_sources_min} sources, at most {lag_ticks_max} ticks behind");
    Reception { resyncs, plaza_sources_min }
}

#[tokio::test(flavor = "multi_thread")]
async fn plaza_plays_on_with_what_fits_a_thin_a_lossy_or_a_narrow_path_and_the_important_comes_first() {
    let daemon = Daemon::start(Config::new(Arc::new(Library::starter()))).unwrap();
    let client = connect_game(&daemon.url()).await;
    client.send(Spawn::new("plaza").id(PLAZA_ID)).unwrap();
    client.send(Spawn::new("sparks").id(2).scale(0.1).priority(5)).unwrap();
    client.send(Spawn::new("torch").id(TORCH_ID).scale(0.1).priority(9)).unwrap();
    wait_until("a full plaza", async || first_stage_status(&daemon).tick > 180).await;

    let distant = BadLink { delay: Duration::from_millis(50), ..BadLink::PERFECT };
    let thin_link = BadLink { bits_per_second: 500_000, ..distant };
    let lossy_link = BadLink { loss_percent: 5, ..distant };
    // This is the least MTU of IPv6, less its header of 40 bytes and UDP's of 8.
    let narrow_link = BadLink { packet_bytes_max: 1280 - 48, ..BadLink::PERFECT };
    let url = daemon.url();
    let tcp_link = TcpLink::to(&url).await;
    tcp_link.set_rate(thin_link.bits_per_second);
    let (thin, thin_tcp, lossy, narrow) = tokio::join!(
        watch_over("thin", thin_link.proxy_to(&url).await, &daemon),
        watch_over("thin TCP", tcp_link.url.clone(), &daemon),
        watch_over("lossy", lossy_link.proxy_to(&url).await, &daemon),
        watch_over("narrow", narrow_link.proxy_to(&url).await, &daemon),
    );

    // The plaza has 50 sources. Small packets cost none of them, and a thin link sheds some without a resync.
    for thin in [thin, thin_tcp] {
        assert_eq!(thin.resyncs, 0, "{thin:?}");
        assert!((3..30).contains(&thin.plaza_sources_min), "{thin:?}");
    }
    assert!(lossy.resyncs <= 1, "{lossy:?}");
    assert!(lossy.plaza_sources_min >= 1, "{lossy:?}");
    assert_eq!(narrow.resyncs, 0, "{narrow:?}");
    assert_eq!(narrow.plaza_sources_min, 50, "{narrow:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_that_emits_through_an_outage_stays_bounded_counts_its_drops_and_gets_its_world_back() {
    // The state folder keeps the certificate, so that the second daemon has the first one's URL.
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first_daemon = Daemon::start(config.clone()).unwrap();
    let url = first_daemon.url();
    let game = Handle::start(&url.to_string(), Options::named("test")).unwrap();
    game.send(Owner::new(1).position([1.0, 0.0, 0.0])).unwrap();
    game.send(Spawn::new("drip").id(2).attach(1, "")).unwrap();
    game.send(Spawn::new("drip").id(3)).unwrap();
    game.send(Water::new(1, [50.0, 1.0, 0.0], [4.0; 2])).unwrap();
    game.send(Event::ground(Some(-3.0))).unwrap();
    tokio::task::block_in_place(|| game.flush(WAIT_MAX)).unwrap();

    first_daemon.stop().await;
    wait_until("the outage", async || game.status().fault.is_some()).await;
    game.send(Event::kill(3)).unwrap();
    game.send(Spawn::new("drip").id(4)).unwrap();
    for step in 1..=400_000 {
        game.send(Event::trigger(1, "hit", 1.0)).unwrap();
        game.send(Move::new(1).position([f64::from(step) / 1e4, 0.0, 0.0])).unwrap();
    }

    // The SDK's queue holds 16 MiB. Moves of one owner merge, and the oldest triggers make room for the newest.
    let status = game.status();
    assert!(status.bytes < 17 << 20, "{status:?}");
    assert!(status.dropped > 250_000, "{status:?}");
    assert!(status.merged > 399_000, "{status:?}");
    assert!(game.flush(Duration::from_millis(10)).is_err());

    let same_port = Config { listen: url.address().parse().unwrap(), ..config };
    let _second_daemon = eventually("the port", async || Daemon::start(same_port.clone()).ok()).await;
    tokio::task::block_in_place(|| game.flush(WAIT_MAX)).unwrap();

    // The water's owner is 0. Instance 3 was killed during the outage, and 4 spawned.
    let mut watcher = Watcher::connect(&url).await;
    let is_restored = |watcher: &Watcher| BTreeSet::from_iter(watcher.owners()) == [0, 2, 4].into();
    watcher.until("the lasting effects and the water", is_restored).await;
    let attached = watcher.replica.sources().find(|source| source.header().owner == 2).unwrap();
    // The last move was to 400,000 / 10,000 m.
    assert_eq!(attached.placement(0.0).anchor.x, 40.0);
    assert_eq!(watcher.replica.ground(), Some(-3.0));
    assert_eq!(game.status().restorations, 1);
}

#[tokio::test]
async fn games_share_a_stage_and_ids_and_one_that_lingers_takes_only_its_own_instances_with_it() {
    let daemon = start_daemon();
    let lingering_options = Options::named("other").linger(Duration::from_secs(1));
    let lingering = Client::connect(&daemon.url().to_string(), lingering_options).await.unwrap();
    let lasting = connect_game(&daemon.url()).await;

    for (client, x) in [(lingering, 1.0), (lasting, 2.0)] {
        client.send(Spawn::new("drip").id(7).position([x, 0.0, 0.0])).unwrap();
        assert_eq!(client.flush().await, Ok(Vec::new()));
        client.close().await;
    }

    let mut watcher = Watcher::connect(&daemon.url()).await;
    let anchors_x = |watcher: &Watcher| -> Vec<f64> {
        watcher.replica.sources().map(|source| source.placement(0.0).anchor.x).collect()
    };
    watcher.until("only the lasting game's instance", |watcher| anchors_x(watcher) == [2.0]).await;
}

#[tokio::test]
async fn each_limit_turns_away_or_slows_only_what_passes_it_and_is_counted() {
    let daemon = start_daemon_with_limits(Limits {
        address_connections_max: 3,
        views_max: 1,
        instances_max: 3,
        children_max: 1,
        event_bytes_max: 100,
        view_starts_per_second: 1.try_into().unwrap(),
        viewer_messages_per_second: 2.try_into().unwrap(),
        asset_bytes_per_second: 1.try_into().unwrap(),
        handshake_seconds: 2.try_into().unwrap(),
        ..Limits::default()
    });
    let until_counted = async |limit: &str| {
        wait_until(limit, async || daemon.monitor().status().limits_reached.contains_key(limit)).await;
    };

    // A client that tried a second transport would take a second place for a moment.
    let url = Url { transport: Some(Transport::Quic), ..daemon.url() };
    let client = connect_game(&url).await;
    let drip = || Spawn::new("drip");
    let events: [Event; 6] = [
        drip().id(1).into(),
        drip().attach(1, "").into(),
        drip().attach(1, "").into(), // A second child.
        drip().into(),
        drip().into(),                   // A fourth instance.
        Event::marker(&"x".repeat(120)), // Over 100 bytes.
    ];
    send_all(&client, events);
    assert_eq!(flush_refusals(&client).await, [3, 5, 6].map(|sequence| (sequence, RefusalReason::Limit)));

    // With the game's, these are the three connections that one address may have. The silent one then times out.
    let silent = browser::open_session(&daemon).await.unwrap();
    let mut watcher = Watcher::connect(&url).await;
    assert!(Remote::connect(&url, view_of(None)).await.is_err());
    until_counted("address_connections_max").await;
    until_counted("handshake_seconds").await;
    drop(silent);

    watcher.until("a source", |watcher| !watcher.owners().is_empty()).await;
    let texture = watcher.first_texture();
    assert!(watcher.remote.request(texture));
    until_counted("asset_bytes_per_second").await;

    // A burst of seeks is only slowed, but a second view ends the session.
    for seek in 0..4 {
        watcher.remote.send(Kind::Playhead(v1::Playhead { seek, live: true, ..Default::default() }));
    }
    watcher.remote.send(Kind::SetView(v1::SetView { view: 1, ..view_of(None) }));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::Limit, .. }));
    for limit in ["views_max", "view_starts_per_second", "viewer_messages_per_second"] {
        until_counted(limit).await;
    }
    assert_eq!(first_stage_status(&daemon).events_over_limit, 3);
}

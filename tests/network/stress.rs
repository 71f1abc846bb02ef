//! Bad links, outages and limits.

use emberline_daemon::Limits;
use emberline_proto::v1::{self, client_message::Kind, goodbye::Reason};
use emberline_sdk::{Event, Handle, Move, Owner, RefusalReason, Spawn, Water};
use emberline_transport::Error;

use super::path::Path;
use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn plaza_plays_on_with_what_fits_a_thin_a_lossy_or_a_narrow_path_and_the_important_comes_first() {
    let daemon = Daemon::start(Config::new(Arc::new(Library::starter()))).unwrap();
    let client = game(&daemon.url()).await;
    client.send(Spawn::new("plaza").id(1)).unwrap();
    client.send(Spawn::new("sparks").id(2).scale(0.1).priority(5)).unwrap();
    client.send(Spawn::new("torch").id(3).scale(0.1).priority(9)).unwrap();
    let stage = || daemon.monitor().status().stages.remove(0);
    eventually("a full plaza", async || (stage().tick > 180).then_some(())).await;
    // Returns its resyncs, and over its last ten seconds the fewest of plaza's sources and the greatest lag in ticks.
    let watch = async |path: Path| {
        let mut watcher = Watcher::new(&path.to(&daemon.url()).await, None).await;
        watcher.until("a first source", |watcher| !watcher.owners().is_empty()).await;
        let (start, mut fewest, mut lag) = (watcher.replica.tick().unwrap().0, usize::MAX, 0);
        for tick in (start..start + 1200).step_by(30) {
            watcher.until("a later frame", |watcher| watcher.replica.tick().is_some_and(|now| now.0 >= tick)).await;
            assert!(watcher.owners().contains(&3), "{path:?} lacks the torch at tick {tick}");
            if tick >= start + 600 {
                fewest = fewest.min(watcher.owners().iter().filter(|&&owner| owner == 1).count());
                // A stage posts its status after its frames, so a viewer can be ahead of it.
                lag = lag.max(stage().tick.saturating_sub(tick));
            }
        }
        println!("{path:?}: {} resyncs, at least {fewest} sources, at most {lag} ticks behind", watcher.streams - 1);
        (watcher.streams - 1, fewest, lag)
    };
    let far = Path { delay: Duration::from_millis(50), ..Path::CLEAR };
    let (thin, lossy, narrow) = tokio::join!(
        watch(Path { bits_per_second: 500_000, ..far }),
        watch(Path { loss_percent: 5, ..far }),
        watch(Path { packet_bytes_max: 1280 - 48, ..Path::CLEAR }),
    );
    assert!(
        matches!((thin, lossy, narrow), ((0, 3..30, _), (..=1, 1.., _), (0, 50, _))),
        "{thin:?} {lossy:?} {narrow:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_that_emits_through_an_outage_stays_bounded_counts_its_drops_and_gets_its_world_back() {
    let state = tempfile::tempdir().unwrap();
    let config = Config { state_dir: Some(state.path().into()), ..config() };
    let first = Daemon::start(config.clone()).unwrap();
    let (url, game) = (first.url(), Handle::start(&first.url().to_string(), Options::named("test")).unwrap());
    let before: [Event; 5] = [
        Owner::new(1).position([1.0, 0.0, 0.0]).into(),
        Spawn::new("drip").id(2).attach(1, "").into(),
        Spawn::new("drip").id(3).into(),
        Water::new(1, [50.0, 1.0, 0.0], [4.0; 2]).into(),
        Event::ground(Some(-3.0)),
    ];
    before.into_iter().for_each(|event| _ = game.send(event).unwrap());
    tokio::task::block_in_place(|| game.flush(PATIENCE)).unwrap();
    first.stop().await;
    eventually("the outage", async || game.status().fault).await;

    [Event::kill(3), Spawn::new("drip").id(4).into()].into_iter().for_each(|event| _ = game.send(event).unwrap());
    for nth in 1..=400_000 {
        game.send(Event::trigger(1, "hit", 1.0)).unwrap();
        game.send(Move::new(1).position([f64::from(nth) / 1e4, 0.0, 0.0])).unwrap();
    }
    let status = game.status();
    assert!(status.bytes < 17 << 20 && status.dropped > 250_000 && status.merged > 399_000, "{status:?}");
    assert!(game.flush(Duration::from_millis(10)).is_err());

    let again = Config { listen: url.address().parse().unwrap(), ..config };
    let _second = eventually("the port", async || Daemon::start(again.clone()).ok()).await;
    tokio::task::block_in_place(|| game.flush(PATIENCE)).unwrap();
    let mut watcher = Watcher::new(&url, None).await;
    watcher
        .until("the lasting effects and the water", |watcher| {
            std::collections::BTreeSet::from_iter(watcher.owners()) == [0, 2, 4].into()
        })
        .await;
    let aura = watcher.replica.sources().find(|source| source.header().owner == 2).unwrap().placement(0.0).anchor;
    assert_eq!((aura.x, watcher.replica.ground(), game.status().restorations), (40.0, Some(-3.0), 1));
}

#[tokio::test]
async fn games_share_a_stage_and_ids_and_one_that_lingers_takes_only_its_own_instances_with_it() {
    let daemon = daemon();
    let lingering = Client::connect(&daemon.url().to_string(), Options::named("other").linger(Duration::from_secs(1)))
        .await
        .unwrap();
    for (client, x) in [(lingering, 1.0), (game(&daemon.url()).await, 2.0)] {
        client.send(Spawn::new("drip").id(7).position([x, 0.0, 0.0])).unwrap();
        assert_eq!(client.flush().await, Ok(Vec::new()));
        client.close().await;
    }
    let mut watcher = Watcher::new(&daemon.url(), None).await;
    let places =
        |watcher: &Watcher| watcher.replica.sources().map(|source| source.placement(0.0).anchor.x).collect::<Vec<_>>();
    watcher.until("only the other's", |watcher| places(watcher) == [2.0]).await;
}

#[tokio::test]
async fn each_limit_turns_away_or_slows_only_what_passes_it_and_is_counted() {
    let few = 1.try_into().unwrap();
    let limits = Limits {
        address_connections_max: 3,
        views_max: 1,
        instances_max: 3,
        children_max: 1,
        event_bytes_max: 100,
        view_starts_per_second: few,
        viewer_messages_per_second: 2.try_into().unwrap(),
        asset_bytes_per_second: few,
        handshake_seconds: 2.try_into().unwrap(),
        ..Limits::default()
    };
    let daemon = Daemon::start(Config { limits, ..config() }).unwrap();
    let reached = async |limit: &str| {
        eventually(limit, async || daemon.monitor().status().limits_reached.get(limit).copied()).await
    };
    let (client, drip) = (game(&daemon.url()).await, Spawn::new("drip"));
    let events: [Event; 6] = [
        drip.clone().id(1).into(),
        drip.clone().attach(1, "").into(),
        drip.clone().attach(1, "").into(),
        drip.clone().into(),
        drip.into(),
        Event::marker(&"x".repeat(120)),
    ];
    events.into_iter().for_each(|event| _ = client.send(event));
    let refused: Vec<_> =
        client.flush().await.unwrap().iter().map(|refusal| (refusal.sequence, refusal.reason)).collect();
    assert_eq!(refused, [3, 5, 6].map(|number| (number, RefusalReason::Limit)));

    let silent = crate::webtransport::open(&daemon).await.unwrap();
    let mut watcher = Watcher::new(&daemon.url(), None).await;
    assert!(Remote::connect(&daemon.url(), view_of(None)).await.is_err());
    reached("address_connections_max").await;
    reached("handshake_seconds").await;
    drop(silent);
    watcher.until("a source", |watcher| !watcher.owners().is_empty()).await;
    assert!(watcher.remote.request(watcher.replica.sources().next().unwrap().look().texture()));
    reached("asset_bytes_per_second").await;
    (0..4)
        .for_each(|seek| watcher.remote.send(Kind::Playhead(v1::Playhead { seek, live: true, ..Default::default() })));
    watcher.remote.send(Kind::SetView(v1::SetView { view: 1, ..view_of(None) }));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::Limit, .. }));
    for limit in ["views_max", "view_starts_per_second", "viewer_messages_per_second"] {
        reached(limit).await;
    }
    assert_eq!(daemon.monitor().status().stages[0].events_over_limit, 3);
}

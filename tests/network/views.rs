//! Several views on one connection, layers, cues, and a stage that sleeps out of view.

use std::collections::BTreeMap;

use emberline_codec::Replica;
use emberline_proto::v1::{self, Camera, SetView};
use emberline_sdk::{Event, RefusalReason, Spawn};
use emberline_viewer::{Remote, Update};

use crate::fixture::{Watcher, connect_game, first_stage_status, start_daemon, view_of, wait_until};

#[tokio::test]
async fn views_on_one_connection_each_have_their_own_layers_and_fog() {
    const PLAIN_VIEW: u32 = 0;
    const FOGGY_VIEW: u32 = 7;
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    for (id, layer) in [(1, 0), (2, 1), (3, 2)] {
        client.send(Spawn::new("drip").id(id).layer(layer)).unwrap();
    }
    client.flush().await.unwrap();

    let mut remote = Remote::connect(&daemon.url(), view_of(None)).await.unwrap();
    let fog = v1::Fog { color: Some(v1::Color::default()), start: 0.0, end: 9.0 };
    remote.set_view(SetView { view: FOGGY_VIEW, layers: 1 << 2, fog: Some(fog), ..view_of(None) });
    let mut replicas = BTreeMap::<u32, Replica>::new();
    wait_until("both views", async || {
        while let Some(update) = remote.poll().unwrap() {
            if let Update::Frame { view, frame, .. } = update {
                replicas.entry(view).or_default().apply(*frame).unwrap();
            }
        }
        replicas.len() == 2
    })
    .await;

    // Every view gets layer 0, beside the layers that it asks for.
    let owners_in = |view: u32| -> Vec<u64> { replicas[&view].sources().map(|source| source.header().owner).collect() };
    assert_eq!(owners_in(PLAIN_VIEW), [1]);
    assert_eq!(owners_in(FOGGY_VIEW), [1, 3]);
    assert_eq!(replicas[&PLAIN_VIEW].environment().fog, None);
    assert_eq!(replicas[&FOGGY_VIEW].environment().fog, Some(fog));

    remote.close_view(FOGGY_VIEW);
    wait_until("the view to close", async || first_stage_status(&daemon).views == 1).await;
}

#[tokio::test]
async fn a_sound_hook_reaches_a_viewer_as_a_cue_with_a_position() {
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    let mut watcher = Watcher::connect(&daemon.url()).await;
    watcher.until_first_frame().await;

    client.send(Spawn::new("bell").position([1.0, 2.0, 3.0])).unwrap();

    // Taking cues removes them, so the wait looks at a copy.
    watcher.until("the cue", |watcher| watcher.replica.clone().take_cues().count() > 0).await;
    let cue = watcher.replica.take_cues().next().unwrap();
    assert_eq!(&*cue.sound, "bell");
    assert_eq!(cue.position, Some(v1::Position { x: 1.0, y: 2.0, z: 3.0 }));
}

#[tokio::test]
async fn a_stage_that_opts_in_runs_only_what_a_view_is_near() {
    let daemon = start_daemon();
    let client = connect_game(&daemon.url()).await;
    client.send(Event::sleep_out_of_view(true)).unwrap();
    client.send(Spawn::new("drip").id(1).position([0.0, 0.0, -5.0])).unwrap();
    client.send(Spawn::new("drip").id(2).position([0.0, 0.0, -500.0])).unwrap();
    client.send(v1::Event::from(v1::Watchers::default())).unwrap();
    let refusals = client.flush().await.unwrap();
    assert_eq!(refusals[0].reason, RefusalReason::UnknownEvent, "a game cannot say who watches");
    let gates = async || {
        let emitters = daemon.monitor().emitters("main").await.unwrap();
        emitters.iter().map(|emitter| emitter.gate).collect::<Vec<_>>()
    };
    wait_until("both to sleep", async || gates().await == ["frozen"; 2]).await;

    let at_origin = Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() };
    let mut watcher = Watcher::connect_with_view(&daemon.url(), view_of(Some(at_origin))).await;

    watcher.until("the near one", |watcher| watcher.owners() == [1]).await;
    assert_eq!(gates().await, ["open", "frozen"]);
}

//! Several views on one connection, layers, cues, and a stage that sleeps out of view.

use std::collections::BTreeMap;

use emberline_codec::Replica;
use emberline_proto::v1::{self, Camera, SetView};
use emberline_sdk::{Event, RefusalReason, Spawn};
use emberline_viewer::{Remote, Update};

use crate::{Watcher, daemon, eventually, game, view_of};

#[tokio::test]
async fn views_on_one_connection_each_have_their_own_layers_and_fog() {
    let daemon = daemon();
    let client = game(&daemon.url()).await;
    for layer in 0..3 {
        client.send(Spawn::new("drip").id(u64::from(layer) + 1).layer(layer)).unwrap();
    }
    client.flush().await.unwrap();
    let mut remote = Remote::connect(&daemon.url(), view_of(None)).await.unwrap();
    let fog = v1::Fog { color: Some(v1::Color::default()), start: 0.0, end: 9.0 };
    remote.set_view(SetView { view: 7, layers: 1 << 2, fog: Some(fog), ..view_of(None) });
    let mut replicas = BTreeMap::<u32, Replica>::new();
    eventually("both views", async || {
        while let Some(update) = remote.poll().unwrap() {
            if let Update::Frame { view, frame, .. } = update {
                replicas.entry(view).or_default().apply(*frame).unwrap();
            }
        }
        (replicas.len() == 2).then_some(())
    })
    .await;
    let seen = |view: u32| {
        (
            replicas[&view].sources().map(|source| source.header().owner).collect::<Vec<_>>(),
            replicas[&view].environment().fog,
        )
    };
    assert_eq!([seen(0), seen(7)], [(vec![1], None), (vec![1, 3], Some(fog))]);
    remote.close_view(7);
    eventually("the view to close", async || (daemon.monitor().status().stages[0].views == 1).then_some(())).await;
}

#[tokio::test]
async fn a_sound_hook_reaches_a_viewer_as_a_cue_with_a_position() {
    let daemon = daemon();
    let (client, mut watcher) = (game(&daemon.url()).await, Watcher::new(&daemon.url(), None).await);
    watcher.until("a frame", |watcher| watcher.replica.tick().is_some()).await;
    client.send(Spawn::new("bell").position([1.0, 2.0, 3.0])).unwrap();
    watcher.until("the cue", |watcher| watcher.replica.clone().take_cues().count() > 0).await;
    let cue = watcher.replica.take_cues().next().unwrap();
    assert_eq!((&*cue.sound, cue.position), ("bell", Some(v1::Position { x: 1.0, y: 2.0, z: 3.0 })));
}

#[tokio::test]
async fn a_stage_that_opts_in_runs_only_what_a_view_is_near() {
    let daemon = daemon();
    let client = game(&daemon.url()).await;
    client.send(Event::sleep_out_of_view(true)).unwrap();
    for (id, z) in [(1, -5.0), (2, -500.0)] {
        client.send(Spawn::new("drip").id(id).position([0.0, 0.0, z])).unwrap();
    }
    client.send(v1::Event::from(v1::Watchers::default())).unwrap();
    assert_eq!(client.flush().await.unwrap()[0].reason, RefusalReason::UnknownEvent, "a game cannot say who watches");
    let gates =
        async || daemon.monitor().emitters("main").await.unwrap().iter().map(|row| row.gate).collect::<Vec<_>>();
    eventually("both to sleep", async || (gates().await == ["frozen"; 2]).then_some(())).await;
    let mut watcher = Watcher::new(&daemon.url(), Some(Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() })).await;
    watcher.until("the near one", |watcher| watcher.owners() == [1]).await;
    assert_eq!(gates().await, ["open", "frozen"]);
}

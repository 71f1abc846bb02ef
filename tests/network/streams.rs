//! What viewers receive.

use emberline_codec::Source;
use emberline_daemon::{Config, Daemon, Limits};
use emberline_proto::AssetHash;
use emberline_proto::v1::Camera;
use emberline_sdk::Spawn;
use emberline_transport::Url;
use glam::Quat;

use crate::{Watcher, config, daemon, eventually, game};

#[tokio::test]
async fn a_viewer_that_joins_late_sees_the_effect_as_it_is_now_with_its_texture() {
    let daemon = daemon();
    let mut early = Watcher::new(&daemon.url(), None).await;
    let client = game(&daemon.url()).await;
    client.send(Spawn::new("drip")).unwrap();
    early.until("a full pool", |early| early.replica.particles() == 30).await;

    let mut late = Watcher::new(&daemon.url(), None).await;
    late.until("a first frame", |late| late.replica.tick().is_some()).await;
    early.until("the same tick", |early| early.replica.tick() == late.replica.tick()).await;
    assert_eq!(late.replica.particles(), 30);
    assert!(late.replica.sources().map(Source::keyframe).eq(early.replica.sources().map(Source::keyframe)));

    let (texture, unknown) =
        (late.replica.sources().next().unwrap().look().texture(), AssetHash::of_texture(b"unknown"));
    assert!(late.remote.request(texture) && late.remote.request(unknown));
    late.until("both answers", |late| late.textures.len() == 2).await;
    assert!(late.textures.contains(&(texture, true)) && late.textures.contains(&(unknown, false)));
}

#[tokio::test]
async fn each_view_gets_its_own_stage_and_what_its_own_camera_sees() {
    let daemon = daemon();
    let (main, other) = (daemon.url(), Url { stage: "other".into(), ..daemon.url() });
    let clients = [game(&main).await, game(&main).await, game(&other).await];
    for (client, (id, z)) in clients.iter().zip([(1, -50.0), (2, 50.0), (3, -50.0)]) {
        client.send(Spawn::new("drip").id(id).position([0.0, 0.0, z])).unwrap();
        client.flush().await.unwrap();
    }
    let facing = |yaw: f32| {
        Some(Camera { rotation: Some(Quat::from_rotation_y(yaw).into()), fov_y: 1.0, aspect: 1.0, ..Camera::default() })
    };
    for (url, yaw, owner) in [(&main, 0.0, 1), (&main, 3.0, 2), (&other, 0.0, 3)] {
        let mut watcher = Watcher::new(url, facing(yaw)).await;
        watcher.until("a first frame", |watcher| watcher.replica.tick().is_some()).await;
        assert_eq!(watcher.owners(), [owner]);
        watcher.remote.set_view(crate::view_of(facing(1.57)));
        watcher.until("an empty view", |watcher| watcher.owners().is_empty()).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_that_stops_reading_is_resynchronised_and_holds_nobody_up() {
    let limits = Limits { backlog_bytes_max: 100_000, ..Limits::default() };
    let daemon = Daemon::start(Config { limits, ..config() }).unwrap();
    let client = game(&daemon.url()).await;
    client.send(Spawn::new("flood")).unwrap();
    let mut stalled = Watcher::new(&daemon.url(), None).await;
    let stage = || daemon.monitor().status().stages.remove(0);
    let stalled_at = eventually("a resync", async || Some(stage()).filter(|stage| stage.resyncs > 0)).await;
    assert!(stalled_at.backlog_bytes < 1 << 20);

    client.send(Spawn::new("drip").id(7)).unwrap();
    assert_eq!(client.flush().await, Ok(Vec::new()));
    stalled
        .until("a new stream that shows the present", |stalled| stalled.streams > 1 && stalled.owners().contains(&7))
        .await;
    assert!(stalled.replica.tick().unwrap().0 >= stalled_at.tick);
}

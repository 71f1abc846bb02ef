//! What viewers receive: when they join late, through their own cameras, and when they stop reading.

use emberline_codec::Source;
use emberline_daemon::Limits;
use emberline_proto::AssetHash;
use emberline_proto::v1::{Camera, SetView};
use emberline_sdk::Spawn;
use emberline_transport::Url;
use glam::Quat;

use crate::fixture::{
    DRIP_PARTICLES, Watcher, connect_game, eventually, first_stage_status, start_daemon, start_daemon_with_limits,
    view_of,
};

#[tokio::test]
async fn a_viewer_that_joins_late_sees_the_effect_as_it_is_now_with_its_texture() {
    let daemon = start_daemon();
    let mut early = Watcher::connect(&daemon.url()).await;
    let client = connect_game(&daemon.url()).await;
    client.send(Spawn::new("drip")).unwrap();
    early.until("a full drip", |early| early.replica.particles() == DRIP_PARTICLES).await;

    let mut late = Watcher::connect(&daemon.url()).await;
    late.until_first_frame().await;
    early.until("the same tick", |early| early.replica.tick() == late.replica.tick()).await;

    assert_eq!(late.replica.particles(), DRIP_PARTICLES);
    let late_state: Vec<_> = late.replica.sources().map(Source::keyframe).collect();
    let early_state: Vec<_> = early.replica.sources().map(Source::keyframe).collect();
    assert_eq!(late_state, early_state);

    let texture = late.first_texture();
    let unknown = AssetHash::of_texture(b"unknown");
    assert!(late.remote.request(texture));
    assert!(late.remote.request(unknown));
    late.until("both answers", |late| late.textures.len() == 2).await;
    assert!(late.textures.contains(&(texture, true)));
    assert!(late.textures.contains(&(unknown, false)));
}

/// A view from the origin, which at a yaw of 0 faces −Z.
fn view_with_yaw(yaw: f32) -> SetView {
    let rotation = Some(Quat::from_rotation_y(yaw).into());
    view_of(Some(Camera { rotation, fov_y: 1.0, aspect: 1.0, ..Camera::default() }))
}

#[tokio::test]
async fn each_view_gets_its_own_stage_and_what_its_own_camera_sees() {
    let daemon = start_daemon();
    let main = daemon.url();
    let other = Url { stage: "other".into(), ..daemon.url() };
    let mut clients = Vec::new();
    for (url, id, z) in [(&main, 1, -50.0), (&main, 2, 50.0), (&other, 3, -50.0)] {
        let client = connect_game(url).await;
        client.send(Spawn::new("drip").id(id).position([0.0, 0.0, z])).unwrap();
        client.flush().await.unwrap();
        clients.push(client);
    }

    // A yaw of 3 faces nearly +Z, and one of 1.57 faces along X, where there is nothing.
    for (url, yaw, faced_owner) in [(&main, 0.0, 1), (&main, 3.0, 2), (&other, 0.0, 3)] {
        let mut watcher = Watcher::connect_with_view(url, view_with_yaw(yaw)).await;
        watcher.until_first_frame().await;
        assert_eq!(watcher.owners(), [faced_owner]);

        watcher.remote.set_view(view_with_yaw(1.57));
        watcher.until("an empty view", |watcher| watcher.owners().is_empty()).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_that_stops_reading_is_resynchronised_and_holds_nobody_up() {
    let daemon = start_daemon_with_limits(Limits { backlog_bytes_max: 100_000, ..Limits::default() });
    let client = connect_game(&daemon.url()).await;
    client.send(Spawn::new("flood")).unwrap();

    // A watcher reads only while the test waits on it.
    let mut stalled = Watcher::connect(&daemon.url()).await;
    let at_resync = eventually("a resync", async || {
        let stage = first_stage_status(&daemon);
        (stage.resyncs > 0).then_some(stage)
    })
    .await;
    assert!(at_resync.backlog_bytes < 1 << 20);

    client.send(Spawn::new("drip").id(7)).unwrap();
    assert_eq!(client.flush().await, Ok(Vec::new()));
    let shows_the_present = |watcher: &Watcher| watcher.streams > 1 && watcher.owners().contains(&7);
    stalled.until("a new stream that shows the present", shows_the_present).await;
    assert!(stalled.replica.tick().unwrap().0 >= at_resync.tick);
}

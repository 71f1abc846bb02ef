//! A viewer holds its picture, and draws no new one, while nothing that the picture depends on changes.

use emberline_daemon::Config;
use emberline_sdk::{Event, Move};
use emberline_viewer::{Input, LinkOptions, PlaybackOptions, Settings, Start};

use super::spectator::{Spectator, settings};
use super::stage::{RED, red_library, start_playing};
use crate::fixture::recordings::{files_in, recording_to, start_replay_daemon};
use crate::fixture::{first_stage_status, wait_until};

/// Checks that the very next step draws, and that the picture is then held again.
async fn assert_redraws(spectator: &mut Spectator, change: &str) {
    assert!(spectator.step(), "{change} drew nothing");
    spectator.until_held().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_still_scene_draws_nothing_until_the_camera_the_size_a_probe_or_the_scene_changes() {
    let (daemon, client) = start_playing("mark", Config::new(red_library())).await;
    let mut spectator = Spectator::connect(&daemon.url()).await;
    spectator.until_held().await;

    let before = spectator.summary();
    spectator.until("two heartbeats", |spectator| spectator.summary().frames >= before.frames + 2).await;
    let after = spectator.summary();
    assert_eq!(after.draws, 1, "{after:?}");
    assert!(after.frames_held > before.frames_held, "{after:?}");
    assert_eq!(after.frames_drawn, before.frames_drawn);

    spectator.console.input(Input::Zoom(1.0));
    assert_redraws(&mut spectator, "a zoom").await;
    spectator.resize([200, 96]);
    assert_redraws(&mut spectator, "a new size").await;
    spectator.press("1");
    assert_redraws(&mut spectator, "a probe").await;
    spectator.press("?");
    assert_redraws(&mut spectator, "the help").await;

    spectator.toggle_overlays();
    spectator.until_held().await;
    for event in [Move::new(1).position([1.0, 0.0, 0.0]).into(), Event::kill(1)] {
        let old_picture = spectator.screen.read().unwrap();
        client.send(event).unwrap();
        spectator.until("the change to show", |spectator| spectator.screen.read().unwrap() != old_picture).await;
        spectator.until_held().await;
    }
    assert_eq!(spectator.summary().draws, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_replay_of_live_particles_is_held_and_a_step_draws_it_once() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config { recording: Some(recording_to(folder.path())), ..Config::new(red_library()) };
    let (recorder, _client) = start_playing("lamp", config).await;
    wait_until("a second and a half", async || first_stage_status(&recorder).tick > 90).await;
    recorder.stop().await;
    let daemon = start_replay_daemon(folder.path());
    let url = daemon.replay_url(&files_in(folder.path())[0]);
    let playback = PlaybackOptions { start: Some(Start::Before(0.3)), paused: true, ..PlaybackOptions::default() };
    let mut spectator =
        Spectator::connect_with(&url, Settings { playback, ..settings() }, LinkOptions::default()).await;
    spectator.until_held().await;
    let before = spectator.summary();
    assert!(before.particles > 0);
    assert_eq!(spectator.middle_color(), RED);

    spectator.press(".");
    spectator.until("the next tick", |spectator| spectator.summary().tick > before.tick).await;
    spectator.until_held().await;

    assert_eq!(spectator.summary().frames_drawn, before.frames_drawn + 1);
}

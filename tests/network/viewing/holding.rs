//! Held frames.

use emberline_sdk::{Event, Move};
use emberline_viewer::Cue;

use super::*;
use crate::replay::{files, recording_to};

impl Spectator {
    /// Waits until a whole scene has been held many times in a row.
    async fn comes_to_rest(&mut self) {
        let mut held = 0;
        eventually("a hold", async || {
            held = if self.step() || !self.console.player().is_ready() { 0 } else { held + 1 };
            (held > 250).then_some(())
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_still_scene_draws_nothing_until_the_camera_the_size_a_probe_or_the_scene_changes() {
    let (daemon, client) = stage_with("mark", Config::new(red_library())).await;
    let mut spectator = Spectator::new(&daemon.url()).await;
    spectator.comes_to_rest().await;
    let before = spectator.summary();
    spectator.until("two heartbeats", |spectator| spectator.summary().frames >= before.frames + 2).await;
    let after = spectator.summary();
    assert!(after.draws == 1 && after.frames_held > before.frames_held, "{after:?}");
    assert_eq!(after.frames_drawn, before.frames_drawn);

    let changes: [fn(&mut Spectator); 4] = [
        |spectator| _ = spectator.console.input(Input::Zoom(1.0)),
        |spectator| (spectator.size, spectator.screen) = ([200, 96], Offscreen::new(&GPU, [200, 96]).unwrap()),
        |spectator| spectator.press("1"),
        |spectator| spectator.press("?"),
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        change(&mut spectator);
        assert!(spectator.step(), "change {nth}");
        spectator.comes_to_rest().await;
    }
    spectator.press("h");
    spectator.comes_to_rest().await;
    for event in [Move::new(1).position([1.0, 0.0, 0.0]).into(), Event::kill(1)] {
        let picture = spectator.screen.read().unwrap();
        client.send(event).unwrap();
        spectator.until("the change to show", |spectator| spectator.screen.read().unwrap() != picture).await;
        spectator.comes_to_rest().await;
    }
    assert_eq!(spectator.summary().draws, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_replay_of_live_particles_is_held_and_a_step_draws_it_once() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config { recording: Some(recording_to(folder.path())), ..Config::new(red_library()) };
    let (recorder, _client) = stage_with("lamp", config).await;
    eventually("a second", async || (recorder.monitor().status().stages[0].tick > 90).then_some(())).await;
    recorder.stop().await;
    let daemon = Daemon::start(Config { replays: vec![folder.path().into()], ..Config::new(Arc::default()) }).unwrap();
    let cue = Cue { start: Some(emberline_viewer::Start::Before(0.3)), paused: true, ..Cue::default() };
    let url = daemon.replay_url(&files(folder.path())[0]);
    let mut spectator = Spectator::with(&url, Settings { cue, ..settings() }, LinkOptions::default()).await;
    spectator.comes_to_rest().await;
    let before = spectator.summary();
    assert!(before.particles > 0 && spectator.middle() == RED);
    spectator.press(".");
    spectator.until("the next tick", |spectator| spectator.summary().tick > before.tick).await;
    spectator.comes_to_rest().await;
    assert_eq!(spectator.summary().frames_drawn, before.frames_drawn + 1);
}

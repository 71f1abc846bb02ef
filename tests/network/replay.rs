//! Recordings, rewinding and delay, through the viewer's own deck.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use emberline_daemon::Recording;
use emberline_proto::v1;
use emberline_recording::{Destination, Folder};
use emberline_sdk::{Event, Spawn};
use emberline_viewer::{Control, Cue, Playback, PlaybackControls, Start};

use super::*;

pub fn recording_to(path: &Path) -> Recording {
    let folder = Folder {
        path: path.into(),
        keeper: "test".into(),
        file_bytes_max: u64::MAX,
        file_seconds_max: 3600,
        total_bytes_max: None,
        free_bytes_min: 0,
    };
    Recording::new(Destination::Folder(folder))
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn state(replica: &Replica) -> Vec<v1::Keyframe> {
    replica.sources().filter(|source| source.bounds().is_some()).map(|source| source.keyframe()).collect()
}

/// What a live viewer held at each tick.
type History = BTreeMap<u64, Vec<v1::Keyframe>>;

async fn watch(watcher: &mut Watcher, history: &mut History, ticks: usize) {
    for _ in 0..ticks {
        let before = watcher.replica.tick();
        watcher.until("a tick", |watcher| watcher.replica.tick() > before).await;
        history.insert(watcher.replica.tick().unwrap().0, state(&watcher.replica));
    }
}

/// Two drips far apart, with a marker in each second.
async fn play(daemon: &Daemon, seconds: usize) -> (Client, Watcher, History) {
    let (mut watcher, mut history) = (Watcher::new(&daemon.url(), None).await, History::new());
    let client = game(&daemon.url()).await;
    client.send(Event::sleep_out_of_view(true)).unwrap();
    [(1, -10.0), (2, 10.0)]
        .into_iter()
        .for_each(|(id, z)| _ = client.send(Spawn::new("drip").id(id).position([0.0, 0.0, z])).unwrap());
    for second in 0..seconds {
        watch(&mut watcher, &mut history, 60).await;
        client.send(Event::marker(&format!("second {second}"))).unwrap();
    }
    watch(&mut watcher, &mut history, 10).await;
    (client, watcher, history)
}

/// A viewer with no picture, whose clock the test winds.
struct Scrubber {
    remote: Remote,
    controls: PlaybackControls,
    playback: Playback,
    now: f64,
}

impl Scrubber {
    async fn new(url: &Url, cue: Cue) -> Self {
        let remote = Remote::connect(url, view_of(None)).await.unwrap();
        Self {
            controls: PlaybackControls::new(remote.rate(), remote.recording().cloned(), cue),
            remote,
            playback: Playback::default(),
            now: 0.0,
        }
    }

    /// Draws a picture `seconds` after the last. Returns its tick.
    fn draw(&mut self, seconds: f64) -> u64 {
        self.now += seconds;
        while let Some(update) = self.remote.poll().unwrap() {
            match update {
                Update::Stream { rate, seek, .. } if self.controls.begin_stream(seek) => self.playback.restart(rate),
                Update::Frame { frame, .. } if self.controls.is_streaming() => {
                    self.playback.push(*frame, self.now).unwrap()
                }
                Update::Timeline(timeline) => self.controls.set_timeline(timeline),
                _ => {}
            }
        }
        self.controls.advance(self.now, &mut self.playback).unwrap();
        self.remote.set_playhead(self.controls.playhead());
        self.remote.request_timeline(0);
        self.playback.replica().tick().map_or(0, |tick| tick.0)
    }

    /// Acts on a control, and waits until what it asks for shows.
    async fn rest_after(&mut self, control: Option<Control>) -> u64 {
        control.into_iter().for_each(|control| self.controls.control(control));
        eventually("the tick", async || {
            Some(self.draw(0.0)).filter(|&tick| self.controls.is_at_rest() && tick as f64 == self.controls.position())
        })
        .await
    }

    #[track_caller]
    fn assert_as_in(&mut self, history: &History) {
        let tick = self.playback.replica().tick().unwrap().0;
        assert!(history.get(&tick).is_none_or(|live| *live == state(self.playback.replica())), "tick {tick} differs");
    }
}

const PAUSED: Cue = Cue { start: None, speed: 1.0, paused: true, looping: false };

#[tokio::test]
async fn each_viewer_of_a_recording_has_its_own_playhead_and_holds_what_the_live_viewer_did() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = Daemon::start(Config { recording: Some(recording_to(folder.path())), ..config() }).unwrap();
    let (.., history) = play(&recorder, 3).await;
    recorder.stop().await;
    let daemon = Daemon::start(Config { replays: vec![folder.path().into()], ..Config::new(Arc::default()) }).unwrap();
    let url = daemon.replay_url(&files(folder.path())[0]);
    let (mut one, mut other) = (
        Scrubber::new(&url, PAUSED).await,
        Scrubber::new(&url, Cue { start: Some(Start::After(1.5)), ..PAUSED }).await,
    );
    let (markers, last) = (
        one.controls.timeline().markers.iter().map(|marker| marker.tick).collect::<Vec<_>>(),
        one.controls.timeline().last_tick,
    );
    assert!(history.len() > 180 && markers.len() == 3);
    let walk = [
        (None, 1),
        (Some(Control::NextMarker), markers[0]),
        (Some(Control::Step(1)), markers[0] + 1),
        (Some(Control::End), last),
        (Some(Control::PreviousMarker), markers[2]),
        (Some(Control::Step(-1)), markers[2] - 1),
        (Some(Control::Skip(-2.0)), markers[2] - 121),
        (Some(Control::Scrub(0.0)), 1),
    ];
    for (control, expected) in walk {
        assert_eq!((one.rest_after(control).await, other.rest_after(None).await), (expected, 91), "{control:?}");
        one.assert_as_in(&history);
    }

    // At a tenth of the speed, a picture of a sixth of a second is one tick on; at eight times, it is eighty.
    [Control::Slower; 5].into_iter().chain([Control::TogglePause]).for_each(|control| one.controls.control(control));
    eventually("the end", async || {
        let (before, tick) = (one.controls.position(), one.draw(1.0 / 6.0));
        assert!(one.controls.position() - before < 1.001);
        one.assert_as_in(&history);
        (tick == last).then_some(())
    })
    .await;
    [Control::Faster; 9]
        .into_iter()
        .chain([Control::ToggleLoop, Control::TogglePause])
        .for_each(|control| other.controls.control(control));
    eventually("the loop", async || {
        let (before, tick) = (other.controls.position(), other.draw(1.0 / 6.0));
        assert!(other.controls.position() - before < 80.001 && other.controls.cue().speed == 8.0);
        other.assert_as_in(&history);
        (tick < 91).then_some(())
    })
    .await;

    // A paused viewer that turns round gets what it now faces, at the same tick.
    one.controls.control(Control::TogglePause);
    one.controls.control(Control::TogglePause);
    let paused = one.rest_after(Some(Control::Scrub(0.5))).await;
    for (yaw, owner) in [(0.0, 1), (std::f32::consts::PI, 2)] {
        let orbit =
            emberline_viewer::Orbit { target: glam::DVec3::ZERO, distance: 0.1, yaw, pitch: 0.0, ..Default::default() };
        one.remote.set_view(view_of(Some(orbit.camera().message(1.0))));
        one.controls.note_new_view();
        one.draw(1.0);
        assert_eq!(one.rest_after(None).await, paused);
        assert_eq!(state(one.playback.replica()).iter().map(|source| source.owner).collect::<Vec<_>>(), [owner]);
    }

    let hash = one.playback.replica().sources().next().unwrap().look().texture();
    let mut plain = Watcher::new(&url, None).await;
    plain.remote.request(hash);
    plain.until("the texture", |watcher| watcher.textures == [(hash, true)]).await;
    for stage in ["other.mcap", "../other.mcap", "main.delayed"] {
        let refused =
            Remote::connect(&Url { stage: stage.into(), ..daemon.url() }, view_of(None)).await.unwrap_err().to_string();
        assert!(refused.contains("no recording named") || refused.contains("--delay"), "{refused}");
    }
}

#[tokio::test]
async fn a_client_that_knows_no_playhead_gets_a_recording_once_as_if_it_were_live() {
    use emberline_transport::{MessageReader, Session};
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engine/recording/tests/kept/version-1.mcap");
    let daemon = Daemon::start(Config { replays: vec![kept.clone()], ..config() }).unwrap();
    let hello = v1::Hello {
        version: emberline_proto::STREAM_VERSION,
        role: v1::hello::Role::Viewer.into(),
        ..v1::Hello::default()
    };
    let mut session = emberline_transport::connect(&daemon.replay_url(&kept), hello).await.unwrap();
    Session::send(&mut session.sender, v1::client_message::Kind::SetView(view_of(None))).await.unwrap();
    let (mut stream, mut ticks) = (MessageReader::new(session.connection.accept_uni().await.unwrap()), Vec::new());
    stream.next::<v1::StreamHeader>(1000).await.unwrap();
    while let Ok(Some(frame)) = stream.next::<v1::Frame>(1 << 20).await {
        ticks.push(frame.tick);
    }
    let timeline = session.welcome.recording.unwrap();
    assert_eq!(ticks, (timeline.first_tick..=timeline.last_tick).collect::<Vec<_>>());
    assert!(Session::receive(&mut session.reader).await.unwrap_err().to_string().contains("the recording has ended"));
}

#[tokio::test]
async fn a_viewer_rewinds_a_live_stage_across_its_files_and_returns_to_now() {
    let folder = tempfile::tempdir().unwrap();
    let mut recording = Recording { rewind_seconds: 3, ..recording_to(folder.path()) };
    if let Destination::Folder(folder) = &mut recording.destination {
        folder.file_seconds_max = 1;
    }
    let daemon = Daemon::start(Config { recording: Some(recording), ..config() }).unwrap();
    let (_client, _watcher, history) = play(&daemon, 4).await;
    let mut viewer = Scrubber::new(&daemon.url(), Cue { start: Some(Start::Before(1000.0)), ..PAUSED }).await;
    let oldest = viewer.rest_after(None).await;
    assert!(oldest >= history.last_key_value().unwrap().0 - 181 && history.contains_key(&oldest), "{oldest}");
    assert!(viewer.controls.timeline().markers.len() >= 2);
    for tick in oldest + 1..oldest + 130 {
        assert_eq!(viewer.rest_after(Some(Control::Step(1))).await, tick);
        viewer.assert_as_in(&history);
    }
    let now = daemon.monitor().status().stages[0].tick;
    viewer.controls.control(Control::End);
    eventually("the present", async || (viewer.draw(0.01) > now).then_some(())).await;
    assert!(viewer.controls.playhead().live && daemon.monitor().status().playheads == 0);
}

#[tokio::test]
async fn spectators_get_every_tick_late_cannot_rewind_into_the_delay_and_see_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let daemon =
        Daemon::start(Config { delay_seconds: 1.5, recording: Some(recording_to(folder.path())), ..config() }).unwrap();
    let url = Url { stage: "main.delayed".into(), ..daemon.url() };
    assert!(
        Client::connect(&url.to_string(), Options::named("test"))
            .await
            .unwrap_err()
            .to_string()
            .contains("only for viewers")
    );
    let (client, _live, history) = play(&daemon, 2).await;
    let (mut spectator, mut seen) = (Watcher::new(&url, None).await, History::new());
    let is_late = |tick: u64| tick + 89 <= daemon.monitor().status().stages[0].tick;
    for _ in 0..20 {
        watch(&mut spectator, &mut seen, 1).await;
        assert!(is_late(*seen.last_key_value().unwrap().0));
    }
    assert!(
        seen.iter().all(|(tick, state)| history.get(tick).is_none_or(|live| live == state))
            && seen.keys().any(|tick| history.contains_key(tick))
    );
    spectator.remote.set_playhead(v1::Playhead { seek: 1, live: false, from_tick: u64::MAX, until_tick: u64::MAX });
    spectator.until("the rewound stream", |watcher| watcher.streams == 2).await;
    for _ in 0..20 {
        watch(&mut spectator, &mut seen, 1).await;
        assert!(is_late(*seen.last_key_value().unwrap().0));
    }

    let (mut last, closed) = (Watcher::new(&url, None).await, daemon.monitor().status().stages[0].tick);
    client.send(Event::close_stage()).unwrap();
    last.until("the closing tick", |watcher| watcher.replica.tick().is_some_and(|tick| tick.0 + 1 >= closed)).await;
    assert!(last.ending().await.to_string().contains("closed the stage"));
}

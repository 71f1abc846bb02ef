//! Recordings, rewinding and delay, through the viewer's own playback controls.

use std::collections::BTreeMap;
use std::path::Path;

use emberline_codec::Replica;
use emberline_daemon::{Config, Daemon, Recording};
use emberline_proto::v1::{self, hello::Role};
use emberline_recording::Destination;
use emberline_sdk::{Client, Event, Options, Spawn};
use emberline_transport::{MessageReader, Session, Url};
use emberline_viewer::{Control, Orbit, Playback, PlaybackControls, PlaybackOptions, Remote, Start, Update};

use crate::fixture::recordings::{KEPT_RECORDING, files_in, recording_to, start_replay_daemon};
use crate::fixture::{Watcher, config, connect_game, eventually, first_stage_status, hello, view_of, wait_until};

const PAUSED: PlaybackOptions = PlaybackOptions { start: None, speed: 1.0, paused: true, looping: false };

/// What a viewer holds at one tick.
#[derive(PartialEq)]
struct Held {
    /// The whole state of each source that has something to draw.
    sources: Vec<v1::Keyframe>,
    /// The number of particles, with those of plays.
    particles: usize,
}

fn state_of(replica: &Replica) -> Held {
    let drawn = replica.streamed().filter(|source| source.bounds().is_some());
    Held { sources: drawn.map(|source| source.keyframe()).collect(), particles: replica.particles() }
}

/// What a viewer held at each tick.
type History = BTreeMap<u64, Held>;

fn newest_tick(history: &History) -> u64 {
    *history.last_key_value().unwrap().0
}

/// Applies so many frames, and notes the state after each.
async fn watch_ticks(watcher: &mut Watcher, history: &mut History, ticks: usize) {
    for _ in 0..ticks {
        let before = watcher.replica.tick();
        watcher.until("a tick", |watcher| watcher.replica.tick() > before).await;
        history.insert(watcher.replica.tick().unwrap().0, state_of(&watcher.replica));
    }
}

/// A game that has been played while a viewer watched. Both stay connected while this lives.
struct LiveGame {
    client: Client,
    _watcher: Watcher,
    history: History,
}

/// Plays a live drip and a cached one, 10 m along −Z and +Z, and sends a marker after each second.
async fn play_live(daemon: &Daemon, seconds: usize) -> LiveGame {
    let mut watcher = Watcher::connect(&daemon.url()).await;
    let client = connect_game(&daemon.url()).await;
    client.send(Event::sleep_out_of_view(true)).unwrap();
    client.send(Spawn::new("drip").id(1).position([0.0, 0.0, -10.0])).unwrap();
    client.send(Spawn::new("cached-drip").id(2).position([0.0, 0.0, 10.0])).unwrap();

    let mut history = History::new();
    for second in 0..seconds {
        watch_ticks(&mut watcher, &mut history, 60).await;
        client.send(Event::marker(&format!("second {second}"))).unwrap();
    }
    // These ticks give the last marker time to arrive.
    watch_ticks(&mut watcher, &mut history, 10).await;
    LiveGame { client, _watcher: watcher, history }
}

/// A viewer with playback controls and no picture, whose clock the test advances.
struct ReplayViewer {
    remote: Remote,
    controls: PlaybackControls,
    playback: Playback,
    now_seconds: f64,
}

impl ReplayViewer {
    async fn connect(url: &Url, options: PlaybackOptions) -> Self {
        let remote = Remote::connect(url, view_of(None)).await.unwrap();
        let controls = PlaybackControls::new(remote.rate(), remote.recording().cloned(), options);
        Self { remote, controls, playback: Playback::default(), now_seconds: 0.0 }
    }

    /// Does what a viewer does for a picture so many seconds after the last. Returns the tick that it would show.
    fn advance(&mut self, seconds: f64) -> u64 {
        self.now_seconds += seconds;
        while let Some(update) = self.remote.poll().unwrap() {
            match update {
                Update::Stream { rate, seek, .. } if self.controls.begin_stream(seek) => self.playback.restart(rate),
                Update::Frame { frame, .. } if self.controls.is_streaming() => {
                    self.playback.push(*frame, self.now_seconds).unwrap();
                }
                Update::Timeline(timeline) => self.controls.set_timeline(timeline),
                _ => {}
            }
        }
        self.controls.advance(self.now_seconds, &mut self.playback).unwrap();
        self.remote.set_playhead(self.controls.playhead());
        self.remote.request_timeline(0);
        self.playback.replica().tick().map_or(0, |tick| tick.0)
    }

    /// Waits until the tick that the controls ask for shows, and returns it.
    async fn settle(&mut self) -> u64 {
        eventually("the tick", async || {
            let tick = self.advance(0.0);
            let has_arrived = self.controls.is_at_rest() && tick as f64 == self.controls.position();
            has_arrived.then_some(tick)
        })
        .await
    }

    fn press(&mut self, control: Control, times: usize) {
        for _ in 0..times {
            self.controls.control(control);
        }
    }

    /// Checks the state against the live viewer's, if that viewer saw this tick.
    #[track_caller]
    fn assert_matches(&mut self, history: &History) {
        let replica = self.playback.replica();
        let tick = replica.tick().unwrap().0;
        if let Some(live) = history.get(&tick) {
            assert!(*live == state_of(replica), "tick {tick} differs");
        }
    }
}

/// The tick 1.5 s into a recording that starts at tick 1.
const MIDDLE_TICK: u64 = 91;

/// Moves one paused viewer about the recording, and checks that another stays at [`MIDDLE_TICK`].
async fn check_seeking(viewer: &mut ReplayViewer, bystander: &mut ReplayViewer, history: &History) {
    let timeline = viewer.controls.timeline();
    let markers: Vec<_> = timeline.markers.iter().map(|marker| marker.tick).collect();
    let last_tick = timeline.last_tick;
    assert_eq!(markers.len(), 3);

    let steps = [
        (None, 1),
        (Some(Control::NextMarker), markers[0]),
        (Some(Control::Step(1)), markers[0] + 1),
        (Some(Control::End), last_tick),
        (Some(Control::PreviousMarker), markers[2]),
        (Some(Control::Step(-1)), markers[2] - 1),
        // Two seconds are 120 ticks.
        (Some(Control::Skip(-2.0)), markers[2] - 121),
        (Some(Control::Scrub(0.0)), 1),
    ];
    for (control, expected_tick) in steps {
        if let Some(control) = control {
            viewer.controls.control(control);
        }
        assert_eq!(viewer.settle().await, expected_tick, "{control:?}");
        assert_eq!(bystander.settle().await, MIDDLE_TICK, "{control:?}");
        viewer.assert_matches(history);
    }
}

/// Plays to the end at a tenth of the speed, at which a sixth of a second is one tick.
async fn check_slow_motion(viewer: &mut ReplayViewer, history: &History) {
    let last_tick = viewer.controls.timeline().last_tick;
    viewer.press(Control::Slower, 5);
    viewer.controls.control(Control::TogglePause);
    wait_until("the end", async || {
        let before = viewer.controls.position();
        let tick = viewer.advance(1.0 / 6.0);
        assert!(viewer.controls.position() - before < 1.001);
        viewer.assert_matches(history);
        tick == last_tick
    })
    .await;
}

/// Plays round the loop at eight times the speed, at which a sixth of a second is eighty ticks.
async fn check_fast_loop(viewer: &mut ReplayViewer, history: &History) {
    viewer.press(Control::Faster, 9);
    viewer.controls.control(Control::ToggleLoop);
    viewer.controls.control(Control::TogglePause);
    wait_until("the loop", async || {
        let before = viewer.controls.position();
        let tick = viewer.advance(1.0 / 6.0);
        assert!(viewer.controls.position() - before < 80.001);
        assert_eq!(viewer.controls.options().speed, 8.0);
        viewer.assert_matches(history);
        tick < MIDDLE_TICK
    })
    .await;
}

/// Checks that a paused viewer that turns round gets what it now faces, at the same tick.
async fn check_looking_round_while_paused(viewer: &mut ReplayViewer) {
    viewer.press(Control::TogglePause, 2);
    viewer.controls.control(Control::Scrub(0.5));
    let paused_tick = viewer.settle().await;

    for (yaw, faced_owner) in [(0.0, 1), (std::f32::consts::PI, 2)] {
        let orbit = Orbit { target: glam::DVec3::ZERO, distance: 0.1, yaw, pitch: 0.0, ..Default::default() };
        viewer.remote.set_view(view_of(Some(orbit.camera().message(1.0))));
        viewer.controls.note_new_view();
        viewer.advance(1.0);

        assert_eq!(viewer.settle().await, paused_tick);
        let owners: Vec<_> = state_of(viewer.playback.replica()).sources.iter().map(|source| source.owner).collect();
        assert_eq!(owners, [faced_owner]);
    }
}

#[tokio::test]
async fn each_viewer_of_a_recording_has_its_own_playhead_and_holds_what_the_live_viewer_did() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = Daemon::start(Config { recording: Some(recording_to(folder.path())), ..config() }).unwrap();
    let history = play_live(&recorder, 3).await.history;
    recorder.stop().await;
    assert!(history.len() > 180);
    let daemon = start_replay_daemon(folder.path());
    let url = daemon.replay_url(&files_in(folder.path())[0]);
    let mut first = ReplayViewer::connect(&url, PAUSED).await;
    let mut second = ReplayViewer::connect(&url, PlaybackOptions { start: Some(Start::After(1.5)), ..PAUSED }).await;

    check_seeking(&mut first, &mut second, &history).await;
    check_slow_motion(&mut first, &history).await;
    check_fast_loop(&mut second, &history).await;
    check_looking_round_while_paused(&mut first).await;

    // The daemon has no library, so the texture comes from the recording.
    let texture = first.playback.replica().sources().next().unwrap().look().texture();
    let mut watcher = Watcher::connect(&url).await;
    watcher.remote.request(texture);
    watcher.until("the texture", |watcher| watcher.textures == [(texture, true)]).await;

    for unserved in ["other.mcap", "../other.mcap", "main.delayed"] {
        let url = Url { stage: unserved.into(), ..daemon.url() };
        let refusal = Remote::connect(&url, view_of(None)).await.unwrap_err().to_string();
        assert!(refusal.contains("no recording named") || refusal.contains("--delay"), "{refusal}");
    }
}

#[tokio::test]
async fn a_client_that_knows_no_playhead_gets_a_recording_once_as_if_it_were_live() {
    let daemon = Daemon::start(Config { replays: vec![KEPT_RECORDING.into()], ..config() }).unwrap();
    let url = daemon.replay_url(Path::new(KEPT_RECORDING));
    let mut session = emberline_transport::connect(&url, hello(Role::Viewer)).await.unwrap();

    Session::send(&mut session.sender, v1::client_message::Kind::SetView(view_of(None))).await.unwrap();
    let mut stream = MessageReader::new(session.connection.accept_uni().await.unwrap());
    stream.next::<v1::StreamHeader>(1000).await.unwrap();
    let mut ticks = Vec::new();
    while let Ok(Some(frame)) = stream.next::<v1::Frame>(1 << 20).await {
        ticks.push(frame.tick);
    }

    let timeline = session.welcome.recording.unwrap();
    assert_eq!(ticks, Vec::from_iter(timeline.first_tick..=timeline.last_tick));
    let ending = Session::receive(&mut session.reader).await.unwrap_err();
    assert!(ending.to_string().contains("the recording has ended"));
}

#[tokio::test]
async fn a_viewer_rewinds_a_live_stage_across_its_files_and_returns_to_now() {
    let folder = tempfile::tempdir().unwrap();
    let mut recording = Recording { rewind_seconds: 3, ..recording_to(folder.path()) };
    if let Destination::Folder(folder) = &mut recording.destination {
        folder.file_seconds_max = 1;
    }
    let daemon = Daemon::start(Config { recording: Some(recording), ..config() }).unwrap();
    let live = play_live(&daemon, 4).await;

    // A viewer that asks for 1,000 s ago gets the 3 s, or 180 ticks, that the daemon allows.
    let mut viewer =
        ReplayViewer::connect(&daemon.url(), PlaybackOptions { start: Some(Start::Before(1000.0)), ..PAUSED }).await;
    let oldest_tick = viewer.settle().await;
    assert!(oldest_tick >= newest_tick(&live.history) - 181, "{oldest_tick}");
    assert!(live.history.contains_key(&oldest_tick), "{oldest_tick}");
    assert!(viewer.controls.timeline().markers.len() >= 2);

    // Each file holds 60 ticks, so these steps cross at least two ends of files.
    for tick in oldest_tick + 1..oldest_tick + 130 {
        viewer.controls.control(Control::Step(1));
        assert_eq!(viewer.settle().await, tick);
        viewer.assert_matches(&live.history);
    }

    let present_tick = first_stage_status(&daemon).tick;
    viewer.controls.control(Control::End);
    wait_until("the present", async || viewer.advance(0.01) > present_tick).await;
    assert!(viewer.controls.playhead().live);
    assert_eq!(daemon.monitor().status().playheads, 0);
}

/// Watches twenty ticks, and checks that each is 1.5 s behind the stage: 90 ticks, less one for a status that lags.
async fn watch_delayed_ticks(spectator: &mut Watcher, seen: &mut History, daemon: &Daemon) {
    for _ in 0..20 {
        watch_ticks(spectator, seen, 1).await;
        assert!(newest_tick(seen) + 89 <= first_stage_status(daemon).tick);
    }
}

#[tokio::test]
async fn spectators_get_every_tick_late_cannot_rewind_into_the_delay_and_see_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let recording = Some(recording_to(folder.path()));
    let daemon = Daemon::start(Config { delay_seconds: 1.5, recording, ..config() }).unwrap();
    let delayed_url = Url { stage: "main.delayed".into(), ..daemon.url() };
    let refusal = Client::connect(&delayed_url.to_string(), Options::named("test")).await.unwrap_err();
    assert!(refusal.to_string().contains("only for viewers"));
    let live = play_live(&daemon, 2).await;

    // A spectator holds what the live viewer held at the same tick.
    let mut spectator = Watcher::connect(&delayed_url).await;
    let mut seen = History::new();
    watch_delayed_ticks(&mut spectator, &mut seen, &daemon).await;
    assert!(seen.keys().any(|tick| live.history.contains_key(tick)));
    for (tick, state) in &seen {
        assert!(live.history.get(tick).is_none_or(|live_state| live_state == state), "tick {tick} differs");
    }

    // A seek to the newest recorded tick does not get round the delay.
    spectator.remote.set_playhead(v1::Playhead { seek: 1, live: false, from_tick: u64::MAX, until_tick: u64::MAX });
    spectator.until("the rewound stream", |watcher| watcher.streams == 2).await;
    watch_delayed_ticks(&mut spectator, &mut seen, &daemon).await;

    // The delayed stage plays out what it holds after the live one has closed.
    let mut last_spectator = Watcher::connect(&delayed_url).await;
    let closing_tick = first_stage_status(&daemon).tick;
    live.client.send(Event::close_stage()).unwrap();
    let has_caught_up = |watcher: &Watcher| watcher.replica.tick().is_some_and(|tick| tick.0 + 1 >= closing_tick);
    last_spectator.until("the closing tick", has_caught_up).await;
    assert!(last_spectator.ending().await.to_string().contains("closed the stage"));
}

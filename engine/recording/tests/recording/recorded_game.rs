//! A game that has been recorded while a viewer watched, so that any replay can be compared with that viewer.

use std::fs::File;
use std::sync::{Arc, LazyLock};

use emberline_codec::{Replica, Segment, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, TickRate, v1};
use emberline_recording::{Assets, Description, State, Tap, Writer};
use emberline_sim::{Options, Sender, Stage};
use tempfile::NamedTempFile;

const DRIP: &str = "version = 1
[[emitter]]
emit.rate = 90
birth = { life = 0.6, speed = [1, 3] }
shape.sphere = {}
draw.texture = 'solid'";

/// Ten seconds: drips, a quiet spell from about tick 280 to 400, and drips again. Its markers are at ticks 100 and 450.
pub static SMALL_GAME: LazyLock<RecordedGame> = LazyLock::new(|| {
    let marker = |label: &str| v1::Event::from(v1::Marker { label: label.into() });
    RecordedGame::play(drip_library(), 600, |tick| match tick {
        0 | 400 => vec![spawn_drip()],
        99 => vec![marker("goal")],
        240 => vec![v1::Stop { id: 1 }.into()],
        449 => vec![marker("boss dies"), v1::Ground::at(None).into()],
        _ => Vec::new(),
    })
});

/// A library whose one effect is `drip`.
pub fn drip_library() -> Library {
    let mut library = Library::default();
    library.insert(Effect::from_toml("drip", DRIP).unwrap());
    library
}

/// The event with which [`SMALL_GAME`] starts.
pub fn spawn_drip() -> v1::Event {
    v1::Spawn::new(1, "drip", [0.0, 1.0, 0.0]).into()
}

/// The function by which a writer finds a library's assets.
pub fn assets_of(library: &Arc<Library>) -> Assets {
    let library = library.clone();
    Arc::new(move |hash| library.asset(hash).cloned())
}

/// All that a viewer would draw from.
#[derive(PartialEq)]
struct ViewerState {
    /// The exact state of every source that has anything to draw.
    sources: Vec<v1::Keyframe>,
    /// The segments of each particle that those of them which are plays show.
    played_particles: Vec<Vec<Segment>>,
    ground: Option<f64>,
    environment: v1::Environment,
}

impl ViewerState {
    fn of(replica: &Replica) -> Self {
        let mut replica = replica.clone();
        replica.play_to(0.0);
        let played = replica.sources().filter(|source| source.is_played());
        let played_particles =
            played.flat_map(|source| source.live_slots().map(|slot| source.segments(slot).to_vec())).collect();
        let drawn = replica.streamed().filter(|source| source.bounds().is_some());
        let sources = drawn.map(|source| source.keyframe()).collect();
        Self { sources, played_particles, ground: replica.ground(), environment: *replica.environment() }
    }
}

/// A recording, and what a live viewer held after each of its ticks.
pub struct RecordedGame {
    /// The recording's file.
    pub bytes: Vec<u8>,
    /// The live viewer's state after tick 1, after tick 2, and so on.
    live_states: Vec<ViewerState>,
}

impl RecordedGame {
    /// Plays and records ticks 1 to `last_tick`. `events_after` gives the events that come after a tick, from tick 0.
    pub fn play(library: Library, last_tick: u64, events_after: impl Fn(u64) -> Vec<v1::Event>) -> Self {
        Self::play_with_variants(0, library, last_tick, events_after)
    }

    /// The same, with spawns taking this many variants of each effect in turn.
    pub fn play_with_variants(
        variants: u32,
        library: Library,
        last_tick: u64,
        events_after: impl Fn(u64) -> Vec<v1::Event>,
    ) -> Self {
        let library = Arc::new(library);
        let file = NamedTempFile::new().unwrap();
        // The time is no whole second, so that ticks' times must be rounded.
        let description =
            Description { stage: "test".into(), opened_ns: 1_700_000_000_123_456_789, ..Description::default() };
        let mut writer = Writer::new(File::create(&file).unwrap(), description, assets_of(&library)).unwrap();
        let mut stage = Stage::new(library, Options { variants, ..Options::default() });
        let mut tap = Tap::new(TickRate::default(), usize::MAX);
        let mut recorded_state = State::default();
        let mut live_view = ViewEncoder::new(TickRate::default());
        let mut live_replica = Replica::default();
        let mut live_states = Vec::new();

        for tick in 1..=last_tick {
            let events = events_after(tick - 1);
            for event in &events {
                stage.apply(&Sender::default(), event).unwrap();
            }
            stage.step();
            stage.set_game_time(100.0 + tick as f64 / 60.0);

            // A quiet tick gives the live view no frame, but its replica must still reach the tick.
            let frame = live_view.frame(&stage.snapshot(), &ViewFilter::everything(), &SpatialIndex::default());
            live_replica.apply(frame.unwrap_or(v1::Frame { tick, ..v1::Frame::default() })).unwrap();
            live_replica.play_to(0.0);
            live_states.push(ViewerState::of(&live_replica));

            let mut recorded_events = Vec::new();
            if !events.is_empty() {
                recorded_events.push(v1::RecordedEvents { tick, sender: "game".into(), events, ..Default::default() });
            }
            tap.record(&stage.snapshot(), recorded_events, Vec::new());
            let entry = tap.queue().take(Tick(tick)).unwrap();
            recorded_state.apply(&entry).unwrap();
            writer.write(&entry, &recorded_state).unwrap();
        }
        writer.finish().unwrap();
        Self { bytes: std::fs::read(&file).unwrap(), live_states }
    }

    /// The last tick that was played.
    pub fn last_tick(&self) -> u64 {
        self.live_states.len() as u64
    }

    /// Checks a replayed state against the live viewer's at the same tick.
    #[track_caller]
    pub fn assert_matches_live(&self, state: &State) {
        let tick = state.tick().unwrap();
        let live = &self.live_states[tick.0 as usize - 1];
        assert!(ViewerState::of(state.replica()) == *live, "tick {tick} differs from the live viewer's");
    }
}

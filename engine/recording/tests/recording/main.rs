//! Recordings of real stages, written and read with no daemon.

mod faults;
mod kept;
mod recorder;
mod seeking;

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use emberline_codec::{Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, TickRate, v1};
use emberline_recording::{Assets, Description, Recording, State, Tap, Writer};
use emberline_sim::{Options, Sender, Stage};
use tempfile::NamedTempFile;

/// What a viewer would draw from: every source that has anything, exactly, and the world.
type Seen = (Vec<v1::Keyframe>, Option<f64>, v1::Environment);

fn seen(replica: &Replica) -> Seen {
    let sources = replica.sources().filter(|source| source.bounds().is_some());
    (sources.map(|source| source.keyframe()).collect(), replica.ground(), *replica.environment())
}

fn assets_of(library: &Arc<Library>) -> Assets {
    let library = library.clone();
    Arc::new(move |hash| library.asset(hash).cloned())
}

/// A file, and what a live viewer held after each of its ticks.
struct Match {
    bytes: Vec<u8>,
    live: Vec<Seen>,
}

impl Match {
    fn play(library: Library, ticks: u64, events: impl Fn(u64) -> Vec<v1::Event>) -> Self {
        let (library, file, rate) = (Arc::new(library), NamedTempFile::new().unwrap(), TickRate::default());
        let description =
            Description { stage: "test".into(), opened_ns: 1_700_000_000_123_456_789, ..Description::default() };
        let mut writer = Writer::new(File::create(&file).unwrap(), description, assets_of(&library)).unwrap();
        let (mut stage, mut tap, mut state) =
            (Stage::new(library, Options::default()), Tap::new(rate, usize::MAX), State::default());
        let (mut view, mut replica, mut live) = (ViewEncoder::new(rate), Replica::default(), Vec::new());
        for tick in 1..=ticks {
            let events = events(tick - 1);
            events.iter().for_each(|event| stage.apply(&Sender::default(), event).unwrap());
            stage.step();
            stage.set_game_time(100.0 + tick as f64 / 60.0);
            let frame = view.frame(&stage.snapshot(), &ViewFilter::everything(), &SpatialIndex::default());
            replica.apply(frame.unwrap_or(v1::Frame { tick, ..v1::Frame::default() })).unwrap();
            live.push(seen(&replica));
            let sent = (!events.is_empty()).then(|| v1::RecordedEvents {
                tick,
                sender: "game".into(),
                events,
                ..Default::default()
            });
            tap.record(&stage.snapshot(), sent.into_iter().collect(), Vec::new());
            let entry = tap.queue().take(Tick(tick)).unwrap();
            state.apply(&entry).unwrap();
            writer.write(&entry, &state).unwrap();
        }
        writer.finish().unwrap();
        Self { bytes: std::fs::read(&file).unwrap(), live }
    }

    #[track_caller]
    fn assert_live(&self, state: &State) {
        let tick = state.tick().unwrap();
        assert!(seen(state.replica()) == self.live[tick.0 as usize - 1], "tick {tick} differs from the live viewer's");
    }
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn open(path: impl AsRef<Path>) -> Recording {
    Recording::open(path.as_ref()).unwrap()
}

fn drips() -> Library {
    let mut library = Library::default();
    let drip = "version = 1\n[[emitter]]\nemit.rate = 90\nbirth = { life = 0.6, speed = [1, 3] }\nshape.sphere = {}\ndraw.texture = 'solid'";
    library.insert(Effect::from_toml("drip", drip).unwrap());
    library
}

fn marker(label: &str) -> v1::Event {
    v1::Marker { label: label.into() }.into()
}

/// Ten seconds: drips, a quiet spell from about tick 280 to 400, and drips again.
static SMALL: LazyLock<Match> = LazyLock::new(|| {
    Match::play(drips(), 600, |tick| match tick {
        0 | 400 => vec![v1::Spawn::new(1, "drip", [0.0, 1.0, 0.0]).into()],
        99 => vec![marker("goal")],
        240 => vec![v1::Stop { id: 1 }.into()],
        449 => vec![marker("boss dies"), v1::Ground::at(None).into()],
        _ => Vec::new(),
    })
});

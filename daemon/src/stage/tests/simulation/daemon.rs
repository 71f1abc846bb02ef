//! One run of a daemon, from a start to a crash, which remembers the truth about each of its ticks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, v1};

use crate::config::{Config, Limits};
use crate::stage::live::LiveStage;
use crate::stage::runner::Ticker;
use crate::stage::tests::fixtures::unstarted_stage;
use crate::stage::{StageContext, StageHandle};

/// A lamp plays until it is stopped, a puff ends by itself, and a ping is a sound whose X is its number.
static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let effects = [
        ("lamp", "[[emitter]]\nemit.rate = 12\nbirth = { life = 0.8, speed = 1 }\ndraw.texture = 'solid'"),
        ("puff", "[[emitter]]\nemit.burst = 3\nbirth.life = 0.2\ndraw.texture = 'solid'"),
        ("ping", "default_script = 's'\nscripts.s = [{ at = 0, sound.name = 'ping' }]"),
    ];
    let mut library = Library::default();
    for (name, text) in effects {
        library.insert(Effect::from_toml(name, &format!("version = 1\n{text}")).unwrap());
    }
    Arc::new(library)
});

/// The state of each source, by its id.
type Keyframes = BTreeMap<u64, v1::Keyframe>;

pub(super) struct Daemon {
    pub(super) handle: Arc<StageHandle>,
    pub(super) stage: LiveStage,
    /// The state of the sources at each tick, from tick 1.
    history: Vec<Keyframes>,
    /// The numbers of the pings that the stage has played.
    pub(super) heard: BTreeSet<u64>,
}

impl Daemon {
    /// Starts a daemon whose sim cache holds `cache_bytes_max`.
    pub(super) fn start(cache_bytes_max: usize) -> Self {
        let limits = Limits { cache_bytes_max, ..Limits::default() };
        let context = StageContext::new(Config { limits, ..Config::new(LIBRARY.clone()) }, None);
        let (handle, commands) = unstarted_stage(&context, "main");
        let stage = LiveStage::new(&context, handle.clone(), commands, None);
        Self { handle, stage, history: Vec::new(), heard: BTreeSet::new() }
    }

    pub(super) fn tick(&mut self) {
        assert!(self.stage.tick(0));
        let snapshot = self.stage.simulation().snapshot();
        self.history
            .push(snapshot.all_sources().iter().map(|source| (source.header().id.0, source.keyframe())).collect());
        for (_, cue) in snapshot.cues {
            let ping = cue.position.unwrap().x as u64;
            assert!(self.heard.insert(ping), "ping {ping} was applied twice");
        }
    }

    pub(super) fn truth(&self, tick: Tick) -> &Keyframes {
        &self.history[tick.0 as usize - 1]
    }
}

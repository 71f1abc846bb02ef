//! Game servers, a daemon and viewers together, in virtual time, under loss, delay, thin links, stalls and restarts.
//!
//! The SDK's queue, the stage's core, the outboxes and the decoder are the real ones. A link stands for QUIC: it keeps
//! order, and a loss delays all that follows. `EMBERLINE_SEEDS=0..10000` chooses the seeds.

mod game;
mod link;
mod viewer;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, LazyLock};

use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, v1};

use self::game::Game;
use self::link::Dice;
use self::viewer::Viewer;
use super::{Core, StageHandle, Taps, Ticker};
use crate::Config;
use crate::stages::Stages;

/// Ticks of faults, and then of calm, at the end of which all must agree.
const STORM: u64 = 900;
const CALM: u64 = 600;
/// No frame can be older than this when it is applied.
const HISTORY_TICKS: usize = (STORM + CALM) as usize;

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let effects = [
        ("lamp", "[[emitter]]\nemit.rate = 12\nbirth = { life = 0.8, speed = 1 }\ndraw.texture = 'solid'"),
        ("puff", "[[emitter]]\nemit.burst = 3\nbirth.life = 0.2\ndraw.texture = 'solid'"),
        ("ping", "default_script = 's'\nscripts.s = [{ at = 0, sound.name = 'ping' }]"),
    ];
    let mut library = Library::default();
    effects
        .into_iter()
        .for_each(|(name, text)| library.insert(Effect::from_toml(name, &format!("version = 1\n{text}")).unwrap()));
    Arc::new(library)
});

/// One run of the daemon, from a start to a crash.
struct Daemon {
    handle: Arc<StageHandle>,
    core: Core,
    /// The state of each source at each tick, from 1.
    history: VecDeque<BTreeMap<u64, v1::Keyframe>>,
    /// The pings that it has played, by their numbers.
    heard: BTreeSet<u64>,
}

impl Daemon {
    fn start() -> Self {
        let stages = Arc::new(Stages::new(Config::new(LIBRARY.clone())).unwrap());
        let (handle, commands) = StageHandle::new(&stages, "main".into(), None);
        let core = Core::new(&stages, handle.clone(), commands, Taps::new(&stages, &handle, None));
        Self { handle, core, history: VecDeque::with_capacity(HISTORY_TICKS), heard: BTreeSet::new() }
    }

    fn tick(&mut self) {
        assert!(self.core.tick(0));
        let snapshot = self.core.stage.snapshot();
        self.history.push_back(
            snapshot
                .sources
                .iter()
                .map(|published| (published.source.header().id.0, published.source.keyframe()))
                .collect(),
        );
        for (_, cue) in snapshot.cues {
            let ping = cue.position.unwrap().x as u64;
            assert!(self.heard.insert(ping), "ping {ping} was applied twice");
        }
    }

    fn truth(&self, tick: Tick) -> &BTreeMap<u64, v1::Keyframe> {
        &self.history[tick.0 as usize - 1]
    }
}

fn simulate(seed: u64) {
    let dice = &mut Dice(seed);
    let mut games: Vec<_> = (1..=1 + dice.below(3)).map(|nth| Game::new(nth, dice)).collect();
    let mut viewers: Vec<_> = (0..=dice.below(3)).map(|_| Viewer::new(dice)).collect();
    let (mut daemon, mut down_until, mut heard) = (Some(Daemon::start()), 0, BTreeSet::new());
    for now in 0..STORM + CALM {
        let is_stormy = now < STORM;
        if is_stormy && dice.one_in(600) {
            heard.extend(daemon.take().into_iter().flat_map(|crashed| crashed.heard));
            games.iter_mut().for_each(Game::lose_connection);
            viewers.iter_mut().for_each(Viewer::lose_connection);
            down_until = now + dice.below(400);
        }
        if daemon.is_none() && (now >= down_until || !is_stormy) {
            daemon = Some(Daemon::start());
        }
        games.iter_mut().for_each(|game| game.step(now, is_stormy, daemon.as_ref(), &heard, dice));
        viewers.iter_mut().for_each(|viewer| viewer.step(now, is_stormy, daemon.as_ref(), dice));
        daemon.iter_mut().for_each(Daemon::tick);
    }
    let daemon = daemon.unwrap();
    heard.extend(&daemon.heard);
    games.iter().for_each(|game| game.check_settled(&daemon, &heard));
    viewers.iter().for_each(|viewer| viewer.check_settled(&daemon));
}

#[test]
fn every_seed_keeps_the_invariants_at_each_step_and_settles() {
    let seeds = std::env::var("EMBERLINE_SEEDS").unwrap_or("0..24".into());
    let [first, end] =
        <[_; 2]>::from(seeds.split_once("..").expect("write FIRST..END")).map(|seed| seed.parse::<u64>().unwrap());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |nth| {
        (first..end)
            .skip(nth)
            .step_by(threads)
            .filter(|&seed| std::panic::catch_unwind(|| simulate(seed)).is_err())
            .take(3)
            .collect::<Vec<_>>()
    };
    let failed: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|nth| scope.spawn(move || share(nth))).collect();
        running.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(first < end && failed.is_empty(), "these seeds failed: {failed:?}; run one as EMBERLINE_SEEDS=N..N+1");
}

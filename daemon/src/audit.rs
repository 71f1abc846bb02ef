//! Simulates a recording's events again, and compares the outcome with what was recorded.

use std::fmt;
use std::sync::Arc;

use emberline_codec::{Published, Snapshot, SourceId};
use emberline_effects::Library;
use emberline_recording::{Description, Entry, State};
use emberline_sim::{Options, Stage};

/// The first place where a simulation and its recording part.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    /// The stage's.
    pub tick: u64,
    /// The source's name and id, unless the difference is in no source.
    pub source: Option<(String, u64)>,
    /// For people.
    pub cause: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at tick {}, ", self.tick)?;
        self.source.iter().try_for_each(|(name, id)| write!(f, "source {name:?} (id {id}) "))?;
        f.write_str(&self.cause)
    }
}

/// A stage that follows a recording from its first tick, through any number of its files.
#[derive(Debug)]
pub struct Audit {
    stage: Stage,
    /// The sources that were equal in the last tick, for which equal blocks are proof enough.
    equal: Vec<SourceId>,
    difference: Option<Difference>,
}

impl Audit {
    /// Whether this simulation is the one that made a recording. Another gives other blocks for the same events.
    pub fn can_follow(description: &Description) -> bool {
        description.simulation == emberline_sim::VERSION
    }

    /// A stage that is set up as the recorded one was.
    pub fn new(library: Arc<Library>, description: &Description) -> Self {
        let options = Options {
            rate: description.rate,
            seed: description.seed,
            emitters_max: description.emitters_max,
            particles_max: description.particles_max,
            bytes_max: description.bytes_max,
            instances_max: description.instances_max,
            children_max: description.children_max,
            ..Options::default()
        };
        Self { stage: Stage::new(library, options), equal: Vec::new(), difference: None }
    }

    /// The last tick that it has simulated. It cannot go on past a missing one, a reload or a difference.
    pub fn ticks(&self) -> u64 {
        self.stage.tick().0
    }

    /// The first, if there has been one.
    pub fn difference(&self) -> Option<&Difference> {
        self.difference.as_ref()
    }

    /// Simulates an entry's tick, if that is the next. `state` has had the entry applied.
    pub fn check(&mut self, entry: &Entry, state: &State) {
        // A recording holds no effects, so what a reload brought in is not known.
        if self.difference.is_none() && entry.tick() == self.stage.tick().next() && !entry.has_reload() {
            let outcome = self.step(entry).and_then(|()| self.compare(&state.snapshot()));
            self.difference = outcome.err().map(|(source, cause)| Difference { tick: entry.tick().0, source, cause });
        }
    }

    fn step(&mut self, entry: &Entry) -> Result<(), (Option<(String, u64)>, String)> {
        for sent in &entry.events {
            let sender = sent.sender.as_str().into();
            let applied = sent.events.iter().try_for_each(|event| self.stage.apply(&sender, event));
            applied.map_err(|refused| (None, format!("a recorded event is refused: {refused}")))?;
        }
        self.stage.step();
        Ok(())
    }

    fn compare(&mut self, recorded: &Snapshot<'_>) -> Result<(), (Option<(String, u64)>, String)> {
        let (simulated, id) = (self.stage.snapshot(), |published: &Published<'_>| published.source.header().id);
        let mut ids: Vec<_> = simulated.sources.iter().chain(&recorded.sources).map(id).collect();
        ids.sort_unstable();
        ids.dedup();
        for wanted in ids {
            let [ours, theirs] = [&simulated.sources, &recorded.sources]
                .map(|all| all.binary_search_by_key(&wanted, id).ok().map(|at| &all[at]));
            let (published, cause) = match (ours, theirs) {
                // A source is first recorded when it has something to draw.
                (Some(ours), None) if ours.source.bounds().is_none() => continue,
                (Some(ours), None) => (ours, "is simulated, but was not recorded"),
                (None, Some(theirs)) => (theirs, "was recorded, but is not simulated"),
                (Some(ours), Some(theirs))
                    if self.equal.binary_search(&wanted).is_ok() && ours.block == theirs.block =>
                {
                    continue;
                }
                (Some(ours), Some(theirs)) if ours.source.keyframe() != theirs.source.keyframe() => {
                    (theirs, "differs from what was recorded")
                }
                _ => continue,
            };
            return Err((Some((published.source.look().name.clone(), wanted.0)), cause.into()));
        }
        self.equal = recorded.sources.iter().map(id).collect();
        let same = (simulated.ground, simulated.openings, simulated.environment, simulated.cues)
            == (recorded.ground, recorded.openings, recorded.environment, recorded.cues);
        same.then_some(()).ok_or((None, "the ground, the light, the sky or the sounds differ".into()))
    }
}

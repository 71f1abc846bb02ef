//! Simulates a recording's events again, and compares the outcome with what was recorded.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use emberline_codec::{Snapshot, Source, SourceId};
use emberline_effects::Library;
use emberline_recording::{Description, Entry, State};
use emberline_sim::{Options, Stage};

/// The first place where a simulation and its recording part.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    /// The stage's tick at which they part.
    pub tick: u64,
    /// The name and the id of the source that differs, unless the difference is in no source.
    pub source: Option<(String, u64)>,
    /// What differs, in words for people.
    pub cause: String,
}

impl Difference {
    fn in_stage(tick: u64, cause: String) -> Self {
        Self { tick, source: None, cause }
    }

    fn in_source(tick: u64, source: &Source, cause: &str) -> Self {
        Self { tick, source: Some((source.name().into(), source.header().id.0)), cause: cause.into() }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at tick {}, ", self.tick)?;
        if let Some((name, id)) = &self.source {
            write!(f, "source {name:?} (id {id}) ")?;
        }
        f.write_str(&self.cause)
    }
}

/// A stage that follows a recording from its first tick, through any number of its files.
#[derive(Debug)]
pub struct Audit {
    stage: Stage,
    /// The sources that were equal in the last tick, in order of id. For them, equal blocks are proof enough.
    equal_sources: Vec<SourceId>,
    difference: Option<Difference>,
}

impl Audit {
    /// Whether this simulation is the one that made a recording. Another gives other blocks for the same events.
    pub fn can_follow(description: &Description) -> bool {
        description.simulation == emberline_sim::VERSION
    }

    /// Makes a stage that is set up as the recorded one was.
    pub fn new(library: Arc<Library>, description: &Description) -> Self {
        let options = Options {
            rate: description.rate,
            seed: description.seed,
            variants: description.variants,
            emitters_max: description.emitters_max,
            particles_max: description.particles_max,
            bytes_max: description.bytes_max,
            instances_max: description.instances_max,
            children_max: description.children_max,
            ..Options::default()
        };
        Self { stage: Stage::new(library, options), equal_sources: Vec::new(), difference: None }
    }

    /// The last tick that the audit has simulated. It cannot go on past a missing tick, a reload or a difference.
    pub fn ticks(&self) -> u64 {
        self.stage.tick().0
    }

    /// The first difference, if there has been one.
    pub fn difference(&self) -> Option<&Difference> {
        self.difference.as_ref()
    }

    /// Simulates an entry's tick, if that is the next one. `state` must have had the entry applied.
    pub fn check(&mut self, entry: &Entry, state: &State) {
        let is_next = entry.tick() == self.stage.tick().next();
        // A recording holds no effects, so what a reload brought in is not known.
        if self.difference.is_some() || !is_next || entry.has_reload() {
            return;
        }
        let outcome = self.step(entry).and_then(|()| self.compare(entry.tick().0, &state.snapshot()));
        self.difference = outcome.err();
    }

    fn step(&mut self, entry: &Entry) -> Result<(), Difference> {
        for sent in &entry.events {
            let sender = sent.sender.as_str().into();
            for event in &sent.events {
                if let Err(refused) = self.stage.apply(&sender, event) {
                    let cause = format!("a recorded event is refused: {refused}");
                    return Err(Difference::in_stage(entry.tick().0, cause));
                }
            }
        }
        self.stage.step();
        Ok(())
    }

    fn compare(&mut self, tick: u64, recorded: &Snapshot<'_>) -> Result<(), Difference> {
        let simulated = self.stage.snapshot();
        let simulated_sources = simulated.all_sources();
        let recorded_sources = recorded.all_sources();
        let mut ids: Vec<_> =
            simulated_sources.iter().chain(&recorded_sources).map(|source| source.header().id).collect();
        ids.sort_unstable();
        ids.dedup();
        for id in ids {
            let follows_equally =
                self.equal_sources.binary_search(&id).is_ok() && simulated.block(id) == recorded.block(id);
            compare_source(
                tick,
                find_source(&simulated_sources, id),
                find_source(&recorded_sources, id),
                follows_equally,
            )?;
        }
        self.equal_sources = recorded_sources.iter().map(|source| source.header().id).collect();

        let is_rest_equal = simulated.ground == recorded.ground
            && simulated.openings == recorded.openings
            && simulated.environment == recorded.environment
            && simulated.cues == recorded.cues;
        if !is_rest_equal {
            return Err(Difference::in_stage(tick, "the ground, the light, the sky or the sounds differ".into()));
        }
        Ok(())
    }
}

/// With `follows_equally`, the two were equal at the tick before and have had equal blocks since.
fn compare_source(
    tick: u64,
    simulated: Option<&Source>,
    recorded: Option<&Source>,
    follows_equally: bool,
) -> Result<(), Difference> {
    match (simulated, recorded) {
        // A source is first recorded when it has something to draw.
        (Some(simulated), None) if simulated.bounds().is_some() => {
            Err(Difference::in_source(tick, simulated, "is simulated, but was not recorded"))
        }
        (None, Some(recorded)) => Err(Difference::in_source(tick, recorded, "was recorded, but is not simulated")),
        (Some(simulated), Some(recorded)) if !follows_equally && simulated.keyframe() != recorded.keyframe() => {
            Err(Difference::in_source(tick, recorded, "differs from what was recorded"))
        }
        (Some(simulated), Some(recorded)) if !has_equal_pages(simulated, recorded, follows_equally) => {
            Err(Difference::in_source(tick, recorded, "plays a variant that differs from what was recorded"))
        }
        _ => Ok(()),
    }
}

/// Whether two plays have equal pages, as far as both have reached. A variant's name says nothing of its content.
fn has_equal_pages(simulated: &Source, recorded: &Source, follows_equally: bool) -> bool {
    let (Some(simulated_play), Some(recorded_play)) = (simulated.play(), recorded.play()) else { return true };
    let (Some(made), Some(stored)) = (simulated_play.variant(), recorded_play.variant()) else { return true };
    let end = simulated_play.pages_needed(simulated.tick()).min(recorded_play.pages_needed(recorded.tick()));
    let first = if follows_equally { end.saturating_sub(1) } else { 0 };
    made.to_stored(first..end) == stored.to_stored(first..end)
}

fn find_source<'a>(sources: &'a [Cow<'_, Source>], id: SourceId) -> Option<&'a Source> {
    let index = sources.binary_search_by_key(&id, |source| source.header().id).ok()?;
    Some(&sources[index])
}

#[cfg(test)]
mod tests {
    use emberline_codec::Play;
    use emberline_proto::v1::Spawn;

    use super::*;

    /// The play of a shock, in the tick of its spawn.
    fn play_of_shock(stage_seed: u64) -> Source {
        let mut stage =
            Stage::new(Arc::new(Library::starter()), Options { seed: stage_seed, variants: 8, ..Options::default() });
        stage.apply(&"game".into(), &Spawn::new(1, "shock", [0.0; 3]).into()).unwrap();
        stage.step();
        let snapshot = stage.snapshot();
        snapshot.all_sources().into_iter().find(|source| source.play().is_some()).unwrap().into_owned()
    }

    #[test]
    fn a_variant_of_the_right_name_and_other_content_is_a_difference() {
        let simulated = play_of_shock(0);
        assert_eq!(compare_source(1, Some(&simulated), Some(&play_of_shock(0)), false), Ok(()));

        let other_variant = play_of_shock(1).play().unwrap().variant().unwrap().clone();
        let mut play = Play::clone(simulated.play().unwrap());
        play.link(other_variant);
        let recorded = Source::new_play(simulated.header().clone(), play, *simulated.pose(), simulated.tick());
        let difference = compare_source(1, Some(&simulated), Some(&recorded), true).unwrap_err();
        assert!(difference.cause.contains("plays a variant that differs"), "{difference}");
    }
}

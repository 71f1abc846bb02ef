//! The encoding engine and the reference, run in step.

use std::sync::Arc;

use emberline_codec::{Replica, Source};
use emberline_effects::Library;
use emberline_proto::v1::{Event, Spawn};
use emberline_sim::{Accuracy, Counters, Engine, ExactParticle, Loopback, Options, Refused, Sender, Stage};
use glam::DVec3;

use super::events::spawn;
use super::libraries::{emitter_library, library_of};

/// Applies an event that must not be refused.
#[track_caller]
pub fn apply_or_panic(stage: &mut Stage, event: impl Into<Event>) {
    stage.apply(&Sender::default(), &event.into()).unwrap();
}

/// Applies events of which some may be refused.
pub fn apply_all(stage: &mut Stage, events: &[Event]) {
    for event in events {
        let _ = stage.apply(&Sender::default(), event);
    }
}

/// Two stages that get the same events. Every tick checks the decoded stream of one against the other.
pub struct Pair {
    /// The stage that encodes, with a view of all of it.
    pub stream: Loopback,
    /// The stage that steps plainly.
    pub reference: Stage,
    /// The worst errors so far.
    pub accuracy: Accuracy,
}

/// Ways to start.
impl Pair {
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        let reference = Stage::new(library.clone(), Options { engine: Engine::Reference, ..options.clone() });
        Self { stream: Loopback::new(Stage::new(library, options)), reference, accuracy: Accuracy::default() }
    }

    /// Makes an empty stage with no effects.
    pub fn empty() -> Self {
        Self::with_effects(&[])
    }

    /// Makes an empty stage with the effects of [`library_of`].
    pub fn with_effects(effects: &[(&str, &str)]) -> Self {
        Self::new(library_of(effects), Options::default())
    }

    /// Plays a whole file as instance 1 of the effect `test`.
    pub fn playing_file(text: &str, position: impl Into<DVec3>) -> Self {
        let mut pair = Self::with_effects(&[("test", text)]);
        pair.send(Spawn::new(1, "test", position));
        pair
    }

    /// Plays the lines of an `[[emitter]]` as instance 1 of the effect `test`, at the origin.
    pub fn playing(emitter: &str) -> Self {
        Self::spawning(emitter, spawn(1))
    }

    /// Plays the lines of an `[[emitter]]` as the effect `test`, with a spawn of the caller's.
    pub fn spawning(emitter: &str, spawn: Spawn) -> Self {
        let mut pair = Self::new(emitter_library(emitter), Options::default());
        pair.send(spawn);
        pair
    }
}

/// Sending events and running ticks.
impl Pair {
    /// Sends an event to both stages, which must answer alike.
    pub fn try_send(&mut self, event: impl Into<Event>) -> Result<(), Refused> {
        let event = event.into();
        let outcome = self.reference.apply(&Sender::default(), &event);
        assert_eq!(self.stream.stage.apply(&Sender::default(), &event), outcome);
        outcome
    }

    /// Sends an event that must be applied.
    #[track_caller]
    pub fn send(&mut self, event: impl Into<Event>) {
        self.try_send(event).unwrap();
    }

    /// Sends an event that must be refused.
    #[track_caller]
    pub fn refusal_of(&mut self, event: impl Into<Event>) -> Refused {
        self.try_send(event).unwrap_err()
    }

    /// Runs some ticks, and checks the error bound at each. Returns the bytes of their frames.
    #[track_caller]
    pub fn run(&mut self, ticks: usize) -> usize {
        let mut bytes = 0;
        for _ in 0..ticks {
            bytes += self.stream.step().unwrap().len();
            self.reference.step();
            self.accuracy.measure(self.stream.replica(), &self.reference).unwrap();
            assert!(self.accuracy.is_within_bounds(), "at tick {}: {:?}", self.reference.tick(), self.accuracy);
        }
        bytes
    }

    /// Runs some ticks, and returns [`Pair::particles`].
    #[track_caller]
    pub fn particles_after(&mut self, ticks: usize) -> Vec<ExactParticle> {
        self.run(ticks);
        self.particles()
    }

    /// Runs some ticks, and returns how many particles are alive after each.
    pub fn counts_over(&mut self, ticks: usize) -> Vec<usize> {
        (0..ticks).map(|_| self.particles_after(1).len()).collect()
    }

    /// Runs some ticks, and returns each of their sounds as `NAME@TICK`, counting the ticks from 0.
    pub fn sounds_over(&mut self, ticks: usize) -> String {
        let mut sounds = Vec::new();
        for tick in 0..ticks {
            self.run(1);
            for (_, cue) in self.stream.stage.snapshot().cues {
                sounds.push(format!("{}@{tick}", cue.sound));
            }
        }
        sounds.join(" ")
    }
}

/// Reading the latest tick.
impl Pair {
    /// Returns the exact particles, by source and then oldest first.
    pub fn particles(&self) -> Vec<ExactParticle> {
        let mut particles: Vec<_> = self.reference.exact().collect();
        particles.sort_by_key(|particle| (particle.source, particle.sample.index));
        particles
    }

    /// Returns what the view has decoded.
    pub fn replica(&self) -> &Replica {
        self.stream.replica()
    }

    /// Returns the oldest decoded source, of any family.
    #[track_caller]
    pub fn first_source(&self) -> &Source {
        self.replica().sources().next().unwrap()
    }

    /// Returns the decoded sources of a family that hold anything, oldest first.
    pub fn sources(&self, family: &str) -> Vec<&Source> {
        let of_family = self.replica().sources().filter(|source| source.look().family == family);
        of_family.filter(|source| source.bounds().is_some()).collect()
    }

    /// Returns the owner of each of [`Pair::sources`].
    pub fn source_owners(&self, family: &str) -> Vec<u64> {
        self.sources(family).iter().map(|source| source.header().owner).collect()
    }

    /// Returns the exact rows of a family's newest source.
    pub fn rows<const COLUMNS: usize>(&self, family: &str) -> Vec<[f64; COLUMNS]> {
        let newest = self.sources(family).last().map(|source| source.header().id);
        let Some(geometry) = self.reference.exact_geometry().find(|geometry| Some(geometry.source) == newest) else {
            return Vec::new();
        };
        let (rows, _) = geometry.values.as_chunks();
        rows.to_vec()
    }

    /// Returns the names of the effects whose particles are alive, one for each source.
    pub fn live_effects(&self) -> String {
        let looks = self.sources("particles").into_iter().map(|source| source.look());
        let names: Vec<_> = looks.map(|look| look.name.split('/').next().unwrap()).collect();
        names.join(" ")
    }

    /// Returns the name and subject of each notice since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        let notices = self.stream.stage.take_notices();
        notices.iter().map(|notice| format!("{} {}", notice.name, notice.subject)).collect()
    }

    /// Returns the reference's counters.
    pub fn counters(&self) -> Counters {
        self.reference.counters()
    }

    /// Returns the counters of the stage that encodes, which alone has segments and emitters' blocks.
    pub fn encoder_counters(&self) -> Counters {
        self.stream.stage.counters()
    }
}

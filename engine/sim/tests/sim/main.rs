//! The simulation and the codec together: the stream's invariants, each particle rule, and each event.

mod drawing;
mod emission;
mod events;
mod frames;
mod invariants;
mod motion;
mod random;
mod shapes;

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Event, Spawn};
use emberline_sim::{Accuracy, Engine, ExactParticle, Loopback, Options, Refused, Sender, Stage};

const DT: f64 = 1.0 / 60.0;

/// A library whose one effect, `test`, has these lines after its first `[[emitter]]`.
fn library(emitter: &str) -> Arc<Library> {
    let mut library = Library::default();
    let effect = Effect::from_toml("test", &format!("version = 1\n[[emitter]]\n{emitter}"));
    library.insert(effect.unwrap_or_else(|error| panic!("{error}\n{emitter}")));
    Arc::new(library)
}

/// Both engines in step. Every tick also checks the decoded stream against the reference.
struct Pair {
    stream: Loopback,
    reference: Stage,
    accuracy: Accuracy,
}

impl Pair {
    fn new(library: Arc<Library>, options: Options) -> Self {
        let reference = Stage::new(library.clone(), Options { engine: Engine::Reference, ..options.clone() });
        Self { stream: Loopback::new(Stage::new(library, options)), reference, accuracy: Accuracy::default() }
    }

    /// Plays `emitter` as instance 1 at the origin.
    fn playing(emitter: &str) -> Self {
        Self::spawning(emitter, Spawn::new(1, "test", [0.0; 3]))
    }

    fn spawning(emitter: &str, spawn: Spawn) -> Self {
        let mut pair = Self::new(library(emitter), Options::default());
        pair.send(spawn);
        pair
    }

    fn try_send(&mut self, event: impl Into<Event>) -> Result<(), Refused> {
        let event = event.into();
        let outcome = self.reference.apply(&Sender::default(), &event);
        assert_eq!(self.stream.stage.apply(&Sender::default(), &event), outcome);
        outcome
    }

    fn send(&mut self, event: impl Into<Event>) {
        self.try_send(event).unwrap();
    }

    /// Returns the bytes of the frames.
    #[track_caller]
    fn run(&mut self, ticks: usize) -> usize {
        let mut bytes = 0;
        for _ in 0..ticks {
            bytes += self.stream.step().unwrap().len();
            self.reference.step();
            self.accuracy.measure(self.stream.replica(), &self.reference).unwrap();
            assert!(self.accuracy.is_within_bounds(), "at tick {}: {:?}", self.reference.tick(), self.accuracy);
        }
        bytes
    }

    /// The exact particles after some more ticks, by source and then oldest first.
    #[track_caller]
    fn after(&mut self, ticks: usize) -> Vec<ExactParticle> {
        self.run(ticks);
        let mut particles: Vec<_> = self.reference.exact().collect();
        particles.sort_by_key(|particle| (particle.source, particle.sample.index));
        particles
    }

    /// How many are alive after each of some more ticks.
    fn counts(&mut self, ticks: usize) -> Vec<usize> {
        (0..ticks).map(|_| self.after(1).len()).collect()
    }
}

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: f64, slack: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= slack, "{actual} is not within {slack} of {expected}");
}

/// The values must fill `low..high`: none outside, and some near each end.
#[track_caller]
fn assert_fills<T: Into<f64>>(values: impl IntoIterator<Item = T>, low: f64, high: f64) {
    let (least, most) = values.into_iter().map(Into::into).fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
    let (inside, near) = (1e-4, (high - low) * 0.05 + 1e-4);
    let fills = least >= low - inside && most <= high + inside && least <= low + near && most >= high - near;
    assert!(fills, "{least}..{most} does not fill {low}..{high}");
}

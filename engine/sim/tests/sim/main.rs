//! The simulation and the codec together: the stream's invariants, each family's rules, and each event.

mod animated;
mod attachment;
mod batches;
mod beams;
mod budgets;
mod closed_form;
mod decals;
mod drawing;
mod emission;
mod events;
mod foam;
mod frames;
#[path = "../../../pose/tests/models/file.rs"]
#[expect(dead_code, reason = "the pose crate's own tests use the rest")]
mod gltf;
mod invariants;
mod layers;
mod level;
mod mixing;
mod models;
mod motion;
mod random;
mod ribbons;
mod scripts;
mod shapes;
mod sizes;
mod sky;
mod views;
mod weather;
mod world;

use std::sync::Arc;

use emberline_codec::{Snapshot, Source, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Camera, Event, Frame, HeightMap, Move, SetView, Spawn, Terrain, terrain};
use emberline_sim::{Accuracy, Engine, ExactParticle, Loopback, Options, Refused, Sender, Stage};
use glam::{DVec3, Vec3};

const DT: f64 = 1.0 / 60.0;

/// A library whose one effect, `test`, has these lines after its first `[[emitter]]`.
fn library(emitter: &str) -> Arc<Library> {
    let mut library = Library::default();
    let effect = Effect::from_toml("test", &format!("version = 1\n[[emitter]]\n{emitter}"));
    library.insert(effect.unwrap_or_else(|error| panic!("{error}\n{emitter}")));
    Arc::new(library)
}

trait FrameOf {
    /// The frame of a view with this camera, or with none of everything.
    fn frame_of(&mut self, snapshot: &Snapshot<'_>, camera: Option<Camera>) -> Option<Frame>;
}

impl FrameOf for ViewEncoder {
    fn frame_of(&mut self, snapshot: &Snapshot<'_>, camera: Option<Camera>) -> Option<Frame> {
        let mut index = SpatialIndex::default();
        index.update(snapshot);
        self.frame(
            snapshot,
            &ViewFilter::new(&SetView { camera, everything: camera.is_none(), ..SetView::default() }).unwrap(),
            &index,
        )
    }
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

    /// An empty stage whose effects have these names, and these lines after their versions.
    fn with(effects: &[(&str, &str)]) -> Self {
        let mut library = Library::default();
        for (name, text) in effects {
            library.insert(
                Effect::from_toml(name, &format!("version = 1\n{text}")).unwrap_or_else(|error| panic!("{error}")),
            );
        }
        Self::new(Arc::new(library), Options::default())
    }

    /// Plays a whole file as instance 1.
    fn showing(text: &str, position: impl Into<DVec3>) -> Self {
        let mut pair = Self::with(&[("test", text)]);
        pair.send(Spawn::new(1, "test", position));
        pair
    }

    /// The decoded sources of a family that hold anything, oldest first.
    fn sources(&self, family: &str) -> Vec<&Source> {
        self.stream
            .replica()
            .sources()
            .filter(|source| source.look().family == family && source.bounds().is_some())
            .collect()
    }

    /// The exact rows of a family's newest source.
    fn rows<const COLUMNS: usize>(&self, family: &str) -> Vec<[f64; COLUMNS]> {
        let newest = self.sources(family).last().map(|source| source.header().id);
        let geometry = self.reference.exact_geometry().find(|geometry| Some(geometry.source) == newest);
        geometry.map_or(Vec::new(), |geometry| geometry.values.as_chunks().0.to_vec())
    }

    /// The names of the effects whose particles are alive, one for each source.
    fn alive(&self) -> String {
        let names: Vec<_> =
            self.sources("particles").iter().map(|source| source.look().name.split('/').next().unwrap()).collect();
        names.join(" ")
    }

    /// The name and subject of each notice since the last call.
    fn notices(&mut self) -> Vec<String> {
        self.stream.stage.take_notices().iter().map(|notice| format!("{} {}", notice.name, notice.subject)).collect()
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

fn coasting(id: u64, velocity: impl Into<Vec3>) -> Move {
    Move { id, velocity: Some(velocity.into().into()), ..Move::default() }
}

/// Soft ground 16 m square about the origin, with a corner every metre.
fn terrain_of(id: u64, height: impl Fn(f32, f32) -> f32) -> Terrain {
    let heights = (0..17 * 17).map(|at| height((at % 17 - 8) as f32, (at / 17 - 8) as f32)).collect();
    let shape = Some(terrain::Shape::HeightMap(HeightMap { columns: 17, spacing: 1.0, heights }));
    Terrain { id, position: Some(DVec3::new(-8.0, 0.0, -8.0).into()), shape, soft: true, ..Terrain::default() }
}

#[track_caller]
fn assert_close(actual: impl Into<DVec3>, expected: impl Into<DVec3>, slack: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.abs_diff_eq(expected, slack), "{actual} is not within {slack} of {expected}");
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

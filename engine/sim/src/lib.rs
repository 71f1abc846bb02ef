//! The deterministic stage: events in, encoded sources out.
//!
//! # How it works
//! A [`Stage`] is a few parts, each of which knows only those below it. A tick takes them from the bottom up.
//!
//! | part | holds |
//! | --- | --- |
//! | `stage` | the order of a tick, and the checking of events |
//! | `drawables` | ribbons, beams, decals, marks, models, weather and the ground: geometry that is sent when it changes |
//! | `particles` | emitters and their particles, in one model for every effect |
//! | `scene` | the playing instances, with their attachments, scripts and clips |
//! | `world` | the ground, water, colliders, wind and sky |
//!
//! Particles are not stepped tick by tick. Most are a formula of their age, which their birth sends whole. The rest are
//! simulated ahead, sixteen to a vector, and sent as cubics. The [`Engine::Reference`] steps every particle plainly and
//! encodes nothing: it is what the tests and benchmarks compare with.
//!
//! # Determinism
//! The same library, seed and tick-stamped events give the same bytes on any processor and thread count:
//!
//! - Each motion is written once, over a `Real` that is an `f32` or a vector of them, in operations that IEEE 754
//!   rounds exactly. Nothing is fused or approximated, and the sine is a polynomial.
//! - No lane of a vector depends on another, so batching cannot change a result.
//! - A random number is a function of the instance's seed, the node and the birth index.
//!
//! Nothing here opens a socket, reads a clock or touches a GPU.

mod accuracy;
mod checks;
mod clock;
mod costs;
mod counters;
mod drawables;
mod loopback;
mod math;
mod memory;
mod notices;
mod options;
mod particles;
mod scene;
mod sender;
mod stage;
mod world;

pub use accuracy::{Accuracy, Mismatch};
pub use checks::Refused;
pub use costs::{Cost, Stopwatch};
pub use counters::Counters;
pub use drawables::ExactGeometry;
pub use loopback::Loopback;
pub use notices::Notice;
pub use options::{Engine, Options, VectorUnit, Workers};
pub use particles::{CompileError, EmitterDump, ExactParticle, check};
pub use scene::{Sighting, Withheld};
pub use sender::Sender;
pub use stage::{FamilyCount, Stage};

/// Rises whenever the same events come to give other blocks.
pub const VERSION: u32 = 2;

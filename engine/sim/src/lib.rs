//! The deterministic stage: events in, encoded sources out.
//!
//! # How it works
//! A [`Stage`] holds instances of effects. An instance is one *rig* for each root emitter: that emitter and its
//! descendants, each with *pools* of particles. Rigs share nothing, so a tick spreads them over threads freely.
//!
//! A drawn pool is not stepped tick by tick. When a particle's segments run out, the `tracks` module simulates it
//! ahead, sixteen particles to a vector, fits cubics to its future and writes them to the tick's block. Pools whose
//! particles carry emitters are also stepped plainly, since children are born from exact state. The
//! [`Engine::Reference`] steps every pool plainly and encodes nothing: it is what the tests and benchmarks compare with.
//!
//! An `animated` tree shares the rigs, emission, births, pools and blocks. Its particles have axes that their children
//! inherit, so each keeps its own future, frame by frame, for theirs to be worked out from.
//!
//! Every other family is in `families`, and runs after the particles on the tick's own thread. `owners` holds the
//! instances with their attachments and scripts, and `world` the ground, water, colliders and sky.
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
mod animated;
mod batch;
mod census;
mod costs;
mod counters;
mod events;
mod families;
mod loopback;
mod math;
mod mount;
mod notices;
mod nursery;
mod options;
mod owners;
mod particles;
mod pool;
mod program;
mod reload;
mod rig;
mod shedding;
mod stage;
mod tracks;
mod world;

pub use accuracy::{Accuracy, Mismatch};
pub use census::{FamilyCount, Sighting, Withheld};
pub use costs::{Cost, Stopwatch};
pub use counters::Counters;
pub use events::{Refused, Sender};
pub use families::ExactGeometry;
pub use loopback::Loopback;
pub use notices::Notice;
pub use options::{Engine, Options, VectorUnit, Workers};
pub use particles::ExactParticle;
pub use program::{CompileError, check};
pub use rig::EmitterDump;
pub use stage::Stage;

/// Rises whenever the same events come to give other blocks.
pub const VERSION: u32 = 2;

fn capacity_bytes<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

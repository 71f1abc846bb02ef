//! The deterministic stage: events in, encoded sources out.
//!
//! # How it works
//! A caller hands events to [`Stage::apply`], calls [`Stage::step`] once a tick, and reads [`Stage::snapshot`]:
//!
//! ```text
//! event ─▶ check ─▶ world, scene        step: world ─▶ scene ─▶ plays ─▶ particles ─▶ drawables ─▶ one block a changed source
//! ```
//!
//! Each module knows only those below it in this table.
//!
//! | module | holds |
//! | --- | --- |
//! | `verify` | a view of a stage with no socket, and the measurement of its error |
//! | `stage` | the order of a tick, and a handler for each kind of event |
//! | `sight` | how much light gets through the particles along a line |
//! | `cache` | the sim cache: makes variants, and plays them in place of emitters |
//! | `drawables` | ribbons, beams, decals, marks, models, weather and the ground: geometry that is sent when it changes |
//! | `particles` | emitters and their particles, in one model for every effect |
//! | `scene` | the playing instances, with their attachments, scripts and clips |
//! | `world` | the clock, ground, water, colliders, wind and sky |
//! | `feedback` | what a tick has to tell game servers |
//! | `input` | a stage's options, and the checks that an event's values must pass |
//! | `accounting`, `counters` | costs, notices, memory and totals, none of which reaches the stream |
//! | `math` | arithmetic that gives the same bits everywhere |
//!
//! Particles are not stepped tick by tick. Most are a formula of their age, which their birth sends whole. The rest are
//! simulated ahead, sixteen to a vector, and sent as cubics. The [`Engine::Reference`] steps every particle plainly and
//! encodes nothing: it is what the tests and benchmarks compare with.
//!
//! # Where to add things
//! - A drawable family: see `drawables/families/mod.rs`.
//! - A kind of event: see `stage/events/mod.rs`.
//!
//! # Determinism
//! The same library, seed and tick-stamped events give the same bytes on any processor and thread count:
//!
//! - Each motion is written once, over a `Real` that is an `f32` or a vector of them, in operations that IEEE 754
//!   rounds exactly. Nothing is fused or approximated, and the sine is a polynomial.
//! - No SIMD lane depends on another, so which particles share a vector cannot change a result.
//! - A random number is a function of the instance's seed, the node and the birth index.
//!
//! So reordering floating-point operations or random draws changes the stream, and must raise [`VERSION`].
//!
//! Nothing here opens a socket, reads a clock or touches a GPU.

mod accounting;
mod cache;
mod counters;
mod drawables;
mod feedback;
mod input;
mod math;
mod particles;
mod scene;
mod sight;
mod stage;
mod verify;
mod world;

pub use accounting::{Cost, Notice, Stopwatch};
pub use cache::{EmitterCaching, VariantCache, caching_of};
pub use counters::Counters;
pub use drawables::ExactGeometry;
pub use feedback::Feedback;
pub use input::{Engine, Options, Refused, Sender, VectorUnit, Workers};
pub use particles::{CompileError, EmitterDump, ExactParticle, check};
pub use scene::{FoundInstance, Withheld};
pub use stage::{FamilyCount, Stage};
pub use verify::{Accuracy, Loopback, Mismatch};

/// The version of the simulation. It rises whenever the same events come to give other blocks.
pub const VERSION: u32 = 6;

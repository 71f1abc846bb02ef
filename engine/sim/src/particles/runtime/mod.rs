//! The emitters that are playing, their particles, and their tick.
//!
//! Each holds the next:
//!
//! ```text
//! Particles ─▶ a tree's EmitterInstances ─▶ a NodeState for each node ─▶ ParticleBuffers ─▶ SteppedParticles, a Stream
//! ```
//!
//! `compiled` holds them, awake or asleep. `system` cuts a tick into chunks, `chunk` runs one, and `solo` runs one apart
//! from any stage. Births go through `spawner`, `placer` and `first_step`.

mod bit_usage;
mod budget;
mod buffer;
mod chunk;
mod compiled;
mod context;
mod emitter;
mod emitter_transform;
mod exact;
mod first_step;
mod hits;
mod load;
mod placer;
mod prewarm;
mod solo;
mod spawner;
mod stepped;
mod system;
mod velocity;

pub(crate) use budget::CachedLoad;
pub(crate) use buffer::{ID_PART_BITS, ParticleBuffer};
pub use emitter::EmitterDump;
pub(crate) use emitter::{Activity, EmitterInstance, Start};
pub use exact::ExactParticle;
pub(crate) use hits::Hit;
pub(crate) use load::Load;
pub(crate) use solo::Solo;
pub(crate) use system::Particles;

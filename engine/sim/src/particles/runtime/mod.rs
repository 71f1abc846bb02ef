//! The emitters that are playing, their particles, and their tick.
//!
//! Each holds the next:
//!
//! ```text
//! Particles ─▶ a tree's EmitterInstances ─▶ a NodeState for each node ─▶ ParticleBuffers ─▶ SteppedParticles, a Stream
//! ```
//!
//! `system` cuts a tick into chunks, and `chunk` runs one. Births go through `spawner`, `placer` and `first_step`.

mod bit_usage;
mod budget;
mod buffer;
mod chunk;
mod context;
mod emitter;
mod emitter_transform;
mod exact;
mod first_step;
mod load;
mod placer;
mod spawner;
mod stepped;
mod system;
mod velocity;

pub use emitter::EmitterDump;
pub(crate) use emitter::{Activity, EmitterInstance};
pub use exact::ExactParticle;
pub(crate) use system::Particles;

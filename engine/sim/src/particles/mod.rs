//! Particles: one model for every effect, whichever tool it was made in.
//!
//! # How it works
//! An effect is compiled to one [`compile::Tree`] for each root emitter. A tree's *nodes* are that emitter and its
//! descendants, and a node is a list of the modules that its file uses. Each module asks for the columns that it needs of a
//! particle's row, so a feature that is not used takes no memory and no time.
//!
//! A playing effect has one *emitter instance* of each tree, which holds a few *pools* of particles for each node. A tick
//! takes each node in turn, parents first, through the same three steps:
//!
//! 1. `lifecycle`: particles age, and end;
//! 2. `spawn`: emitters release new ones, and fill their rows;
//! 3. `encode`: what is new, or has come to the end of its segments, is written to the pool's block.
//!
//! `update` is the only definition of how a particle moves. It runs in vectors ahead of time for the encoder, and tick by
//! tick for the particles that carry emitters and for the reference engine.

mod appearance;
mod budget;
mod buffer;
mod channel;
mod compile;
mod context;
mod curve;
mod draws;
mod emitter;
mod encode;
mod exact;
mod first_step;
mod layout;
mod lifecycle;
mod load;
mod material;
mod number;
mod placer;
mod pool;
mod spawn;
mod spawner;
mod spending;
mod stepped;
mod system;
mod tick;
mod transform;
mod update;
mod velocity;

pub use compile::{CompileError, check};
pub use emitter::EmitterDump;
pub(crate) use emitter::{Activity, EmitterInstance};
pub(crate) use encode::TOLERANCE_DEFAULT;
pub use exact::ExactParticle;
pub(crate) use material::{wire_blend, wire_fog};
pub(crate) use number::{Drivers, Number, keys};
pub(crate) use system::Particles;

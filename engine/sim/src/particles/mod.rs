//! Particles: one model for every effect, whichever tool it was made in.
//!
//! # How it works
//! An effect is compiled to one [`compile::Tree`] for each root emitter. A tree's *nodes* are that emitter and its
//! descendants, and a node is a list of the modules that its file uses. Each module asks for the columns that it needs
//! of a particle's row, so a feature that is not used takes no memory and no time.
//!
//! A playing effect has one *emitter instance* of each tree, which holds a *particle buffer* for each node, or a few if
//! it has travelled far. A tick takes each node in turn, parents first, through the same three steps:
//!
//! 1. particles age, and end;
//! 2. emitters release new ones, and fill their rows;
//! 3. what is new, or has come to the end of its segments, is written to the buffer's block.
//!
//! Each module knows only those below it in this table.
//!
//! | module | job |
//! | --- | --- |
//! | `runtime` | holds the emitter instances and their buffers, and runs the tick |
//! | `compile` | turns an effect's emitters into trees of nodes |
//! | `encode` | chooses how each number is sent, fits segments, and writes blocks |
//! | `lifecycle` | a particle's age and identity, and the rules that end it early |
//! | `spawn` | when particles are born, and what their rows start as |
//! | `update` | the only definition of how a particle moves |
//! | `parent_look` | what a child takes of how its parent is drawn |
//! | `appearance`, `by_speed`, `tail`, `material` | what only drawing reads |
//! | `channel` | one number of a particle, as shared curves times its random draws |
//! | `row` | where a particle's numbers are kept, and how a birth draws them |
//!
//! `update` runs in vectors ahead of time for the encoder, and tick by tick for the particles that carry emitters and
//! for the reference engine.

mod appearance;
mod by_speed;
mod channel;
mod compile;
mod encode;
mod lifecycle;
mod material;
mod parent_look;
mod row;
mod runtime;
mod spawn;
mod tail;
mod update;

pub use compile::{CompileError, check};
pub(crate) use compile::{CompiledKey, Node, Purpose, Tree, compile_for};
pub(crate) use encode::{ScaleClass, TOLERANCE_DEFAULT};
pub(crate) use material::{wire_blend, wire_fog, wire_light};
pub(crate) use row::{Drivers, Number, wire_keys};
pub(crate) use runtime::{
    Activity, CachedLoad, EmitterInstance, Hit, ID_PART_BITS, Load, ParticleBuffer, Particles, Solo, Start,
};
pub use runtime::{EmitterDump, ExactParticle};
pub(crate) use spawn::{EmitState, Window};

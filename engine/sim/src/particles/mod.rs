//! The particle family: when particles are born, what they start as, and how they move.

mod birth;
mod emission;
mod motion;
mod plain;
mod shape;

pub(crate) use birth::{BirthPlace, BirthRule, Newborn, TRAITS, Trait};
pub(crate) use emission::{EmitRule, EmitState, Releases, Window};
pub(crate) use motion::{Body, GHOSTS_MAX, Ghost, Inputs, Motion};
pub use plain::ExactParticle;
pub(crate) use plain::PlainPool;

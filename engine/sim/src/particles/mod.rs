//! The particle family: when particles are born, what they start as, and how they move.

mod birth;
mod closed_form;
mod emission;
mod motion;
mod obstacles;
mod places;
mod plain;
mod shape;

pub(crate) use birth::{BirthPlace, BirthRule, Newborn, TRAITS, Trait};
pub(crate) use closed_form::{ClosedForm, RAMPS, TERMS, Terms, ramp_bounds};
pub(crate) use emission::{EmitRule, EmitState, Releases, Window};
pub(crate) use motion::{Body, GHOSTS_MAX, Ghost, Inputs, Motion, Stepped};
pub(crate) use obstacles::{Obstacles, Site, Surroundings};
pub use plain::ExactParticle;
pub(crate) use plain::PlainPool;

//! When particles are born, and what their rows start as.

mod birthplace;
mod bursts;
mod emission;
mod initial;
mod places;
mod releases;
mod shape;
mod solids;

pub(crate) use emission::{EmitRule, EmitState, Window};
pub(crate) use initial::{BirthRule, Launch, Lives, Newborn, Origin};
pub(crate) use releases::Releases;
pub(crate) use shape::is_point;

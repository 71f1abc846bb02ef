//! When particles are born, and what their rows start as.

mod emission;
mod initial;
mod places;
mod shape;

pub(crate) use emission::{EmitRule, EmitState, Releases, Window};
pub(crate) use initial::{BirthRule, Launch, Lives, Newborn, Origin};
pub(crate) use shape::is_point;

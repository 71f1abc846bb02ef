//! The parts of a source of particles, and the predictors that code them.
//!
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `groups` | what the children of one parent particle share |
//! | `attribute_model` | predicts the attributes of a birth from earlier births |
//! | `track_model` | predicts a track's next segment from its last |
//! | `slots` | stores the particles, and finds those that need new segments |
//! | `coder` | lets one function both write and read a segment |
//! | `particle`, `segment`, `span` | a particle's timing; one cubic piece of a track; how long that piece lasts |
//! | `step_range` | running bounds on a track or an attribute |

mod attribute_model;
mod coder;
mod groups;
mod particle;
mod segment;
mod slots;
mod span;
mod step_range;
mod track_model;

pub use attribute_model::PREDICTED_MAX;
pub(crate) use attribute_model::{AttributeModel, BirthContext, BirthKind, checked_attribute};
pub(crate) use coder::Coder;
pub use groups::Group;
pub(crate) use groups::{GroupChoice, Groups};
pub use particle::{Particle, SUBTICKS};
pub use segment::{SKEW_GAIN, Segment, TERM_MAX};
pub(crate) use slots::{Slots, set_bits};
pub(crate) use span::SPAN_BITS;
pub use span::{HORIZON_MAX, Span};
pub(crate) use track_model::{Renewal, Tracks};

//! The stream's codec: track blocks, keyframes and frames. `docs/protocol.md` specifies the bits.
//!
//! # How it works
//! A [`Source`] is one drawable's coder state, and both ends hold the same one. Each particle has a cubic
//! [`Segment`] for each track. When a segment runs out, the tick's block renews it; both ends know which particles
//! those are, so a block names none. The state is all integers, predictors included, and a keyframe is a copy of it:
//! that is why a late joiner equals an early one, and why serving needs no simulation.
//!
//! - The simulation writes blocks with [`Source::advance`] and [`Source::write_block`], and hands out a [`Snapshot`].
//! - A [`ViewEncoder`] culls the snapshot for one view and makes its frame.
//! - A [`Replica`] applies frames, and [`Source::sample`] evaluates a particle at any fractional time.
//!
//! Nothing here opens a socket, reads a clock or touches a GPU.

mod bits;
mod block;
mod cull;
mod curve;
mod error;
mod keyframe;
mod look;
mod pose;
mod replica;
mod sample;
mod segment;
mod slots;
mod snapshot;
mod source;
mod track_model;
mod view_encoder;

pub use bits::BitWriter;
pub use block::{Birth, BlockHead, BlockWriter, Span};
pub use cull::{Bounds, Frustum};
pub use curve::{curve_value, flipbook_cell};
pub use error::DecodeError;
pub use look::{Look, LookId, QUANTITIES};
pub use pose::{Placement, Pose};
pub use replica::{Listed, Replica};
pub use sample::{Moment, Sample};
pub use segment::{SKEW_GAIN, Segment, TERM_MAX};
pub use slots::{Particle, SUBTICKS};
pub use snapshot::{Published, Snapshot};
pub use source::{HORIZON_MAX, Header, Source, SourceId};
pub use view_encoder::ViewEncoder;

//! The stream's codec: track blocks, vertex blocks, keyframes and frames. `docs/protocol.md` specifies the bits.
//!
//! # How it works
//! A [`Source`] is one drawable's coder state, and both ends hold the same one. Its [`Look`] gives each
//! quantity of a particle as a [`Formula`] of shared curves, of attributes that the particle gets at birth, and of
//! tracks. A track is a cubic [`Segment`] at a time. When a segment runs out, the tick's block renews it; both ends know
//! which particles those are, so a block names none. The state is all integers, predictors included, and a keyframe is a copy of it:
//! that is why a late joiner equals an early one, and why serving needs no simulation.
//!
//! A source of retained geometry holds [`Rows`] of integers instead of particles, and its blocks carry the rows that
//! changed.
//!
//! - The simulation writes blocks with [`Source::advance`] and [`Source::write_block`], and hands out a [`Snapshot`].
//! - A [`ViewEncoder`] culls the snapshot for one [`ViewFilter`], through a [`SpatialIndex`], and makes its frame.
//! - A [`Replica`] applies frames, and [`Source::sample`] evaluates a particle at any fractional time.
//!
//! Nothing here opens a socket, reads a clock or touches a GPU.

#[path = "tracks/attribute_model.rs"]
mod attribute_model;
#[path = "bits/writer.rs"]
mod bits;
#[path = "source/track_block.rs"]
mod block;
#[path = "math/bounds.rs"]
mod bounds;
#[path = "look/contour.rs"]
mod contour;
#[path = "view/frustum.rs"]
mod cull;
#[path = "look/curve.rs"]
mod curve;
#[path = "view/environment.rs"]
mod environment;
mod error;
#[path = "look/formula.rs"]
mod formula;
#[path = "tracks/groups.rs"]
mod groups;
#[path = "math/interval.rs"]
mod interval;
#[path = "source/keyframe.rs"]
mod keyframe;
mod look;
#[path = "geometry/model_state.rs"]
mod model_state;
#[path = "view/openings.rs"]
mod openings;
#[path = "source/pose.rs"]
mod pose;
#[path = "look/quantity.rs"]
pub mod quantity;
#[path = "view/scheduler.rs"]
mod ration;
#[path = "replica/mod.rs"]
mod replica;
#[path = "geometry/row_coding.rs"]
mod row_coding;
#[path = "geometry/rows.rs"]
mod rows;
#[path = "source/sample.rs"]
mod sample;
#[path = "tracks/segment.rs"]
mod segment;
#[path = "tracks/slots.rs"]
mod slots;
#[path = "view/snapshot.rs"]
mod snapshot;
#[path = "source/state.rs"]
mod source;
#[path = "view/spatial_index.rs"]
mod spatial;
#[path = "tracks/track_model.rs"]
mod track_model;
#[path = "geometry/uniforms.rs"]
mod uniforms;
#[path = "source/vertex_block.rs"]
mod vertex_block;
#[path = "view/encoder.rs"]
mod view_encoder;
#[path = "view/filter.rs"]
mod view_filter;

pub use attribute_model::PREDICTED_MAX;
pub use bits::BitWriter;
pub use block::{Birth, BlockHead, BlockWriter, Span, Spending};
pub use bounds::Bounds;
pub use contour::Contour;
pub use cull::Frustum;
pub use curve::{Clocks, Curve, curve_of_keys, curve_value, flipbook_cell, run_cell};
pub use environment::{is_sound_fog, is_sound_light};
pub use error::DecodeError;
pub use formula::{Formula, Term};
pub use groups::{Group, Joins};
pub use interval::Interval;
pub use look::{Look, LookId};
pub use model_state::{Fading, Finish, ModelState, Playing, Scroll};
pub use openings::{OPENINGS_MAX, Opening, Openings};
pub use pose::{Placement, Pose, Standing};
pub use ration::Allowance;
pub use replica::{Change, Listed, Replica};
pub use rows::{COLOR_STEPS, HEIGHTS_SIDE, NO_HEIGHT, ROW_VALUE_MAX, Rows, columns};
pub use sample::{Moment, Sample};
pub use segment::{SKEW_GAIN, Segment, TERM_MAX};
pub use slots::{Particle, SUBTICKS};
pub use snapshot::{Published, Snapshot};
pub use source::{HORIZON_MAX, Header, Source, SourceId};
pub use spatial::SpatialIndex;
pub use uniforms::{Projector, SourceUniforms};
pub use vertex_block::RowChange;
pub use view_encoder::ViewEncoder;
pub use view_filter::{Audience, Unseen, ViewFilter};

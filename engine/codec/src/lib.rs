//! The stream's codec: blocks, keyframes and frames, in both directions. `docs/protocol.md` specifies the bits.
//!
//! # How it works
//! A [`Source`] is the state of one drawable, and the daemon and every viewer hold the same one. A *block* takes that
//! state from one tick to the next, and a *keyframe* is a copy of it.
//!
//! ```text
//! daemon, once a tick                 daemon, for each view          viewer
//!
//! Source::advance                     ViewEncoder::frame             Replica::apply
//! Source::write_block ─▶ Snapshot ─▶    cull by the ViewFilter  ─▶     keyframes of the sources that enter
//! Source::write_rows                    fit the Allowance              blocks of the sources that stay
//!                                       list the changes             Source::sample, at any fractional time
//! ```
//!
//! A source holds particles or retained geometry, or is a play:
//!
//! - For particles, the source's [`Look`] gives each quantity as a [`Formula`] over shared curves, over attributes that
//!   a particle gets at birth, and over *tracks*. A track is sent as one cubic [`Segment`] at a time, each of which
//!   covers up to 62 ticks. When a particle's segments run out, that tick's block renews them. Both ends know which
//!   particles those are, so a block names none.
//! - Retained geometry is a queue of [`Rows`] of integers, and a block carries the rows that changed.
//! - A [`Play`] names a [`Variant`], which holds the blocks of a whole effect and is sent once. A block carries its pose.
//!
//! The state is all integers, predictors included. That is why a viewer that joins late holds exactly what an early one
//! does, and why a relay or a replay can serve views without a simulation.
//!
//! # Layout
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `decals` | lays a decal on the surfaces that a replica holds |
//! | `facing` | turns a particle's quads towards a camera |
//! | `replica` | applies frames, and holds a viewer's draw list |
//! | `view` | makes one view's frames: the cull, the spatial index and the bandwidth scheduler |
//! | `source` | the state of one drawable, and its blocks and keyframes |
//! | `variant` | the blocks of a whole effect, in pages, and a store of them |
//! | `geometry` | rows of retained geometry, and how they are coded |
//! | `tracks` | particles, their segments and groups, and the predictors that code them |
//! | `look` | what a source's particles share: curves, formulas and shape |
//! | `bits`, `math`, `error` | bit streams and number codes; boxes and intervals; why a frame is refused |
//!
//! Nothing here opens a socket, reads a clock or touches a GPU.

mod bits;
mod decals;
mod error;
mod facing;
mod geometry;
mod look;
mod math;
mod replica;
mod source;
mod tracks;
mod variant;
mod view;

pub use bits::BitWriter;
pub use decals::{DecalClipper, DecalCorner, Receiver, Receivers, TooManyCorners};
pub use error::DecodeError;
pub use facing::{CameraAxes, Parallelogram};
pub use geometry::{
    COLOR_STEPS, Decal, Fading, Finish, GlyphQuad, HEIGHTS_SIDE, ModelState, NO_HEIGHT, Playing, ProjectionBox,
    Projector, ROW_VALUE_MAX, Rows, Scroll, SourceUniforms, Stance, TextMotion, columns, heading, is_floor,
    level_vector, upward_normal,
};
pub use look::{
    Clocks, Contour, Curve, Formula, GraphSample, Look, LookId, NextCell, Sample, Term, TintCurves, TintInputs,
    curve_of_keys, curve_value, quantity, thinning_rank,
};
pub use math::{Bounds, Interval};
pub use replica::{
    Change, Listed, LocalPlay, LocalPlayError, PlayDecoder, Replica, SharedStrand, StrandId, VariantFault,
};
pub use source::{
    Audience, Birth, BitUsage, BlockHead, BlockWriter, CullReason, Header, Launch, Moment, Palette, Placement, Play,
    PlayControls, PointLight, Pose, RowChange, SortOffset, Source, SourceId, SpawnKey, is_upright, tinted,
};
pub use tracks::{Group, HORIZON_MAX, PREDICTED_MAX, Particle, SKEW_GAIN, SUBTICKS, Segment, Span, TERM_MAX};
pub use variant::{BirthNote, PageWriter, StoreNews, Variant, VariantName, VariantStore};
pub use view::{
    BandwidthBudget, Frustum, HeldVariants, OPENINGS_MAX, Opening, Openings, SleepingSources, Snapshot, SourceSnapshot,
    SpatialIndex, Summary, ViewEncoder, ViewFilter, is_valid_fog, is_valid_light,
};

//! Turns particles into blocks.
//!
//! # How it works
//! When an effect is compiled, each drawn node gets a [`Coding`]: the cheapest way for the stream to carry each of its
//! numbers.
//!
//! | a number that | goes as | and costs |
//! | --- | --- | --- |
//! | is the same for all particles at one age | a curve of the look | nothing |
//! | a birth draws, or inherits once | an *attribute* | its bits, once |
//! | all children of one parent follow | a track of their *group* | a cubic now and then for each parent |
//! | anything else, such as a path under forces | a *track* | a cubic now and then for each particle |
//!
//! A particle with no track is never touched between its birth and its end. One with tracks is simulated ahead when its
//! cubics run out. That is only an encoding: it keeps its exact row at the end of its segments, and is stepped from
//! there by the same kernel as the reference, so the results are equal however the segments fall.
//!
//! A tick of one node gathers the due and newborn particles of many buffers into [`jobs::Jobs`], fits them sixteen at a
//! time, and has each buffer's [`Stream`] write its own to its block.
//!
//! | when | files |
//! | --- | --- |
//! | an effect is compiled | `coding`, `precision`, `position`, `path`, `head`, `colors`, `look_builder` |
//! | a particle is born | `constant`, `newborn`, `groups` |
//! | segments are fitted | `jobs`, `lookahead`, `trace_transforms`, `bundle_obstacles`, `future`, `signal`, `fit` |
//! | a block is written | `stream`, `scratch`, `conditions`, `disturbance` |

mod bundle_obstacles;
mod coding;
mod coding_input;
mod colors;
mod conditions;
mod constant;
mod disturbance;
mod fit;
mod future;
mod groups;
mod head;
mod jobs;
mod look_builder;
mod lookahead;
mod newborn;
mod path;
mod position;
mod precision;
mod scratch;
mod signal;
mod stream;
mod trace_transforms;

pub(crate) use coding::Coding;
pub(crate) use coding_input::{CodingInput, TooFine};
pub(crate) use colors::CELL_TOLERANCE;
pub(crate) use conditions::Conditions;
pub(crate) use precision::{Precision, ScaleClass, TOLERANCE_DEFAULT};
pub(crate) use scratch::Scratch;
pub(crate) use signal::{aim, heading, roll};
pub(crate) use stream::{Arrival, Stream};

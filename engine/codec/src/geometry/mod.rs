//! Retained geometry: ribbons, beams, decals, terrain, models and a game's own batches.
//!
//! A source of these holds a queue of *rows* of integers in place of particles. A row is usually one vertex, or one
//! point of a spine, and the look's form says what its columns mean.
//!
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | `decal` | converts between a decal's box and its row |
//! | `projection` | clips the ground to a box |
//! | `text` | converts between a text's glyphs and its rows |
//! | `model_state` | converts between a model's state and its rows |
//! | `vertex_block` | the part of a block or a keyframe that follows the source's pose |
//! | `row_coding` | codes the rows that changed |
//! | `rows` | stores the rows, and keeps a box around them |
//! | `uniforms` | the numbers that apply to all rows |
//! | `form` | the columns of each form of row, and their limits |

mod decal;
mod form;
mod model_state;
mod projection;
mod row_coding;
mod rows;
mod text;
mod uniforms;
mod vertex_block;

pub use decal::{Decal, Stance};
pub use form::{COLOR_STEPS, HEIGHTS_SIDE, NO_HEIGHT, ROW_VALUE_MAX, columns};
pub use model_state::{Fading, Finish, ModelState, Playing, Scroll};
pub(crate) use projection::LevelOpenings;
pub use projection::{ProjectionBox, heading, is_floor, level_vector, upward_normal};
pub use rows::Rows;
pub use text::{GlyphQuad, TextMotion};
pub use uniforms::{Projector, SourceUniforms};
pub(crate) use vertex_block::RowEdit;

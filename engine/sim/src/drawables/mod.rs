//! What is drawn beside particles. Each family writes retained geometry, or for weather tracks, and only when it
//! changes.
//!
//! # How it works
//! In each tick a drawable pushes rows of plain numbers, and commits them to its source. The commit quantises them,
//! and the codec sends only those that differ from the rows that viewers hold:
//!
//! ```text
//! Drawable::tick ─push─▶ RowStaging ─commit─▶ RetainedSource ─▶ a block, if anything changed
//! ```
//!
//! | module | job |
//! | --- | --- |
//! | `system` | holds all of a stage's drawables, and ticks them |
//! | `families` | what instances draw: ribbons, beams, decals, lights, texts, footprints, foam, models and batches |
//! | `environment` | what the world draws: terrain, water and weather |
//! | `context`, `marks` | what a drawable is given in a tick; footprints and foam that outlive their makers |
//! | `paint`, `projection` | looks and tints from a file's `draw` table; cutting a mark from what it lies on |
//! | `claim` | how a decal asks for the hidden terrain under it |
//! | `retained` | pushing and committing rows |

mod claim;
mod context;
mod environment;
mod families;
mod marks;
mod paint;
mod projection;
mod retained;
mod system;

pub(crate) use self::families::{Batch, Carrier, Model, authored_count, batch_step};
pub use self::retained::ExactGeometry;
pub(crate) use self::system::Drawables;

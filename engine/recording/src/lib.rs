//! Recordings of a stage, as MCAP files. `docs/recordings.md` specifies the format.
//!
//! # How it works
//!
//! A recording is the stream of a view that sees everything. A [`Tap`] makes one [`Entry`] of each tick, on the tick's
//! thread and from blocks that are encoded already, and puts it in a bounded [`Queue`]. Whoever takes the entries applies
//! them to a [`State`], which gives the same snapshots as the stage did, with no simulation:
//!
//! ```text
//! the tick's thread        │ the recorder's thread      │      a replay, or a tool
//! snapshot ─▶ Tap ─▶ Queue ─▶ State ─▶ Writer ─▶ file.mcap ─▶ Recording ─▶ Cursor ─▶ State ─▶ snapshot
//! ```
//!
//! - The [`Recorder`]'s thread writes them, and makes keyframes from its own state, so that none costs the stage anything.
//! - A [`Cursor`] reads them back from a [`Recording`], starting at any keyframe. With keyframes at ticks 1, 121 and
//!   241, a seek to tick 200 applies the keyframe of tick 121 and then 79 ticks.
//!
//! The `mcap` crate writes the files. Reading walks the records here instead, trusting no length and no summary, so
//! that a finished file, a cut one, a damaged one and one that is still growing all open in the same way.
//!
//! | module | job | uses |
//! | --- | --- | --- |
//! | [`tools`] | sums up, verifies and copies whole files | `write`, `read` |
//! | `write` | writes files, and keeps a folder of them within its limits | `read`, `stream` |
//! | `read` | opens files, and reads their ticks | `stream` |
//! | `stream` | turns ticks into entries and entries into state, with no file | |
//! | `format` | holds the format's constants, and the reader's limits | |

mod description;
mod error;
mod format;
mod lock;
mod read;
mod stream;
pub mod tools;
mod write;

pub use description::Description;
pub use error::{Damage, Error};
pub use format::{MARKERS_MAX, VERSION};
pub use read::{Cursor, Recording};
pub use stream::{Entry, Queue, State, Tap};
pub use write::{Assets, DEMO_KEEPER, Destination, Folder, Progress, Recorder, RecorderStatus, Writer};

//! Recordings of a stage, as MCAP files. `docs/recordings.md` specifies the format.
//!
//! # How it works
//! A recording is the stream of a view that sees everything. A [`Tap`] makes one [`Entry`] of each tick, on the tick's
//! thread and from blocks that are encoded already, and puts it in a bounded [`Queue`]. Whoever takes the entries applies
//! them to a [`State`], which gives the same snapshots as the stage did, with no simulation:
//!
//! - The [`Recorder`]'s thread writes them, and makes keyframes from its own state, so that none costs the stage anything.
//! - A [`Cursor`] reads them back from a [`Recording`], starting at any keyframe.
//!
//! The `mcap` crate writes the files. Reading walks the records here instead, trusting no length and no summary, so
//! that a finished file, a cut one, a damaged one and one that is still growing all open in the same way.

mod description;
mod error;
mod layout;
mod read;
mod state;
mod tap;
pub mod tools;
mod write;

pub use description::Description;
pub use error::{Damage, Error};
pub use layout::{MARKERS_MAX, VERSION};
pub use read::{Cursor, Recording};
pub use state::State;
pub use tap::{Entry, Queue, Tap};
pub use write::{Assets, DEMO_KEEPER, Destination, Folder, Progress, Recorder, RecorderStatus, Writer};

/// No lock here is held across code that can panic, and each guards plain data, so poisoning means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

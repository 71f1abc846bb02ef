//! The lane's write protocol in the daemon: push rows, then commit them to a source. Only what differs is encoded.
//!
//! # How it works
//! A commit says which of the source's rows stay, and the pushed rows follow those. A ribbon that holds the edges
//! `a b c d`, of which `a` has expired, pushes `e` and commits [`KeptRows::Middle`] with 1 dropped and 3 kept. The
//! source then holds `b c d e`, and its block carries only `e`.

mod commit;
mod source;
mod staging;

pub(super) use self::commit::{DrawState, KeptRows};
pub use self::source::ExactGeometry;
pub(super) use self::source::{BATCH_TOLERANCE, RetainedSource};
pub(super) use self::staging::RowStaging;

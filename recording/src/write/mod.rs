//! Writing: one file, a folder of them, and the thread that does it.

mod folder;
mod ledger;
mod recorder;
mod writer;

pub use folder::Folder;
pub use ledger::{Ledger, Progress};
pub use recorder::{Destination, Recorder};
pub use writer::{Assets, Writer};

//! Writing: one file, a folder of them, and the thread that does it.

mod folder;
mod ledger;
mod recorder;
mod writer;

pub use folder::Folder;
pub use ledger::{Ledger, Progress};
pub use recorder::{DEMO_KEEPER, Destination, Recorder};
pub use writer::{Assets, Writer};

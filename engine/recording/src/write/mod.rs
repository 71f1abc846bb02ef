//! Writing: one file, a folder of them, and the thread that does it.

mod folder;
mod recorder;
mod recorder_status;
mod writer;

pub use folder::Folder;
pub use recorder::{DEMO_KEEPER, Destination, Recorder};
pub use recorder_status::{Progress, RecorderStatus};
pub use writer::{Assets, Writer};

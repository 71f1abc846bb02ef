//! Writing: one file, a folder of them, and the thread that does it.

mod destination;
mod folder;
mod open_path;
mod recorder;
mod recorder_status;
mod recorder_thread;
mod sink;
mod writer;

pub use self::destination::{DEMO_KEEPER, Destination};
pub use self::folder::Folder;
pub use self::recorder::Recorder;
pub use self::recorder_status::{Progress, RecorderStatus};
pub use self::writer::{Assets, Writer};

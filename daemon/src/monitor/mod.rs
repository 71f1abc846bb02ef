//! What operators can read of a daemon, and do to it. The dashboard is built on this alone.
//!
//! Reading copies what stages have posted, so it waits for no tick. An operation goes through a stage's inbox.

mod entrances;
mod operations;
mod reading;
mod recordings;

pub(crate) use self::entrances::Entrances;
pub use self::operations::TestEffect;
pub use self::reading::Monitor;
pub use self::recordings::RecordingFile;

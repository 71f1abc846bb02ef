//! A whole stage as a stream of entries, one for each tick. Recordings and delayed stages are both made of it.

mod entry;
mod messages;
mod queue;
mod state;
mod tap;

pub use self::entry::Entry;
pub use self::queue::Queue;
pub use self::state::State;
pub use self::tap::Tap;

//! What a client reports about itself.

use crate::error::Error;

/// How a client is doing. The counts are since the client was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Whether the client has a connection now, as far as it knows.
    pub connected: bool,
    /// Why the last connection or attempt ended, while the client has no connection.
    pub fault: Option<Error>,
    /// The number of events that wait to be acknowledged.
    pub queued: usize,
    /// The memory of the waiting events, and of the state that the client would restore.
    pub bytes: usize,
    /// The number of events that will never show: momentary ones that an outage outlasted, and any that met a full queue.
    pub dropped: u64,
    /// The number of moves that were merged into an unsent move.
    pub merged: u64,
    /// The number of events that the daemon refused.
    pub refused: u64,
    /// The number of times that the client has sent its state again.
    pub restorations: u64,
    /// The number of events that the client had no room to remember, and will not restore.
    pub forgotten: u64,
    /// The number of items of feedback that never came, or that the game left untaken for too long.
    pub feedback_lost: u64,
}

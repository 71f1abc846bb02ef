//! The read-only objects that a client returns.

use pyo3::prelude::*;

/// An event that the daemon refused.
#[pyclass(frozen, get_all, module = "emberline")]
#[derive(Debug)]
pub(crate) struct Refusal {
    /// The number that the event's call returned, or 0 for an event that restored the client's state.
    number: u64,
    /// Why the event was refused, as a name such as "UnknownEffect".
    reason: String,
    /// Why the event was refused, for people to read.
    message: String,
}

#[pymethods]
impl Refusal {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

impl From<emberline_sdk::Refusal> for Refusal {
    fn from(refusal: emberline_sdk::Refusal) -> Self {
        Self { number: refusal.sequence, reason: format!("{:?}", refusal.reason), message: refusal.message }
    }
}

/// How a client is doing. The counts are since it was made.
#[pyclass(frozen, get_all, module = "emberline")]
#[derive(Debug)]
pub(crate) struct Status {
    /// Whether the client has a connection now.
    connected: bool,
    /// Why the client has no connection, once an attempt has failed.
    fault: Option<String>,
    /// The number of events that wait to be acknowledged.
    queued: usize,
    /// The number of events that will never show.
    dropped: u64,
    /// The number of events that the daemon refused.
    refused: u64,
    /// The number of times that the client has sent its state again.
    restorations: u64,
    /// The number of events that the client had no room to remember, and will not restore.
    forgotten: u64,
    /// The number of items of feedback that never came, or that were left untaken for too long.
    feedback_lost: u64,
}

#[pymethods]
impl Status {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

impl From<emberline_sdk::Status> for Status {
    fn from(status: emberline_sdk::Status) -> Self {
        Self {
            connected: status.connected,
            fault: status.fault.map(|fault| fault.to_string()),
            queued: status.queued,
            dropped: status.dropped,
            refused: status.refused,
            restorations: status.restorations,
            forgotten: status.forgotten,
            feedback_lost: status.feedback_lost,
        }
    }
}

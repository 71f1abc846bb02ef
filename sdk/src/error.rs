//! What can go wrong for a client.

use emberline_proto::v1::goodbye::Reason;
use emberline_transport::Error as TransportError;

/// Why a client cannot connect, or cannot take an event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The URL, the sender's name, the game time or the event's size is unusable.
    #[error("{0}")]
    Invalid(String),
    /// The daemon could not be reached or trusted, or did not answer in time.
    #[error("{0}")]
    Connection(String),
    /// The daemon does not accept the token.
    #[error("{0}")]
    Denied(String),
    /// The stage was closed. A new client would open a new one.
    #[error("{0}")]
    StageClosed(String),
    /// Too much waits to be acknowledged. The event was not taken, and the client goes on.
    #[error("the events that wait for the daemon fill the queue")]
    QueueFull,
}

impl From<TransportError> for Error {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::Goodbye { reason: Reason::StageClosed, message } => Self::StageClosed(message),
            TransportError::Goodbye { reason: Reason::Denied, .. } => Self::Denied(error.to_string()),
            other => Self::Connection(other.to_string()),
        }
    }
}

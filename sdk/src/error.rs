//! What can go wrong for a client, and for one event.

use emberline_proto::v1::{self, goodbye, refusal};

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

impl From<emberline_transport::Error> for Error {
    fn from(error: emberline_transport::Error) -> Self {
        match error {
            emberline_transport::Error::Goodbye { reason: goodbye::Reason::StageClosed, message } => {
                Self::StageClosed(message)
            }
            emberline_transport::Error::Goodbye { reason: goodbye::Reason::Denied, .. } => {
                Self::Denied(error.to_string())
            }
            other => Self::Connection(other.to_string()),
        }
    }
}

/// One event that the daemon refused. The others were not affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// The number that [`crate::Client::send`] returned for the event; 0 for one that the client sent to restore its state.
    pub sequence: u64,
    /// For programs.
    pub reason: RefusalReason,
    /// For people.
    pub message: String,
    code: i32,
}

/// Why the daemon refused an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalReason {
    /// A number is not finite, or is out of its range.
    InvalidValue,
    /// The daemon's library has no such effect.
    UnknownEffect,
    /// The id was never spawned under this sender's name, or its instance has ended.
    UnknownId,
    /// The effect has no such parameter.
    UnknownParameter,
    /// The daemon is too old to know this kind of event.
    UnknownEvent,
    /// A stated limit was reached.
    Limit,
    /// The stage closed before the event's turn.
    StageClosed,
    /// The library has no such script.
    UnknownScript,
    /// The owner has no such part.
    UnknownPart,
    /// The instance would come to follow itself.
    AttachmentCycle,
    /// A batch's lists do not make whole, finite primitives.
    MalformedBatch,
    /// A batch names a texture that is neither built in nor an effect's.
    UnknownTexture,
    /// The daemon has nowhere to record to.
    CannotRecord,
    /// The daemon's library has no such model.
    UnknownModel,
    /// The instance has no model, or its model lacks the clip.
    UnknownClip,
    /// The token does not cover the event's layer.
    Forbidden,
    /// A reason from a newer daemon.
    Other,
}

impl Refusal {
    /// Its reason's number in the protocol.
    pub fn code(&self) -> i32 {
        self.code
    }

    pub(crate) fn from_message(refusal: v1::Refusal) -> Self {
        let reason = match refusal.reason() {
            refusal::Reason::InvalidValue => RefusalReason::InvalidValue,
            refusal::Reason::UnknownEffect => RefusalReason::UnknownEffect,
            refusal::Reason::UnknownId => RefusalReason::UnknownId,
            refusal::Reason::UnknownParameter => RefusalReason::UnknownParameter,
            refusal::Reason::UnknownEvent => RefusalReason::UnknownEvent,
            refusal::Reason::Limit => RefusalReason::Limit,
            refusal::Reason::StageClosed => RefusalReason::StageClosed,
            refusal::Reason::UnknownScript => RefusalReason::UnknownScript,
            refusal::Reason::UnknownPart => RefusalReason::UnknownPart,
            refusal::Reason::AttachmentCycle => RefusalReason::AttachmentCycle,
            refusal::Reason::CannotRecord => RefusalReason::CannotRecord,
            refusal::Reason::MalformedBatch => RefusalReason::MalformedBatch,
            refusal::Reason::UnknownTexture => RefusalReason::UnknownTexture,
            refusal::Reason::UnknownModel => RefusalReason::UnknownModel,
            refusal::Reason::UnknownClip => RefusalReason::UnknownClip,
            refusal::Reason::Forbidden => RefusalReason::Forbidden,
            // A late spawn is counted as dropped, and never reaches the caller.
            refusal::Reason::Late | refusal::Reason::Unspecified => RefusalReason::Other,
        };
        Self { sequence: refusal.sequence, reason, message: refusal.message, code: refusal.reason }
    }
}

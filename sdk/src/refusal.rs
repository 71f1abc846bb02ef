//! The daemon's refusal of one event.

use emberline_proto::v1::{self, refusal};

/// One event that the daemon refused. The other events were not affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// The number that [`Client::send`](crate::Client::send) returned for the event. It is 0 for an event that the client
    /// sent to restore its state.
    pub sequence: u64,
    /// Why the event was refused, for programs to act on.
    pub reason: RefusalReason,
    /// Why the event was refused, for people to read.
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
    /// The stage closed before it reached the event.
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
    /// The daemon's library has no such sound file, or cannot use it.
    UnknownSound,
    /// The reason is one that only a newer daemon has.
    Other,
}

impl Refusal {
    /// The number that the protocol gives the reason. It tells apart the reasons that are [`RefusalReason::Other`] here.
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
            refusal::Reason::UnknownSound => RefusalReason::UnknownSound,
            // A late spawn is counted as dropped, and never reaches the caller.
            refusal::Reason::Late | refusal::Reason::Unspecified => RefusalReason::Other,
        };
        Self { sequence: refusal.sequence, reason, message: refusal.message, code: refusal.reason }
    }
}

//! The answer to an event that a stage does not apply.

use emberline_proto::v1::refusal::Reason;

/// Why an event had no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    /// The kind of refusal, for programs to act on.
    pub reason: Reason,
    /// What was wrong, in words for people.
    pub message: String,
}

/// A value that has passed its checks, or the refusal of the event that held it.
pub(crate) type Checked<T = ()> = Result<T, Refused>;

/// Refuses the event in hand.
pub(crate) fn refuse<T>(reason: Reason, message: String) -> Checked<T> {
    Err(Refused { reason, message })
}

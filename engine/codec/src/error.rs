//! Why a frame cannot be applied.

/// A frame that breaks the protocol. The replica is unusable afterwards.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// A packed field ended before its content did.
    #[error("a packed block ends early")]
    Truncated,
    /// A field holds what no encoder writes.
    #[error("the frame has {0}")]
    Invalid(&'static str),
    /// Something is over one of the protocol's limits.
    #[error("the frame has {value} {what}; the limit is {limit}")]
    OverLimit {
        /// What is counted.
        what: &'static str,
        /// How many there are.
        value: usize,
        /// How many there may be.
        limit: usize,
    },
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), DecodeError> {
    if holds { Ok(()) } else { Err(DecodeError::Invalid(otherwise)) }
}

pub(crate) fn within(value: usize, limit: usize, what: &'static str) -> Result<(), DecodeError> {
    if value <= limit { Ok(()) } else { Err(DecodeError::OverLimit { what, value, limit }) }
}

pub(crate) fn all_finite(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().all(f32::is_finite)
}

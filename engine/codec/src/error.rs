//! The reasons why a frame cannot be applied, and the checks that report them.

use emberline_material::GraphError;
use emberline_proto::limits;

/// A frame that breaks the protocol. The replica is unusable afterwards.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// A packed field ended before its content did.
    #[error("a packed block ends early")]
    Truncated,
    /// A field holds what no encoder writes. The text completes the sentence "the frame has…".
    #[error("the frame has {0}")]
    Invalid(&'static str),
    /// Something is over one of the protocol's limits.
    #[error("the frame has {value} {what}; the limit is {limit}")]
    OverLimit {
        /// The things that were counted, such as "rows in a source".
        what: &'static str,
        /// The number of them that the frame has.
        value: usize,
        /// The number of them that the protocol allows.
        limit: usize,
    },
    /// A look's material cannot be drawn.
    #[error("the material of {look:?} is refused: {cause}")]
    Material {
        /// The look's name.
        look: String,
        /// What is wrong with its graph.
        cause: GraphError,
    },
}

/// Fails with [`DecodeError::Invalid`] unless `condition` is true.
pub(crate) fn require(condition: bool, problem: &'static str) -> Result<(), DecodeError> {
    if condition { Ok(()) } else { Err(DecodeError::Invalid(problem)) }
}

/// Fails with [`DecodeError::OverLimit`] if `value` is greater than `limit`.
pub(crate) fn require_at_most(value: usize, limit: usize, what: &'static str) -> Result<(), DecodeError> {
    if value <= limit { Ok(()) } else { Err(DecodeError::OverLimit { what, value, limit }) }
}

/// Fails unless `added_bytes` fit in the `room_bytes` that are left of a view's limit on decoded state.
pub(crate) fn require_room(added_bytes: usize, room_bytes: usize, what: &'static str) -> Result<(), DecodeError> {
    // The error states the view's total, since that is what the protocol limits.
    let used_bytes = limits::VIEW_STATE_BYTES_MAX - room_bytes;
    require_at_most(used_bytes + added_bytes, limits::VIEW_STATE_BYTES_MAX, what)
}

/// Whether none of `numbers` is NaN or infinite.
pub(crate) fn all_finite(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().all(f32::is_finite)
}

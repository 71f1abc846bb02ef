//! The constants of the format, and the reader's limits.

pub(crate) mod channel;
pub(crate) mod limits;

pub use self::limits::MARKERS_MAX;

/// The version of the format that this release writes.
///
/// Version 2 holds looks and blocks that a reader of version 1 cannot decode.
pub const VERSION: u64 = 2;

/// The MCAP header's profile, and the name of the metadata record that follows it.
pub(crate) const PROFILE: &str = "emberline";

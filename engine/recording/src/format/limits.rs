//! The bounds on what a file can make its reader hold.

/// The most bytes in a chunk, compressed or not.
pub(crate) const CHUNK_BYTES_MAX: usize = 256 << 20;
/// The most bytes that are read of a file's header, or of its metadata.
pub(crate) const DESCRIPTION_BYTES_MAX: usize = 64 << 10;
/// The most bytes in a note, which is any message but a tick or a keyframe.
///
/// Decoding may multiply a message's size, so this is far below a chunk's limit.
pub(crate) const NOTE_BYTES_MAX: usize = 4 << 20;
/// The most bytes in a tick or a keyframe beside its blocks and the states of its sources, since decoding multiplies them.
pub(crate) const TICK_STRUCTURE_BYTES_MAX: usize = 16 << 20;
/// The most protobuf fields in a tick and its frame together.
pub(crate) const TICK_FIELDS_MAX: usize = 1 << 19;
/// The most bytes in the events and violations of one tick.
pub(crate) const TICK_NOTES_BYTES_MAX: usize = 16 << 20;
/// The most markers of a file that a reader lists, and likewise the most gaps and the most damaged parts.
pub const MARKERS_MAX: usize = 4096;
/// The most keyframes of a file that a reader finds, and likewise the most assets and the most chunks of variants.
pub(crate) const INDEXED_MAX: usize = 1 << 20;

//! What goes wrong with a recording.

use std::io;

use crate::format::VERSION;

/// Why a recording cannot be opened, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is not an Emberline recording, for this reason.
    #[error("it is no Emberline recording: {0}")]
    NoRecording(String),
    /// The file has this version of the format, which only a later release reads.
    #[error("it has version {0} of the recording format, which is newer than this Emberline, which reads {VERSION}")]
    Newer(u64),
    /// The file ends before its first keyframe, or before the part that was asked for.
    #[error("it holds no tick that can be read")]
    Empty,
}

impl From<mcap::McapError> for Error {
    fn from(error: mcap::McapError) -> Self {
        match error {
            mcap::McapError::Io(error) => Self::Io(error),
            other => Self::Io(io::Error::other(other)),
        }
    }
}

/// A part of a file that cannot be used. Reading goes on from the next keyframe.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("the {part} at byte {offset} is damaged: {cause}")]
pub struct Damage {
    /// The kind of part that is damaged, such as `chunk`.
    pub part: &'static str,
    /// The number of bytes from the file's start to the damaged part.
    pub offset: u64,
    /// What is wrong with the part, in words for people.
    pub cause: String,
}

impl Damage {
    pub(crate) fn new(part: &'static str, offset: u64, cause: impl Into<String>) -> Self {
        Self { part, offset, cause: cause.into() }
    }
}

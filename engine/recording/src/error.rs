//! What goes wrong with a recording.

use std::io;

use crate::VERSION;

/// Why a recording cannot be opened, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The disk.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is something else.
    #[error("it is no Emberline recording: {0}")]
    NoRecording(String),
    /// The file is from a later release.
    #[error("it has version {0} of the recording format, which is newer than this Emberline, which reads {VERSION}")]
    Newer(u64),
    /// It ends before its first keyframe, or before the part that was asked for.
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
    /// Such as `chunk`.
    pub part: &'static str,
    /// From the file's start.
    pub offset: u64,
    /// For people.
    pub cause: String,
}

impl Damage {
    pub(crate) fn new(part: &'static str, offset: u64, cause: impl ToString) -> Self {
        Self { part, offset, cause: cause.to_string() }
    }
}

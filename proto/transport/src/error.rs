//! Why a connection could not be made, or ended.

use emberline_proto::framing::FramingError;
use emberline_proto::v1::{Goodbye, goodbye::Reason};

/// Why a connection could not be made, or ended.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing answered at any of the host's addresses.
    #[error("cannot reach a daemon at {address}: {cause}")]
    Unreachable {
        /// The URL's host and port.
        address: String,
        /// Why the last attempt failed.
        cause: String,
    },
    /// The daemon is not the one that the URL names.
    #[error("the daemon's certificate was refused ({0}); use the whole URL that `emberline serve` printed")]
    Certificate(String),
    /// The two ends speak different versions of the protocol.
    #[error("this client speaks protocol version {ours}, and the daemon speaks version {theirs}")]
    Version {
        /// The version that the client speaks.
        ours: u32,
        /// The version that the daemon speaks.
        theirs: u32,
    },
    /// The daemon ended the session.
    #[error("the daemon ended the session: {}", message.replace(char::is_control, " "))]
    Goodbye {
        /// The daemon's reason, for programs to act on.
        reason: Reason,
        /// The daemon's explanation, for people to read.
        message: String,
    },
    /// The peer sent what the protocol does not allow.
    #[error("{0}")]
    Protocol(String),
    /// The peer abandoned one stream. The connection goes on.
    #[error("the peer reset the stream")]
    Reset,
    /// The connection broke.
    #[error("the connection was lost: {0}")]
    Lost(String),
}

impl Error {
    /// Whether the error may be temporary, so that a viewer's next attempt could succeed.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable { .. } | Self::Lost(_) | Self::Reset => true,
            Self::Goodbye { reason, .. } => {
                matches!(reason, Reason::ShuttingDown | Reason::Limit | Reason::Unspecified)
            }
            Self::Certificate(_) | Self::Version { .. } | Self::Protocol(_) => false,
        }
    }

    /// The error of a stream that the peer finished after only part of a message.
    pub(crate) fn truncated_message() -> Self {
        Self::Protocol("the stream ends within a message".into())
    }
}

impl From<Goodbye> for Error {
    fn from(goodbye: Goodbye) -> Self {
        Self::Goodbye { reason: goodbye.reason(), message: goodbye.message }
    }
}

impl From<FramingError> for Error {
    fn from(error: FramingError) -> Self {
        Self::Protocol(error.to_string())
    }
}

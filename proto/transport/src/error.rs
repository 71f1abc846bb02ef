//! Why a connection could not be made, or ended.

use emberline_proto::framing::FramingError;
use emberline_proto::v1::{Goodbye, goodbye::Reason};
#[cfg(feature = "quic")]
use quinn::{ConnectionError, ReadError, WriteError};

/// Why a connection could not be made, or ended.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing answered at any of the host's addresses.
    #[error("cannot reach a daemon at {address}: {cause}")]
    Unreachable {
        /// The URL's host and port.
        address: String,
        /// What happened.
        cause: String,
    },
    /// The daemon is not the one that the URL names.
    #[error("the daemon's certificate was refused ({0}); use the whole URL that `emberline serve` printed")]
    Certificate(String),
    /// The two ends speak different versions of the protocol.
    #[error("this client speaks protocol version {ours}, and the daemon speaks version {theirs}")]
    Version {
        /// The client's.
        ours: u32,
        /// The daemon's.
        theirs: u32,
    },
    /// The daemon ended the session.
    #[error("the daemon ended the session: {}", message.replace(char::is_control, " "))]
    Goodbye {
        /// For programs.
        reason: Reason,
        /// For people.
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
    /// Whether a viewer's next attempt could end otherwise.
    pub fn is_passing(&self) -> bool {
        use Reason::{Limit, ShuttingDown, Unspecified};
        matches!(
            self,
            Self::Unreachable { .. }
                | Self::Lost(_)
                | Self::Reset
                | Self::Goodbye { reason: ShuttingDown | Limit | Unspecified, .. }
        )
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

#[cfg(feature = "quic")]
impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            // The close repeats the goodbye, and may overtake it.
            ConnectionError::ApplicationClosed(close) => Self::Goodbye {
                reason: i32::try_from(close.error_code.into_inner())
                    .ok()
                    .and_then(|c| c.try_into().ok())
                    .unwrap_or_default(),
                message: String::from_utf8_lossy(&close.reason).into(),
            },
            other => Self::Lost(other.to_string()),
        }
    }
}

#[cfg(feature = "quic")]
impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::ConnectionLost(error) => error.into(),
            WriteError::Stopped(_) => Self::Reset,
            other => Self::Lost(other.to_string()),
        }
    }
}

#[cfg(feature = "quic")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.downcast::<ReadError>() {
            Ok(ReadError::ConnectionLost(error)) => error.into(),
            Ok(ReadError::Reset(_)) => Self::Reset,
            Ok(other) => Self::Lost(other.to_string()),
            Err(other) => Self::Lost(other.to_string()),
        }
    }
}

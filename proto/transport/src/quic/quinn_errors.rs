//! Turns quinn's errors into this crate's.

use emberline_proto::v1::goodbye::Reason;
use quinn::{ApplicationClose, ConnectionError, ReadError, WriteError};

use crate::error::Error;

/// A connection's close repeats the daemon's goodbye, and may overtake it.
fn goodbye_of(close: &ApplicationClose) -> Error {
    let code = i32::try_from(close.error_code.into_inner()).ok();
    let reason = code.and_then(|code| Reason::try_from(code).ok());
    Error::Goodbye {
        reason: reason.unwrap_or(Reason::Unspecified),
        message: String::from_utf8_lossy(&close.reason).into(),
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::ApplicationClosed(close) => goodbye_of(&close),
            other => Self::Lost(other.to_string()),
        }
    }
}

impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::ConnectionLost(error) => error.into(),
            WriteError::Stopped(_) => Self::Reset,
            other => Self::Lost(other.to_string()),
        }
    }
}

/// Streams are read through `AsyncRead`, which wraps quinn's own error in an I/O error.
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

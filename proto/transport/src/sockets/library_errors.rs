//! Turns the errors of the transports' libraries into this crate's.

use emberline_proto::v1::goodbye::Reason;
use web_transport_quinn::{ReadError, SessionError, WebTransportError, WriteError};
use web_transport_trait::Error as _;

use crate::error::Error;

/// A connection's close repeats the daemon's goodbye, and may overtake it.
fn goodbye_of(code: u32, message: String) -> Error {
    let reason = i32::try_from(code).ok().and_then(|code| Reason::try_from(code).ok());
    Error::Goodbye { reason: reason.unwrap_or(Reason::Unspecified), message }
}

impl From<SessionError> for Error {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::WebTransportError(WebTransportError::Closed(code, message)) => goodbye_of(code, message),
            SessionError::ConnectionError(cause) => Self::Lost(cause.to_string()),
            other => Self::Lost(other.to_string()),
        }
    }
}

impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::SessionError(error) => error.into(),
            WriteError::Stopped(_) | WriteError::InvalidStopped(_) => Self::Reset,
            other => Self::Lost(other.to_string()),
        }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::SessionError(error) => error.into(),
            ReadError::Reset(_) | ReadError::InvalidReset(_) => Self::Reset,
            other => Self::Lost(other.to_string()),
        }
    }
}

impl From<qmux::Error> for Error {
    fn from(error: qmux::Error) -> Self {
        if let Some((code, message)) = error.session_error() {
            goodbye_of(code, message)
        } else if error.stream_error().is_some() {
            Self::Reset
        } else {
            Self::Lost(error.to_string())
        }
    }
}

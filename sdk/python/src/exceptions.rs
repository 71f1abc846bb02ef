//! The module's exceptions, and the SDK's errors as those.

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(emberline, Error, PyException, "The daemon cannot be reached, or the client cannot go on.");
create_exception!(emberline, Denied, Error, "The daemon does not accept the token.");
create_exception!(emberline, QueueFull, Error, "Too much waits for the daemon. The event was not taken.");
create_exception!(emberline, StageClosed, Error, "The stage was closed. A new client would open a new one.");

/// The exception to raise for one of the SDK's errors. A bad argument raises Python's own `ValueError`.
pub(crate) fn to_exception(error: emberline_sdk::Error) -> PyErr {
    let message = error.to_string();
    match error {
        emberline_sdk::Error::Invalid(_) => PyValueError::new_err(message),
        emberline_sdk::Error::Denied(_) => Denied::new_err(message),
        emberline_sdk::Error::QueueFull => QueueFull::new_err(message),
        emberline_sdk::Error::StageClosed(_) => StageClosed::new_err(message),
        _ => Error::new_err(message),
    }
}

//! Turns Rust's errors and panics into result codes, so that neither crosses into C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use emberline_viewer::Error;
use emberline_viewer::embed::LocalPlayError;

use crate::texts::to_c_string;

/// The outcome of a call. Later releases may add errors.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmberlineViewerResult {
    /// The call succeeded.
    Ok = 0,
    /// An argument is null, malformed or out of range.
    Invalid = 1,
    /// The connection has failed in a way that no new one would mend, as with a refused token or certificate.
    Connection = 2,
    /// A local play was not started or moved. The game server's spawn shows as usual.
    NotPlayed = 3,
    /// The library has a fault, or the system would give it no thread.
    Internal = 4,
}

/// Why a call failed.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) code: EmberlineViewerResult,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self { code: EmberlineViewerResult::Invalid, message: message.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Url(_) => EmberlineViewerResult::Invalid,
            Error::Connection(_) | Error::Stream(_) => EmberlineViewerResult::Connection,
            _ => EmberlineViewerResult::Internal,
        };
        Self { code, message: error.to_string() }
    }
}

impl From<LocalPlayError> for Failure {
    fn from(error: LocalPlayError) -> Self {
        Self { code: EmberlineViewerResult::NotPlayed, message: error.to_string() }
    }
}

thread_local! {
    /// C is given a pointer into this, and so never has to free a message.
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failed call. It is empty once the thread's storage is being destroyed.
pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function. An error or a panic becomes a code, and this thread's last error.
pub(crate) fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> EmberlineViewerResult {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_panic| {
        let message = "Emberline has a fault; standard error has its details".into();
        Err(Failure { code: EmberlineViewerResult::Internal, message })
    });
    let Err(Failure { code, message }) = outcome else { return EmberlineViewerResult::Ok };
    // It fails only while the thread's storage is being destroyed, and the code still says that the call failed.
    let _ = LAST_ERROR.try_with(|text| text.replace(to_c_string(&message)));
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_with_a_message() {
        assert_eq!(guarded(|| panic!("a fault")), EmberlineViewerResult::Internal);
        assert!(LAST_ERROR.with_borrow(|text| text.to_string_lossy().contains("has a fault")));
    }
}

//! Keeps Rust's errors and panics on its own side, and reads C's pointers.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use emberline_sdk::Error;

/// The outcome of a call. Later releases may add errors.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmberlineResult {
    /// It succeeded.
    Ok = 0,
    /// An argument is null, malformed or too large.
    Invalid = 1,
    /// The daemon cannot be reached, or has not answered in time.
    Connection = 2,
    /// The daemon does not accept the token.
    Denied = 3,
    /// The stage was closed. A new client would open a new one.
    StageClosed = 4,
    /// Too much waits for the daemon. The event was not taken.
    QueueFull = 5,
    /// The library has a fault.
    Internal = 6,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_REFUSAL: RefCell<CString> = RefCell::default();
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The pointer lasts until this thread's next.
pub(crate) fn lend_refusal(message: &str) -> *const c_char {
    LAST_REFUSAL.set(c_text(message));
    LAST_REFUSAL.with_borrow(|text| text.as_ptr())
}

pub(crate) fn code_of(error: &Error) -> EmberlineResult {
    match error {
        Error::Invalid(_) => EmberlineResult::Invalid,
        Error::Denied(_) => EmberlineResult::Denied,
        Error::StageClosed(_) => EmberlineResult::StageClosed,
        Error::QueueFull => EmberlineResult::QueueFull,
        _ => EmberlineResult::Connection,
    }
}

pub(crate) fn guarded(call: impl FnOnce() -> Result<(), Error>) -> EmberlineResult {
    let (code, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return EmberlineResult::Ok,
        Ok(Err(error)) => (code_of(&error), error.to_string()),
        Err(_) => (EmberlineResult::Internal, "Emberline has a fault; standard error has its details".into()),
    };
    _ = LAST_ERROR.try_with(|text| text.replace(c_text(&message)));
    code
}

pub(crate) fn given<T>(name: &str, argument: Option<T>) -> Result<T, Error> {
    argument.ok_or_else(|| Error::Invalid(format!("{name} is null")))
}

/// A string that ends with a zero byte, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct EmberlineText(pub(crate) *const c_char);

impl EmberlineText {
    pub(crate) fn read(&self, name: &str) -> Result<&str, Error> {
        given(name, Some(self.0).filter(|text| !text.is_null()))?;
        // SAFETY: only C makes one of these, and the header has it end with a zero and outlast the call.
        unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|_| Error::Invalid(format!("{name} is not UTF-8")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_and_a_bad_string_become_codes() {
        assert_eq!(guarded(|| panic!("a fault")), EmberlineResult::Internal);
        for (text, cause) in [(std::ptr::null(), c"url is null"), (c"\xff".as_ptr(), c"url is not UTF-8")] {
            assert_eq!(guarded(|| EmberlineText(text).read("url").map(drop)), EmberlineResult::Invalid);
            LAST_ERROR.with_borrow(|last| assert_eq!(**last, *cause));
        }
    }
}

//! Turns Rust's errors and panics into result codes, so that neither crosses into C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use emberline_sdk::Error;

/// The outcome of a call. Later releases may add errors.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmberlineResult {
    /// The call succeeded.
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

// C is given pointers into these, and so never has to free a message.
thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_REFUSAL: RefCell<CString> = RefCell::default();
    static LAST_FEEDBACK: RefCell<[CString; 3]> = RefCell::default();
}

/// A zero byte would end the string early, so it becomes a space.
fn to_c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// The message of this thread's last failed call. It is empty once the thread's storage is being destroyed.
pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Copies a refusal's message for C. The pointer lasts until this thread lends another.
pub(crate) fn lend_refusal_message(message: &str) -> *const c_char {
    LAST_REFUSAL.set(to_c_string(message));
    LAST_REFUSAL.with_borrow(|text| text.as_ptr())
}

/// Copies the strings of an item of feedback for C. The pointers last until this thread lends others.
pub(crate) fn lend_feedback_text(texts: [&str; 3]) -> [*const c_char; 3] {
    LAST_FEEDBACK.set(texts.map(to_c_string));
    LAST_FEEDBACK.with_borrow(|texts| texts.each_ref().map(|text| text.as_ptr()))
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

/// Runs the body of an exported function. An error or a panic becomes a code, and this thread's last error.
pub(crate) fn guarded(body: impl FnOnce() -> Result<(), Error>) -> EmberlineResult {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => EmberlineResult::Ok,
        Ok(Err(error)) => {
            set_last_error(&error.to_string());
            code_of(&error)
        }
        Err(_panic) => {
            set_last_error("Emberline has a fault; standard error has its details");
            EmberlineResult::Internal
        }
    }
}

fn set_last_error(message: &str) {
    // It fails only while the thread's storage is being destroyed, and the code still says that the call failed.
    let _ = LAST_ERROR.try_with(|text| text.replace(to_c_string(message)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arguments::EmberlineText;

    #[test]
    fn a_panic_and_a_bad_string_become_codes() {
        assert_eq!(guarded(|| panic!("a fault")), EmberlineResult::Internal);
        for (pointer, cause) in [(std::ptr::null(), c"url is null"), (c"\xff".as_ptr(), c"url is not UTF-8")] {
            let code = guarded(|| EmberlineText(pointer).read("url").map(drop));
            assert_eq!(code, EmberlineResult::Invalid);
            assert_eq!(LAST_ERROR.with_borrow(CString::clone).as_c_str(), cause);
        }
    }
}

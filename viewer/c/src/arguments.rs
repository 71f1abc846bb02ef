//! Checks the pointers and the numbers that C passes in.

use std::ffi::{CStr, c_char};

use crate::result::Failure;

/// The argument that has this name, unless C passed null for it.
pub(crate) fn non_null<T>(name: &str, argument: Option<T>) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::invalid(format!("{name} is null")))
}

/// Fails with `rule` as its message, unless that holds.
pub(crate) fn require(holds: bool, rule: &str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::invalid(rule)) }
}

/// A string that ends with a zero byte, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct EmberlineViewerText(*const c_char);

impl EmberlineViewerText {
    /// The text of the argument that has this name, unless it is null or not UTF-8.
    pub(crate) fn read(&self, name: &str) -> Result<&str, Failure> {
        non_null(name, self.read_optional(name)?)
    }

    /// The same as [`Self::read`], for an argument that may be null.
    pub(crate) fn read_optional(&self, name: &str) -> Result<Option<&str>, Failure> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: only C makes one of these, and the header has it end with a zero and outlast the call.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map(Some).map_err(|_| Failure::invalid(format!("{name} is not UTF-8")))
    }
}

//! Checks the pointers that C passes in.

use std::ffi::{CStr, c_char};

use emberline_sdk::Error;

/// The argument that has this name, unless C passed null for it.
pub(crate) fn non_null<T>(name: &str, argument: Option<T>) -> Result<T, Error> {
    argument.ok_or_else(|| null_error(name))
}

fn null_error(name: &str) -> Error {
    Error::Invalid(format!("{name} is null"))
}

/// A string that ends with a zero byte, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct EmberlineText(pub(crate) *const c_char);

impl EmberlineText {
    /// The text of the argument that has this name, unless it is null or not UTF-8.
    pub(crate) fn read(&self, name: &str) -> Result<&str, Error> {
        if self.0.is_null() {
            return Err(null_error(name));
        }
        // SAFETY: only C makes one of these, and the header has it end with a zero and outlast the call.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|_| Error::Invalid(format!("{name} is not UTF-8")))
    }

    /// The same as [`Self::read`], but null stands for the empty text.
    pub(crate) fn read_or_empty(&self, name: &str) -> Result<&str, Error> {
        if self.0.is_null() { Ok("") } else { self.read(name) }
    }
}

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

/// The longest list that a call takes. No event may have as many items, so a longer one is most likely a count that was
/// never set.
const LIST_LENGTH_MAX: u32 = 4096;

/// The list that has this name. An empty one may be null.
pub(crate) fn read_list<'call, T>(name: &str, items: &'call *const T, count: u32) -> Result<&'call [T], Error> {
    if count == 0 {
        return Ok(&[]);
    }
    if count > LIST_LENGTH_MAX {
        return Err(Error::Invalid(format!("{name} has {count} items, and a list may have {LIST_LENGTH_MAX}")));
    }
    if items.is_null() {
        return Err(null_error(name));
    }
    // SAFETY: only C makes these pointers, and the header has each point to its count of items during the call.
    Ok(unsafe { std::slice::from_raw_parts(*items, count as usize) })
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

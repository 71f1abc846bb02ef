//! Strings in the form that C reads.

use std::ffi::{CString, c_char};

/// A zero byte would end the string early, so it becomes a space.
pub(crate) fn to_c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Strings that C has pointers to. Their bytes stay where they are as the list grows.
#[derive(Default)]
pub(crate) struct Texts(Vec<CString>);

impl Texts {
    pub(crate) fn lend(&mut self, text: &str) -> *const c_char {
        self.0.push(to_c_string(text));
        self.0[self.0.len() - 1].as_ptr()
    }
}

//! Bounds what nested prefabs may expand to. Ten levels of ten instances each would be ten billion copies.

use crate::import::syntax::{Element, check_element_count, check_text_bytes};

/// A count of all that one import has read or copied.
#[derive(Default)]
pub(super) struct Allowance {
    elements: usize,
    text_bytes: usize,
}

impl Allowance {
    /// Counts an element and all in it, and fails if the import is then past its limits.
    pub(super) fn charge(&mut self, element: &Element) -> Result<(), String> {
        self.count(element);
        let checked = check_element_count(self.elements).and_then(|()| check_text_bytes(self.text_bytes));
        checked.map_err(|cause| format!("with its nested prefabs, {cause}"))
    }

    fn count(&mut self, element: &Element) {
        self.elements += 1;
        self.text_bytes += element.name.len() + element.text.len();
        for child in &element.children {
            self.count(child);
        }
    }
}

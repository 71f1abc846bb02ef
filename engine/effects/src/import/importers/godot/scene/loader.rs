//! Reads each file of an import once, and bounds what the files may expand to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::document::Document;
use crate::import::context::ImportContext;
use crate::import::syntax::{Element, FILE_BYTES_MAX, check_element_count, check_text_bytes, godot_binary, godot_text};

/// The most scenes and resource files that one import reads.
const FILES_MAX: usize = 1024;

/// The files that have been read, and how much has been made of them.
#[derive(Default)]
pub(super) struct Loader {
    /// What came of each path.
    documents: BTreeMap<String, Result<Rc<Document>, String>>,
    file_bytes: usize,
    element_count: usize,
    text_bytes: usize,
}

impl Loader {
    /// Returns the scene or resource at a path from the project's folder.
    pub(super) fn load(&mut self, path: &str, context: &ImportContext<'_>) -> Result<Rc<Document>, String> {
        if let Some(known) = self.documents.get(path) {
            return known.clone();
        }
        if self.documents.len() == FILES_MAX {
            return Err(format!("the effect is past the limit of {FILES_MAX} scenes and resource files"));
        }
        let document = context.files.read_original(path).and_then(|file| self.parse(path, &file));
        self.documents.insert(path.into(), document.clone());
        document
    }

    fn parse(&mut self, path: &str, file: &[u8]) -> Result<Rc<Document>, String> {
        if self.file_bytes + file.len() > FILE_BYTES_MAX {
            return Err(format!("the effect's scenes and resources pass the limit of {FILE_BYTES_MAX} bytes"));
        }
        self.file_bytes += file.len();
        let sections = if godot_binary::is_binary(file) { godot_binary::parse(file) } else { godot_text::parse(file) }?;
        // A small compressed file can hold much, so what is kept of each counts as well.
        for section in &sections {
            self.count_tree(&section.header)?;
            section.properties.iter().try_for_each(|property| self.count_tree(property))?;
        }
        Ok(Rc::new(Document::new(path, sections)))
    }

    fn count_tree(&mut self, element: &Element) -> Result<(), String> {
        self.count(element.name.len() + element.text.len())?;
        element.children.iter().try_for_each(|child| self.count_tree(child))
    }

    /// Counts one element that is kept or copied, with the bytes of its text.
    ///
    /// Ten scenes that each hold ten instances of the next are small files, but would expand to ten billion nodes.
    pub(super) fn count(&mut self, text_bytes: usize) -> Result<(), String> {
        self.element_count += 1;
        self.text_bytes += text_bytes;
        let checked = check_element_count(self.element_count).and_then(|()| check_text_bytes(self.text_bytes));
        checked.map_err(|cause| format!("with the scenes and resources that it uses, {cause}"))
    }
}

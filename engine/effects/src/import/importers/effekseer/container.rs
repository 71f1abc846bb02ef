//! The chunks of an `.efkefc` file, and the editor's tree in one of them.
//!
//! # How it works
//! ```text
//! file:    "EFKE", version: u32, chunk…
//! chunk:   tag: [u8; 4], length: u32, payload
//! EDIT:    zlib of: table of names, table of values, list
//! table:   count: u16, then for each: length: u16, UTF-8, id: u16
//! list:    count: u16, element…
//! element: name id: u16, has value: u32, [value id: u16], has children: u32, [list]
//! ```

use std::collections::HashMap;

use flate2::read::ZlibDecoder;

use crate::import::syntax::Reader;
use crate::import::syntax::{Element, check_depth, check_element_count, check_text_bytes, inflate};

/// The size of the magic and the container's version.
const HEADER_BYTES: usize = 8;

/// A project as the editor saved it.
pub(super) struct SavedProject {
    pub(super) tree: Element,
    /// The version of the newest compiled form that the file also holds, if it holds any.
    pub(super) runtime_version: Option<u32>,
}

pub(super) fn parse(file: &[u8]) -> Result<SavedProject, String> {
    let mut reader = Reader::new(file);
    reader.bytes(HEADER_BYTES)?;
    let mut edit_chunk = None;
    let mut runtime_version = None;
    while !reader.is_at_end() {
        let tag = reader.array::<4>()?;
        let length = reader.u32()?;
        let payload = reader.bytes(length as usize)?;
        match &tag {
            b"EDIT" => edit_chunk = Some(payload),
            b"BIN_" if runtime_version.is_none() => runtime_version = version_of_compiled(payload).ok(),
            _ => {}
        }
    }
    let edit_chunk =
        edit_chunk.ok_or("it holds only the compiled effect; save it from the editor with its editing data")?;
    let tree = parse_tree(&inflate(ZlibDecoder::new(edit_chunk))?)?;
    Ok(SavedProject { tree, runtime_version })
}

fn version_of_compiled(compiled: &[u8]) -> Result<u32, String> {
    let mut reader = Reader::new(compiled);
    let _magic = reader.array::<4>()?;
    reader.u32()
}

fn parse_tree(bytes: &[u8]) -> Result<Element, String> {
    let mut reader = Reader::new(bytes);
    let names = read_string_table(&mut reader)?;
    let values = read_string_table(&mut reader)?;
    let mut tree = TreeReader { reader, names: &names, values: &values, elements_read: 0, text_bytes_read: 0 };
    let outermost = tree.list(1)?;
    let project = outermost.into_iter().find(|element| element.name == "EffekseerProject");
    project.ok_or_else(|| "its tree holds no project".into())
}

/// Strings by the ids that the tree refers to them with.
type StringTable = HashMap<u16, String>;

fn read_string_table(reader: &mut Reader<'_>) -> Result<StringTable, String> {
    let mut table = StringTable::new();
    for _ in 0..reader.u16()? {
        let length = reader.u16()?;
        let text = String::from_utf8_lossy(reader.bytes(length.into())?);
        let id = reader.u16()?;
        table.insert(id, text.into_owned());
    }
    Ok(table)
}

/// Reads the tree, and counts what it has read against the limits.
struct TreeReader<'a> {
    reader: Reader<'a>,
    names: &'a StringTable,
    values: &'a StringTable,
    elements_read: usize,
    text_bytes_read: usize,
}

impl<'a> TreeReader<'a> {
    fn list(&mut self, depth: usize) -> Result<Vec<Element>, String> {
        let count = self.reader.u16()?;
        (0..count).map(|_| self.element(depth)).collect()
    }

    fn element(&mut self, depth: usize) -> Result<Element, String> {
        self.elements_read += 1;
        check_depth(depth)?;
        check_element_count(self.elements_read)?;
        let name = self.string(self.names)?;
        let has_value = self.reader.u32()? != 0;
        let value = if has_value { self.string(self.values)? } else { "" };
        let has_children = self.reader.u32()? != 0;
        let children = if has_children { self.list(depth + 1)? } else { Vec::new() };
        Ok(Element::new(name, value, children))
    }

    /// Reads an id, and returns its string in `table`.
    fn string(&mut self, table: &'a StringTable) -> Result<&'a str, String> {
        let id = self.reader.u16()?;
        let text = table.get(&id).ok_or("its tree names a string that it lacks")?;
        self.text_bytes_read += text.len();
        check_text_bytes(self.text_bytes_read)?;
        Ok(text)
    }
}

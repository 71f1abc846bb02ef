//! The chunks of an `.efkefc` file, and the editor's tree in one of them.

use std::collections::HashMap;

use super::super::FILE_BYTES_MAX;
use super::super::element::{Element, check_size};
use super::super::files::inflate;

/// Little-endian numbers.
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn bytes(&mut self, count: usize) -> Result<&'a [u8], String> {
        self.0.split_off(..count).ok_or_else(|| "the file is cut short".into())
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], String> {
        self.bytes(N)?.try_into().map_err(|_| "the file is cut short".into())
    }

    pub(super) fn u32(&mut self) -> Result<u32, String> {
        self.array().map(u32::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16, String> {
        self.array().map(u16::from_le_bytes)
    }

    fn strings(&mut self) -> Result<HashMap<u16, String>, String> {
        let count = self.u16()?;
        let entry = |_| {
            let length = self.u16()?;
            let text = String::from_utf8_lossy(self.bytes(length.into())?).into_owned();
            Ok((self.u16()?, text))
        };
        (0..count).map(entry).collect()
    }
}

struct Tree<'a> {
    reader: Reader<'a>,
    /// Names, then values.
    tables: [HashMap<u16, String>; 2],
    elements: usize,
    text_bytes: usize,
}

impl Tree<'_> {
    fn string(&mut self, table: usize) -> Result<String, String> {
        let text = self.tables[table].get(&self.reader.u16()?).ok_or("its tree names a string that it lacks")?;
        self.text_bytes += text.len();
        if self.text_bytes > FILE_BYTES_MAX {
            Err(format!("its text swells past the limit of {} bytes", FILE_BYTES_MAX))
        } else {
            Ok(text.clone())
        }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Element>, String> {
        let count = self.reader.u16()?;
        let element = |_| {
            self.elements += 1;
            check_size(self.elements, depth)?;
            let name = self.string(0)?;
            let text = if self.reader.u32()? != 0 { self.string(1)? } else { String::new() };
            let children = if self.reader.u32()? != 0 { self.list(depth + 1)? } else { Vec::new() };
            Ok(Element::new(&name, &text, children))
        };
        (0..count).map(element).collect()
    }
}

/// The project, and the version of its newest compiled form.
pub(super) fn read(file: &[u8]) -> Result<(Element, Option<u32>), String> {
    let (mut reader, mut edit, mut version) = (Reader(file), None, None);
    reader.bytes(8)?;
    while !reader.0.is_empty() {
        let (tag, length) = (reader.array::<4>()?, reader.u32()?);
        let payload = reader.bytes(length as usize)?;
        match &tag {
            b"EDIT" => edit = Some(payload),
            b"BIN_" => version = version.or(payload.get(4..).and_then(|rest| Reader(rest).u32().ok())),
            _ => {}
        }
    }
    let edit = edit.ok_or("it holds only the compiled effect; save it from the editor with its editing data")?;
    let bytes = inflate(flate2::read::ZlibDecoder::new(edit))?;
    let mut reader = Reader(&bytes);
    let tables = [reader.strings()?, reader.strings()?];
    let root = Tree { reader, tables, elements: 0, text_bytes: 0 }
        .list(1)?
        .into_iter()
        .find(|element| element.name == "EffekseerProject");
    Ok((root.ok_or("its tree holds no project")?, version))
}

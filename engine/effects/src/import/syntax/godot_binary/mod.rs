//! Reads Godot's binary resources, such as `.res`, `.mesh` and `.material`, as the sections that their text would have.
//!
//! # How it works
//! ```text
//! RSRC  versions, class, flags │ names of properties │ other files │ offset of each resource │ the resources
//! RSCC  method, block size, whole size │ size of each block │ blocks, which inflate to all that follows RSRC
//! ```
//!
//! A resource is its class and a list of properties, and the last is the file's own. Resources refer to each other by
//! their places in the lists, so those serve as ids.

mod kind;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use self::kind::Number;
use super::godot_text::{EXT_RESOURCE, ITEM, RESOURCE_AT_PATH, SUB_RESOURCE, Section, reference};
use super::limits::CUT_SHORT;
use super::{Element, Reader, check_depth, check_element_count, check_text_bytes, inflate};

const PLAIN_MAGIC: &[u8] = b"RSRC";
const COMPRESSED_MAGIC: &[u8] = b"RSCC";
/// The number of the only compression that Godot's editor uses for resources.
const ZSTANDARD: u32 = 2;
/// A block may ask for a window of 2 to this power bytes. Godot's blocks are 4 KiB.
const WINDOW_BITS_MAX: u32 = 24;
const GODOT_VERSION: u32 = 4;
/// The header ends with 11 numbers that are kept for the future.
const RESERVED_BYTES: usize = 44;
/// The top bit of a length or an index is a flag.
const TOP_BIT: u32 = 1 << 31;

// The header's flags.
const HAS_UIDS: u32 = 2;
const HAS_DOUBLES: u32 = 4;
const HAS_SCRIPT_CLASS: u32 = 8;

/// Returns whether a file is one of Godot's binary resources or scenes.
pub(crate) fn is_binary(file: &[u8]) -> bool {
    file.starts_with(PLAIN_MAGIC) || file.starts_with(COMPRESSED_MAGIC)
}

/// Reads a binary resource. Its first section is `gd_resource`, and its last is `resource`.
pub(crate) fn parse(file: &[u8]) -> Result<Vec<Section>, String> {
    match file.strip_prefix(COMPRESSED_MAGIC) {
        Some(blocks) => Parser::new(&decompress(blocks)?).sections(),
        None => {
            let mut parser = Parser::new(file);
            parser.reader.bytes(PLAIN_MAGIC.len())?;
            parser.sections()
        }
    }
}

fn decompress(file: &[u8]) -> Result<Vec<u8>, String> {
    let mut reader = Reader::new(file);
    if reader.u32()? != ZSTANDARD {
        return Err("it is compressed by another method than Zstandard".into());
    }
    let block_bytes = reader.u32()?;
    let last_block = reader.u32()?.checked_div(block_bytes).ok_or("its blocks have no size")?;
    let mut compressed_bytes = 0_usize;
    for _ in 0..=last_block {
        compressed_bytes = compressed_bytes.saturating_add(reader.u32()? as usize);
    }
    let mut decoder = zstd::Decoder::new(reader.bytes(compressed_bytes)?).map_err(|error| error.to_string())?;
    decoder.window_log_max(WINDOW_BITS_MAX).map_err(|error| error.to_string())?;
    inflate(decoder)
}

struct Parser<'a> {
    /// Offsets count from the start of this.
    file: &'a [u8],
    reader: Reader<'a>,
    /// The parts of vectors are stored so, which depends on how Godot was built.
    real: Number,
    names: Vec<String>,
    element_count: usize,
    text_bytes: usize,
}

impl<'a> Parser<'a> {
    fn new(file: &'a [u8]) -> Self {
        Self {
            file,
            reader: Reader::new(file),
            real: Number::Float32,
            names: Vec::new(),
            element_count: 0,
            text_bytes: 0,
        }
    }

    fn sections(&mut self) -> Result<Vec<Section>, String> {
        let (class, flags) = self.header()?;
        let mut sections = vec![section("gd_resource", &[("type", &class)], Vec::new())];
        for _ in 0..self.reader.u32()? {
            let name = self.string()?;
            self.names.push(name);
        }
        for index in 0..self.reader.u32()? {
            let class = self.string()?;
            let path = self.string()?;
            self.reader.bytes(if flags & HAS_UIDS == 0 { 0 } else { 8 })?;
            let attributes = [("type", class.as_str()), ("path", &path), ("id", &index.to_string())];
            sections.push(section("ext_resource", &attributes, Vec::new()));
        }
        let mut offsets = Vec::new();
        for _ in 0..self.reader.u32()? {
            self.string()?;
            offsets.push(u64::from_le_bytes(self.reader.array()?));
        }
        for (index, &offset) in offsets.iter().enumerate() {
            let from_offset = usize::try_from(offset).ok().and_then(|offset| self.file.get(offset..));
            self.reader = Reader::new(from_offset.ok_or(CUT_SHORT)?);
            let class = self.string()?;
            let mut properties = Vec::new();
            for _ in 0..self.reader.u32()? {
                let name = self.name()?;
                properties.push(self.value(&name, 0)?);
            }
            let tag = if index + 1 == offsets.len() { "resource" } else { "sub_resource" };
            sections.push(section(tag, &[("type", &class), ("id", &index.to_string())], properties));
        }
        Ok(sections)
    }

    /// Returns the class of the file's resource, and the header's flags.
    fn header(&mut self) -> Result<(String, u32), String> {
        let is_big_endian = self.reader.u32()? != 0;
        self.reader.bytes(4)?;
        let version = self.reader.u32()?;
        if is_big_endian || version != GODOT_VERSION {
            return Err("it is a binary resource that Godot 4 did not save; open it there, and save it again".into());
        }
        // The minor version and the format's follow, then the class, and then an offset that is no longer used.
        self.reader.bytes(8)?;
        let class = self.string()?;
        self.reader.bytes(8)?;
        let flags = self.reader.u32()?;
        let _uid = self.reader.bytes(8)?;
        if flags & HAS_SCRIPT_CLASS != 0 {
            self.string()?;
        }
        if flags & HAS_DOUBLES != 0 {
            self.real = Number::Float64;
        }
        self.reader.bytes(RESERVED_BYTES)?;
        Ok((class, flags))
    }

    fn value(&mut self, name: &str, depth: usize) -> Result<Element, String> {
        check_depth(depth)?;
        self.count(name)?;
        let text = match self.reader.u32()? {
            kind::NIL | kind::CALLABLE | kind::SIGNAL => String::new(),
            kind::BOOL => (self.reader.u32()? != 0).to_string(),
            kind::STRING | kind::STRING_NAME => self.string()?,
            kind::NODE_PATH => self.node_path()?,
            kind::BYTES => self.bytes()?,
            kind::OBJECT => return self.object(name),
            list @ (kind::DICTIONARY | kind::ARRAY | kind::STRINGS) => {
                return Ok(Element::new(name, "", self.items(list, depth)?));
            }
            other => self.numbers(other)?,
        };
        self.count(&text)?;
        Ok(Element::leaf(name, &text))
    }

    fn items(&mut self, list: u32, depth: usize) -> Result<Vec<Element>, String> {
        let mut items = Vec::new();
        for _ in 0..self.reader.u32()? & !TOP_BIT {
            items.push(match list {
                kind::STRINGS => Element::leaf(ITEM, &self.string()?),
                kind::DICTIONARY => {
                    let key = self.value(ITEM, depth + 1)?;
                    self.value(&key.text, depth + 1)?
                }
                _ => self.value(ITEM, depth + 1)?,
            });
        }
        Ok(items)
    }

    fn object(&mut self, name: &str) -> Result<Element, String> {
        match self.reader.u32()? {
            kind::NO_OBJECT => Ok(Element::leaf(name, "")),
            kind::OBJECT_AT_PATH => {
                let _class = self.string()?;
                Ok(reference(name, RESOURCE_AT_PATH, &self.string()?))
            }
            kind::OBJECT_WITHIN => Ok(reference(name, SUB_RESOURCE, &self.reader.u32()?.to_string())),
            kind::OBJECT_LISTED => Ok(reference(name, EXT_RESOURCE, &self.reader.u32()?.to_string())),
            other => Err(format!("it is damaged: {other} is no kind of reference")),
        }
    }

    /// Reads a number, a vector, a matrix or a packed array of those, with spaces between the numbers.
    fn numbers(&mut self, value_kind: u32) -> Result<String, String> {
        let layout = kind::layout(value_kind, self.real);
        let layout = layout.ok_or_else(|| format!("it is damaged: {value_kind} is no kind of value"))?;
        let item_count = if layout.is_array { self.reader.u32()? } else { 1 };
        let mut text = String::new();
        for _ in 0..u64::from(item_count) * layout.numbers_an_item {
            text += &match layout.number {
                Number::Int32 => i32::from_le_bytes(self.reader.array()?).to_string(),
                Number::Int64 => i64::from_le_bytes(self.reader.array()?).to_string(),
                Number::Float32 => format!("{:?}", f32::from_le_bytes(self.reader.array()?)),
                Number::Float64 => format!("{:?}", f64::from_le_bytes(self.reader.array()?)),
            };
            text.push(' ');
            check_text_bytes(text.len())?;
        }
        Ok(text)
    }

    fn bytes(&mut self) -> Result<String, String> {
        let length = self.reader.u32()? as usize;
        let bytes = self.reader.bytes(length)?;
        self.reader.bytes(length.next_multiple_of(4) - length)?;
        Ok(STANDARD.encode(bytes))
    }

    fn node_path(&mut self) -> Result<String, String> {
        let node_count = self.reader.u16()?;
        // The top bit marks a path from the root of a running game.
        let property_count = self.reader.u16()? & 0x7fff;
        let nodes: Vec<_> = (0..node_count).map(|_| self.name()).collect::<Result<_, _>>()?;
        let mut path = nodes.join("/");
        for _ in 0..property_count {
            path.push(':');
            path += &self.name()?;
        }
        Ok(path)
    }

    /// Reads the name of a property, which is spelt out or else is an index in the file's list.
    fn name(&mut self) -> Result<String, String> {
        let index = self.reader.u32()?;
        if index & TOP_BIT != 0 {
            return self.string_of_length(index & !TOP_BIT);
        }
        let name = self.names.get(index as usize).ok_or("it is damaged: a property has no name")?.clone();
        self.count(&name)?;
        Ok(name)
    }

    fn string(&mut self) -> Result<String, String> {
        let length = self.reader.u32()?;
        self.string_of_length(length)
    }

    fn string_of_length(&mut self, length: u32) -> Result<String, String> {
        let string = String::from_utf8_lossy(self.reader.bytes(length as usize)?);
        self.count(&string)?;
        Ok(string.trim_end_matches('\0').into())
    }

    /// Counts a text towards the limits, since offsets can lead to the same bytes any number of times.
    fn count(&mut self, text: &str) -> Result<(), String> {
        self.element_count += 1;
        self.text_bytes += text.len();
        check_element_count(self.element_count)?;
        check_text_bytes(self.text_bytes)
    }
}

fn section(tag: &str, attributes: &[(&str, &str)], properties: Vec<Element>) -> Section {
    let attributes = attributes.iter().map(|(name, text)| Element::leaf(name, text)).collect();
    Section { header: Element::new(tag, "", attributes), properties }
}

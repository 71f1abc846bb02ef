//! Reads the text of Godot's scenes, resources and settings.
//!
//! # How it works
//! A file is a list of sections. Each has a header in brackets, and then properties. Every value becomes an element:
//!
//! ```text
//! 2.5, true, "a", &"a", NodePath("a")    its text, without quotes
//! null                                   no text
//! Vector2(1, 2), PackedColorArray(…)     the numbers with spaces between them: "1 2"
//! PackedByteArray(…)                     base 64, whichever way the file spells it
//! [1, 2], PackedStringArray("a")         a child named "-" for each item
//! {"times": 1}                           a child for each key
//! SubResource("7"), ExtResource("7")     that word, and a child named "id"
//! ```
//!
//! An array of a million numbers is thus one element, and takes no more memory than it does in the file.

mod cursor;
mod value;

use self::cursor::Cursor;
use super::Element;

/// The name of each item of an array.
pub(super) const ITEM: &str = "-";
/// The text of a reference to a resource of the same file.
pub(crate) const SUB_RESOURCE: &str = "SubResource";
/// The text of a reference to one of the files that a file lists at its top.
pub(crate) const EXT_RESOURCE: &str = "ExtResource";
/// The text of a reference whose id is a file's path.
pub(crate) const RESOURCE_AT_PATH: &str = "Resource";

/// The versions of the syntax that Godot 4 writes. The second added base 64.
const FORMATS: [i32; 2] = [3, 4];
/// Git starts a line with this where a merge has failed.
const CONFLICT_MARKER: &str = "<<<<<<<";

/// A header, and the properties below it.
pub(crate) struct Section {
    /// The header's name is its first word, such as `node`, and its children are its attributes.
    pub(crate) header: Element,
    pub(crate) properties: Vec<Element>,
}

/// Reads a `.tscn` or `.tres` file. Its first section is `gd_scene` or `gd_resource`.
pub(crate) fn parse(file: &[u8]) -> Result<Vec<Section>, String> {
    let text = String::from_utf8_lossy(file);
    let mut cursor = Cursor::new(&text);
    cursor.skip_blanks();
    if !cursor.rest().starts_with("[gd_scene") && !cursor.rest().starts_with("[gd_resource") {
        return Err(conflict_in(&text).unwrap_or_else(|| "it is no scene or resource of Godot's".into()));
    }
    // The version comes first, since the rest of an older file may not parse.
    let mut sections = vec![read_section(&mut cursor)?];
    check_format(&sections[0].header)?;
    while !cursor.rest().is_empty() {
        sections.push(read_section(&mut cursor)?);
    }
    Ok(sections)
}

/// Reads `project.godot` or an `.import` file, and returns the keys of one of its sections.
pub(crate) fn parse_settings(file: &[u8], section_name: &str) -> Result<Vec<Element>, String> {
    let text = String::from_utf8_lossy(file);
    let mut cursor = Cursor::new(&text);
    // Keys may come before the first header.
    read_properties(&mut cursor)?;
    while !cursor.rest().is_empty() {
        let section = read_section(&mut cursor)?;
        if section.header.name == section_name {
            return Ok(section.properties);
        }
    }
    Ok(Vec::new())
}

fn check_format(header: &Element) -> Result<(), String> {
    let [oldest, newest] = FORMATS;
    let format = header.choice("format", oldest);
    if format < oldest {
        return Err(format!("it is from Godot 3 or earlier (format={format}); open it in Godot 4, and save it again"));
    }
    if format > newest {
        return Err(format!("it is from a newer Godot (format={format}); formats {oldest} and {newest} can be read"));
    }
    Ok(())
}

/// Reads a section. An error names its line, or else the conflict that is its likely cause.
fn read_section(cursor: &mut Cursor<'_>) -> Result<Section, String> {
    let read = |cursor: &mut Cursor<'_>| -> Result<Section, String> {
        Ok(Section { header: read_header(cursor)?, properties: read_properties(cursor)? })
    };
    read(cursor).map_err(|cause| conflict_in(cursor.text()).unwrap_or(format!("line {}: {cause}", cursor.line())))
}

fn conflict_in(text: &str) -> Option<String> {
    let index = text.lines().position(|line| line.starts_with(CONFLICT_MARKER))?;
    Some(format!("line {}: it has the markers of a merge conflict; resolve that first", index + 1))
}

fn read_header(cursor: &mut Cursor<'_>) -> Result<Element, String> {
    cursor.expect('[')?;
    cursor.count_element()?;
    let name = cursor.take_while(|character| character != ']' && !character.is_whitespace());
    let mut attributes = Vec::new();
    while !cursor.skip(']') {
        let key = cursor.word()?;
        cursor.expect('=')?;
        attributes.push(value::read(cursor, key, 0)?);
    }
    Ok(Element::new(name, "", attributes))
}

/// Reads up to the next header, or to the end.
fn read_properties(cursor: &mut Cursor<'_>) -> Result<Vec<Element>, String> {
    let mut properties = Vec::new();
    loop {
        let key = match cursor.peek() {
            None | Some('[') => return Ok(properties),
            Some('"') => cursor.string()?,
            Some(_) => cursor.take_while(|character| character != '=' && !character.is_whitespace()).into(),
        };
        cursor.expect('=')?;
        properties.push(value::read(cursor, &key, 0)?);
    }
}

/// Returns the element for a reference. `kind` is [`SUB_RESOURCE`], [`EXT_RESOURCE`] or [`RESOURCE_AT_PATH`].
pub(super) fn reference(name: &str, kind: &str, id: &str) -> Element {
    Element::new(name, kind, vec![Element::leaf("id", id)])
}

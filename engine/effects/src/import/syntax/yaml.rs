//! Reads the YAML that Unity saves, within limits.
//!
//! # How it works
//! A Unity file is a list of objects, each under a header that gives its class and its id:
//!
//! ```text
//! --- !u!4 &400000 stripped        Document { class_id: 4, file_id: 400000, is_stripped: true }
//! Transform:                       Element "Transform"
//!   m_Children:                      └─ "m_Children"
//!   - {fileID: 400002}                    └─ "-" ── "fileID" = 400002
//! ```
//!
//! The word `stripped` is no valid YAML, so the file is cut at its headers here, and the parser is given one object at a
//! time. That also spares it the objects that an importer has no use for, such as a script's data. A key that is
//! repeated is kept each time, since Unity 5 writes some lists that way.

use std::borrow::Cow;

use saphyr_parser::{Event, Parser};

use super::element::Element;
use super::limits::{check_depth, check_element_count};

/// The name of each element that is an item of a list.
pub(crate) const LIST_ITEM: &str = "-";

const HEADER_START: &str = "--- !u!";
/// A binary file has a zero among this many bytes at its start.
const BINARY_HEAD_BYTES: usize = 64;

/// One object of a file, not yet parsed.
pub(crate) struct Document<'a> {
    /// The number of the object's class, such as 198 for a particle system.
    pub(crate) class_id: u32,
    /// The id by which references name the object within its file.
    pub(crate) file_id: i64,
    /// Whether the object only stands for one of a nested prefab.
    pub(crate) is_stripped: bool,
    body: &'a str,
    /// The number of lines in the file before the body.
    lines_before: usize,
}

impl Document<'_> {
    /// Returns the object's keys, in an element that is named for its class.
    pub(crate) fn parse(&self) -> Result<Element, String> {
        let root = parse_from(self.body, self.lines_before)?;
        let object = root.children.into_iter().next();
        object.ok_or_else(|| format!("the object at line {} is empty, so the file may be cut short", self.lines_before))
    }
}

/// Returns a file's text, or says what the file is if it is no text that Unity saved.
pub(crate) fn decode(file: &[u8]) -> Result<Cow<'_, str>, String> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    if file.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer, and not the file itself; run `git lfs pull`".into());
    }
    if file.iter().take(BINARY_HEAD_BYTES).any(|&byte| byte == 0) {
        return Err("it is saved in Unity's binary form; in Project Settings > Editor, \
                    set Asset Serialization to Force Text"
            .into());
    }
    let text = String::from_utf8_lossy(file);
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        return Err(format!("line {} starts a merge conflict; resolve it first", index + 1));
    }
    Ok(text)
}

/// Cuts a file's text into its objects.
pub(crate) fn documents(text: &str) -> Result<Vec<Document<'_>>, String> {
    let mut documents: Vec<Document<'_>> = Vec::new();
    let mut body_start = 0;
    let mut line_end = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        line_end += line.len();
        if let Some(header) = line.strip_prefix(HEADER_START) {
            let line_number = index + 1;
            let document = read_header(header, line_number);
            documents.push(document.ok_or_else(|| format!("the object's header at line {line_number} is damaged"))?);
            check_element_count(documents.len())?;
            body_start = line_end;
        } else if let Some(document) = documents.last_mut() {
            document.body = &text[body_start..line_end];
        }
    }
    if documents.is_empty() {
        return Err("it is no file of Unity's: it has no objects".into());
    }
    Ok(documents)
}

/// Reads the rest of a header, such as `4 &400000 stripped`.
fn read_header(header: &str, line_number: usize) -> Option<Document<'static>> {
    let mut words = header.split_whitespace();
    Some(Document {
        class_id: words.next()?.parse().ok()?,
        file_id: words.next()?.strip_prefix('&')?.parse().ok()?,
        is_stripped: words.next() == Some("stripped"),
        body: "",
        lines_before: line_number,
    })
}

/// Parses a text that has no headers, as a `.meta` file has none. Its keys are the children of the result.
pub(crate) fn parse(text: &str) -> Result<Element, String> {
    parse_from(text, 0)
}

/// A map or a list whose end has not been reached.
struct OpenCollection {
    element: Element,
    is_list: bool,
    /// The key that has been read, and waits for its value.
    key: Option<String>,
}

impl OpenCollection {
    fn new(is_list: bool) -> Self {
        Self { element: Element::leaf("", ""), is_list, key: None }
    }

    /// Takes the next node, which is a list's item, a key, or that key's value.
    fn take(&mut self, mut node: Element) {
        let name = if self.is_list { Some(LIST_ITEM.into()) } else { self.key.take() };
        match name {
            Some(name) => {
                node.name = name;
                self.element.children.push(node);
            }
            None => self.key = Some(node.text),
        }
    }
}

fn parse_from(text: &str, lines_before: usize) -> Result<Element, String> {
    let text = with_closing_quotes_joined(text);
    let mut open: Vec<OpenCollection> = Vec::new();
    for (count, event) in Parser::new_from_str(&text).enumerate() {
        // A plain key and its value are two events.
        check_element_count(count / 2)?;
        let (event, _) = event.map_err(|error| {
            format!("it is no valid YAML near line {}: {}", lines_before + error.marker().line(), error.info())
        })?;
        let node = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(OpenCollection::new(matches!(event, Event::SequenceStart(..))));
                check_depth(open.len())?;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => match open.pop() {
                Some(collection) => collection.element,
                None => continue,
            },
            Event::Scalar(text, ..) => Element::leaf("", &text),
            Event::Alias(_) => return Err("it uses a YAML alias, which Unity never writes".into()),
            _ => continue,
        };
        match open.last_mut() {
            Some(collection) => collection.take(node),
            None => return Ok(node),
        }
    }
    Ok(Element::leaf("", ""))
}

/// Unity closes a text that ends in a line break with a quote in the first column, which YAML forbids. This moves each
/// such quote to the end of its text.
fn with_closing_quotes_joined(text: &str) -> Cow<'_, str> {
    if !text.contains("\n'") {
        return text.into();
    }
    let pieces: Vec<_> = text.split("\n'").map(str::trim_end).collect();
    pieces.join("'").into()
}

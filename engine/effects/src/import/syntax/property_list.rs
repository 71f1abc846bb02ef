//! Reads Apple's property lists, in XML, binary or the old plain text, within limits.

use std::io::Cursor;

use base64::Engine;
use plist::stream::{Event, Reader};

use super::element::Element;
use super::limits::{CUT_SHORT, check_depth, check_element_count, check_text_bytes};
use super::xml;

/// Returns the keys of the file's dictionary, as the children of one element.
///
/// What a key's own collection holds is left out. A file that is no dictionary has no keys.
pub(crate) fn parse(file: &[u8]) -> Result<Element, String> {
    if file.starts_with(b"bplist") {
        return read_dictionary(file);
    }
    // Cocos takes any text for a number, such as `1,5`, or a fraction in an `<integer>`. The library would refuse
    // those.
    let mut text = xml::decode(file).into_owned();
    for tag in ["real", "integer"] {
        text = text.replace(&format!("<{tag}"), "<string").replace(&format!("</{tag}"), "</string");
    }
    read_dictionary(text.trim().as_bytes())
}

/// Reads the file as a stream of events, which is the one way to bound its depth and size before they take memory.
fn read_dictionary(file: &[u8]) -> Result<Element, String> {
    let mut entries = Vec::new();
    let mut pending_key = None;
    let mut depth = 0_usize;
    let mut text_bytes = 0;
    for (events_read, event) in Reader::new(Cursor::new(file)).enumerate() {
        let event = event.map_err(describe_error)?;
        let is_in_root = depth == 1;
        match event {
            Event::StartDictionary(_) => depth += 1,
            _ if depth == 0 => return Ok(Element::leaf("dict", "")),
            Event::StartArray(_) => depth += 1,
            Event::EndCollection if is_in_root => return Ok(Element::new("dict", "", entries)),
            Event::EndCollection => depth -= 1,
            _ => {}
        }
        let text = text_of(event);
        text_bytes += text.len();
        check_text_bytes(text_bytes)?;
        check_depth(depth)?;
        check_element_count(events_read)?;
        // A dictionary's events alternate between keys and values.
        if is_in_root {
            match pending_key.take() {
                None => pending_key = Some(text),
                Some(key) => entries.push(Element::leaf(&key, &text)),
            }
        }
    }
    Err(CUT_SHORT.into())
}

fn describe_error(error: plist::Error) -> String {
    if error.is_eof() { CUT_SHORT.into() } else { format!("it is no valid property list: {error}") }
}

/// Returns a value as the text that XML would hold. A collection has a stand-in, so that it counts as set.
fn text_of(event: Event<'_>) -> String {
    match event {
        Event::String(text) => text.into_owned(),
        Event::Integer(number) => number.to_string(),
        Event::Real(number) => number.to_string(),
        Event::Boolean(flag) => u8::from(flag).to_string(),
        Event::Data(bytes) => base64::engine::general_purpose::STANDARD.encode(bytes),
        _ => "…".into(),
    }
}

//! Reads Apple's property lists, in XML, binary or the old plain text, within limits.

use std::io::Cursor;

use base64::Engine;
use plist::stream::{Event, Reader};

use super::element::{Element, check_size};
use super::{FILE_BYTES_MAX, xml};

/// The keys of the file's dictionary, as the children of one element. What a key's own collection holds is left out.
pub(super) fn parse(file: &[u8]) -> Result<Element, String> {
    if file.starts_with(b"bplist") {
        return dictionary(file);
    }
    // Cocos takes any text for a number, such as `1,5`, or a fraction in an `<integer>`. The library would refuse those.
    let mut text = xml::decode(file).into_owned();
    for tag in ["real", "integer"] {
        text = text.replace(&format!("<{tag}"), "<string").replace(&format!("</{tag}"), "</string");
    }
    dictionary(text.trim().as_bytes())
}

/// A value as the text that XML would hold. A collection has a stand-in, so that it counts as set.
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

fn dictionary(file: &[u8]) -> Result<Element, String> {
    const CUT_SHORT: &str = "the file is cut short";
    let mut entries = Vec::new();
    let mut key = None;
    let mut depth = 0_usize;
    let mut text_bytes = 0;
    for (count, event) in Reader::new(Cursor::new(file)).enumerate() {
        let event = event.map_err(|error| {
            if error.is_eof() { CUT_SHORT.into() } else { format!("it is no valid property list: {error}") }
        })?;
        let is_entry = depth == 1;
        match event {
            Event::StartDictionary(_) => depth += 1,
            _ if depth == 0 => return Ok(Element::leaf("dict", "")),
            Event::StartArray(_) => depth += 1,
            Event::EndCollection if is_entry => return Ok(Element::new("dict", "", entries)),
            Event::EndCollection => depth -= 1,
            _ => {}
        }
        // A binary list can refer to one value any number of times.
        let text = text_of(event);
        text_bytes += text.len();
        if text_bytes > FILE_BYTES_MAX {
            return Err(format!("its text swells past the limit of {FILE_BYTES_MAX} bytes"));
        }
        check_size(count, depth)?;
        if is_entry {
            match key.take() {
                None => key = Some(text),
                Some(name) => entries.push(Element::leaf(&name, &text)),
            }
        }
    }
    Err(CUT_SHORT.into())
}

//! The text of a libGDX effect: for each emitter a name, then sections of `key: value` lines under `- Titles -`.

use super::super::element::{Element, check_size};
use super::super::number;

const EMITTERS_MAX: usize = 256;
/// What a line counts as against the limit of elements. That allows 500 lines for each emitter, which has about 150.
const LINE_ELEMENTS: usize = 16;

fn title(line: &str) -> Option<&str> {
    Some(line.strip_prefix('-')?.strip_suffix('-')?.trim())
}

/// An emitter has no mark of its own: its name is whatever line comes before its first section.
fn is_first_title(line: &str) -> bool {
    line.to_lowercase().starts_with("- delay")
}

/// Whether a text starts as an effect does.
pub(crate) fn starts_effect(text: &str) -> bool {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).nth(1).is_some_and(is_first_title)
}

/// Each emitter, with its name as its text, a child for each section, and one of that for each line.
pub(super) fn parse(file: &[u8]) -> Result<Vec<Element>, String> {
    let text = crate::text::decode_leniently(file);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    check_size(lines.clone().count() * LINE_ELEMENTS, 0)?;
    let mut emitters = Vec::new();
    while let Some(line) = lines.next() {
        if title(line).is_none() && lines.peek().is_some_and(|next| is_first_title(next)) {
            emitters.push(Element::leaf("emitter", line));
            continue;
        }
        let Some(emitter) = emitters.last_mut() else {
            return Err("it is no libGDX effect: it does not start with an emitter's name and `- Delay -`".into());
        };
        if let Some(title) = title(line) {
            emitter.children.push(Element::leaf(title, ""));
        } else if let Some(section) = emitter.children.last_mut() {
            // A path may hold a colon, and has no key.
            let pair = line.split_once(':').filter(|_| !section.name.starts_with("Image Path"));
            let (key, value) = pair.unwrap_or(("path", line));
            section.children.push(Element::leaf(key, value));
        }
    }
    if emitters.is_empty() {
        return Err("the file is empty".into());
    }
    if emitters.len() > EMITTERS_MAX {
        return Err(format!("it is past the limit of {EMITTERS_MAX} emitters"));
    }
    emitters.iter().try_for_each(check)?;
    Ok(emitters)
}

fn check(emitter: &Element) -> Result<(), String> {
    if !emitter.at("Options").exists() {
        return Err(format!("the file is cut short, in the emitter {:?}", emitter.text));
    }
    let mut lines = emitter.children.iter().flat_map(|section| &section.children);
    match lines.find(|line| line.name.starts_with("low") && number(&line.text).is_none()) {
        Some(Element { name, text, .. }) => {
            Err(format!("in the emitter {:?}, {name} is {text:?}, which is no number", emitter.text))
        }
        None => Ok(()),
    }
}

//! The text of a libGDX effect: for each emitter a name, then sections of `key: value` lines under `- Titles -`.

use crate::import::syntax::{Element, check_element_count, parse_number};
use crate::text::decode_leniently;

const EMITTERS_MAX: usize = 256;
/// A line counts as this many elements against their limit. That allows 500 lines for each emitter, which has about
/// 150.
const ELEMENTS_PER_LINE: usize = 16;

/// Returns the lines that are not blank, without the space around them.
fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Returns the title of a line that starts a section.
fn title_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix('-')?.strip_suffix('-')?.trim())
}

/// Returns whether a line starts an emitter's first section. An emitter has no mark of its own: its name is whatever
/// line comes before that.
fn is_first_title(line: &str) -> bool {
    line.to_lowercase().starts_with("- delay")
}

/// Returns whether a text starts as an effect does.
pub(super) fn starts_effect(text: &str) -> bool {
    lines_of(text).nth(1).is_some_and(is_first_title)
}

/// Returns each emitter, with its name as its text, a child for each section, and a child of that for each line.
pub(super) fn parse(file: &[u8]) -> Result<Vec<Element>, String> {
    let text = decode_leniently(file);
    check_element_count(lines_of(&text).count() * ELEMENTS_PER_LINE)?;
    let mut emitters = Vec::new();
    let mut lines = lines_of(&text).peekable();
    while let Some(line) = lines.next() {
        let is_emitter_name = title_of(line).is_none() && lines.peek().is_some_and(|next| is_first_title(next));
        if is_emitter_name {
            emitters.push(Element::leaf("emitter", line));
        } else if let Some(emitter) = emitters.last_mut() {
            add_line(emitter, line);
        } else {
            return Err("it is no libGDX effect: it does not start with an emitter's name and `- Delay -`".into());
        }
    }

    if emitters.is_empty() {
        return Err("the file is empty".into());
    }
    if emitters.len() > EMITTERS_MAX {
        return Err(format!("it is past the limit of {EMITTERS_MAX} emitters"));
    }
    for emitter in &emitters {
        check_emitter(emitter)?;
    }
    Ok(emitters)
}

/// Starts a new section of an emitter, or adds a key to its last.
fn add_line(emitter: &mut Element, line: &str) {
    if let Some(title) = title_of(line) {
        emitter.children.push(Element::leaf(title, ""));
    } else if let Some(section) = emitter.children.last_mut() {
        // A path may hold a colon, and has no key.
        let holds_paths = section.name.starts_with("Image Path");
        section.children.push(match line.split_once(':') {
            Some((key, value)) if !holds_paths => Element::leaf(key, value),
            _ => Element::leaf("path", line),
        });
    }
}

fn check_emitter(emitter: &Element) -> Result<(), String> {
    // The options are the last section before the images.
    if !emitter.get("Options").exists() {
        return Err(format!("the file is cut short, in the emitter {:?}", emitter.text));
    }
    for Element { name, text, .. } in emitter.children.iter().flat_map(|section| &section.children) {
        if name.starts_with("low") && parse_number(text).is_none() {
            return Err(format!("in the emitter {:?}, {name} is {text:?}, which is no number", emitter.text));
        }
    }
    Ok(())
}

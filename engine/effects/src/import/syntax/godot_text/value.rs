//! Reads one value, in any of the spellings of Godot's `Variant`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::cursor::Cursor;
use super::{EXT_RESOURCE, ITEM, RESOURCE_AT_PATH, SUB_RESOURCE, reference};
use crate::import::syntax::{Element, check_depth};

/// Reads a value as an element of this name. `depth` counts the values that it is within.
pub(super) fn read(cursor: &mut Cursor<'_>, name: &str, depth: usize) -> Result<Element, String> {
    check_depth(depth)?;
    cursor.count_element()?;
    // These mark a string as a name or as a node's path.
    let is_marked = cursor.skip('&') || cursor.skip('^') || cursor.skip('@');
    if is_marked || cursor.peek() == Some('"') {
        return Ok(Element::leaf(name, &cursor.string()?));
    }
    if cursor.skip('[') {
        return Ok(Element::new(name, "", read_items(cursor, ']', depth)?));
    }
    if cursor.skip('{') {
        return Ok(Element::new(name, "", read_entries(cursor, '}', depth)?));
    }
    if cursor.skip('#') {
        return Ok(Element::leaf(name, &color_numbers(cursor.word()?)?));
    }
    match cursor.word()? {
        "null" | "nil" => Ok(Element::leaf(name, "")),
        word if matches!(word, "true" | "false") || is_number(word) => Ok(Element::leaf(name, word)),
        kind => read_constructed(cursor, name, kind, depth),
    }
}

/// Reads the brackets after a word such as `Vector3`.
fn read_constructed(cursor: &mut Cursor<'_>, name: &str, kind: &str, depth: usize) -> Result<Element, String> {
    // The types of a typed array or dictionary, as in `Array[int]([1])`, say nothing that its items do not.
    if matches!(kind, "Array" | "Dictionary") && cursor.skip('[') {
        cursor.take_while(|character| character != ']');
        cursor.expect(']')?;
    }
    if !cursor.rest().trim_start().starts_with('(') {
        return Err(format!("{:?} is no value", format!("{kind:.40}")));
    }
    cursor.expect('(')?;
    match kind {
        "Array" | "Dictionary" | "NodePath" | "StringName" => {
            let wrapped = read(cursor, name, depth + 1)?;
            cursor.expect(')')?;
            Ok(wrapped)
        }
        SUB_RESOURCE | EXT_RESOURCE | RESOURCE_AT_PATH => {
            // Where a resource gives both its uid and its path, the path is last.
            let id = read_items(cursor, ')', depth)?.pop().ok_or("a reference names no resource")?;
            Ok(reference(name, kind, &id.text))
        }
        "Object" => {
            let class = cursor.word()?;
            cursor.skip(',');
            Ok(Element::new(name, class, read_entries(cursor, ')', depth)?))
        }
        "PackedStringArray" | "PoolStringArray" => Ok(Element::new(name, "", read_items(cursor, ')', depth)?)),
        "PackedByteArray" | "PoolByteArray" => Ok(Element::leaf(name, &read_bytes(cursor)?)),
        _ => Ok(Element::leaf(name, &read_numbers(cursor)?)),
    }
}

/// Calls `read_item` for each item of a list with commas, and passes over the bracket that closes it.
fn for_each_item<'a>(
    cursor: &mut Cursor<'a>,
    closing: char,
    mut read_item: impl FnMut(&mut Cursor<'a>) -> Result<(), String>,
) -> Result<(), String> {
    while !cursor.skip(closing) {
        read_item(cursor)?;
        if !cursor.skip(',') {
            return cursor.expect(closing);
        }
    }
    Ok(())
}

fn read_items(cursor: &mut Cursor<'_>, closing: char, depth: usize) -> Result<Vec<Element>, String> {
    let mut items = Vec::new();
    for_each_item(cursor, closing, |cursor| {
        items.push(read(cursor, ITEM, depth + 1)?);
        Ok(())
    })?;
    Ok(items)
}

fn read_entries(cursor: &mut Cursor<'_>, closing: char, depth: usize) -> Result<Vec<Element>, String> {
    let mut entries = Vec::new();
    for_each_item(cursor, closing, |cursor| {
        let key = read(cursor, ITEM, depth + 1)?;
        cursor.expect(':')?;
        entries.push(read(cursor, &key.text, depth + 1)?);
        Ok(())
    })?;
    Ok(entries)
}

fn read_numbers(cursor: &mut Cursor<'_>) -> Result<String, String> {
    let mut numbers = String::new();
    for_each_item(cursor, ')', |cursor| {
        let word = cursor.word()?;
        if !is_number(word) {
            return Err(format!("{:?} is no number", format!("{word:.40}")));
        }
        numbers += word;
        numbers.push(' ');
        Ok(())
    })?;
    Ok(numbers)
}

/// Returns an array of bytes in base 64. Godot wrote each byte as a number until version 4.3.
fn read_bytes(cursor: &mut Cursor<'_>) -> Result<String, String> {
    if cursor.peek() == Some('"') {
        let encoded = cursor.string()?;
        cursor.expect(')')?;
        return Ok(encoded);
    }
    let mut bytes: Vec<u8> = Vec::new();
    for_each_item(cursor, ')', |cursor| {
        bytes.push(cursor.word()?.parse().map_err(|_| "a byte must be from 0 to 255")?);
        Ok(())
    })?;
    Ok(STANDARD.encode(bytes))
}

fn is_number(word: &str) -> bool {
    word == "inf_neg" || word.parse::<f64>().is_ok()
}

/// Returns the four numbers of a colour that is written as `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
fn color_numbers(digits: &str) -> Result<String, String> {
    const NO_COLOR: &str = "a colour after # needs 3, 4, 6 or 8 hexadecimal digits";
    let long_form: String = match digits.len() {
        3 | 4 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        6 | 8 => digits.into(),
        _ => return Err(NO_COLOR.into()),
    };
    let mut bytes = hex::decode(long_form).map_err(|_| NO_COLOR)?;
    bytes.resize(4, u8::MAX);
    Ok(bytes.iter().map(|&byte| (f64::from(byte) / 255.0).to_string()).collect::<Vec<_>>().join(" "))
}

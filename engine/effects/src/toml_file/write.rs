//! Writes an effect as TOML that an artist can read and add to.
//!
//! # How it works
//! `toml_edit` serialises the effect into nested inline tables, which are then only laid out. Each emitter gets a
//! header, and its tables become dotted keys:
//!
//! ```toml
//! [[emitter.child]]
//! birth.life = 0.5
//! animate.position.y = { start = 1, end = 5 }
//! draw.blend = "add"
//! ```
//!
//! TOML closes an inline table, and a `[header]` takes over the lines below it. Dotted keys do neither, so a line such
//! as `draw.soft = 0.2` can be added anywhere under an emitter's header.

use toml_edit::{Array, ArrayOfTables, Item, Table, Value};

use crate::format::EffectFile;

/// The lists whose entries each get a `[[header]]`.
const HEADED_LISTS: [&str; 5] = ["emitter", "child", "ribbon", "beam", "decal"];
/// The most parts of a dotted key. A table that lies deeper is the formula of one number, and reads best on one line.
const KEY_PARTS_MAX: usize = 3;
/// A list of tables that is longer than this gets a line for each.
const LIST_CHARACTERS_MAX: usize = 90;
/// This is 2²⁴, past which an `f32` no longer holds every whole number.
const WHOLE_NUMBER_MAX: f64 = 16_777_216.0;

impl EffectFile {
    /// Returns the effect as a file, without the keys that are at their defaults. Each comment is a line at its head.
    pub fn to_toml(&self, comments: &[String]) -> String {
        let mut document = toml_edit::ser::to_document(self).expect("every type of the format has a TOML spelling");
        lay_out_table(&mut document, 1);
        let mut text = String::new();
        for comment in comments {
            // A line break would end the comment, and TOML allows few other control characters in one.
            text += &format!("# {}\n", comment.replace(char::is_control, " "));
        }
        text + &document.to_string()
    }
}

/// Lays out a table whose keys are written with `key_parts` parts.
fn lay_out_table(table: &mut Table, key_parts: usize) {
    for (key, item) in table.iter_mut() {
        *item = match std::mem::take(item) {
            Item::Value(value) => lay_out_value(key.get(), value, key_parts),
            other => other,
        };
    }
}

fn lay_out_value(key: &str, value: Value, key_parts: usize) -> Item {
    match value {
        Value::Array(list) if HEADED_LISTS.contains(&key) && is_list_of_tables(&list) => under_headers(list),
        // An empty table has no key to be dotted, and `animate = {}` means more than leaving it out.
        Value::InlineTable(inline) if key_parts < KEY_PARTS_MAX && !inline.is_empty() => {
            let mut table = inline.into_table();
            table.set_dotted(true);
            // A material holds tables of formulas, each of which needs a line of its own.
            lay_out_table(&mut table, if key == "material" { key_parts.saturating_sub(1) } else { key_parts + 1 });
            Item::Table(table)
        }
        mut value => {
            shorten_numbers(&mut value);
            if let Value::Array(list) = &mut value {
                wrap_if_long(list);
            }
            Item::Value(value)
        }
    }
}

fn is_list_of_tables(list: &Array) -> bool {
    !list.is_empty() && list.iter().all(Value::is_inline_table)
}

/// Gives each table of a list a `[[header]]` of its own.
fn under_headers(list: Array) -> Item {
    let mut tables = ArrayOfTables::new();
    for entry in list {
        if let Value::InlineTable(inline) = entry {
            let mut table = inline.into_table();
            lay_out_table(&mut table, 1);
            tables.push(table);
        }
    }
    Item::ArrayOfTables(tables)
}

fn wrap_if_long(list: &mut Array) {
    if is_list_of_tables(list) && list.to_string().len() > LIST_CHARACTERS_MAX {
        for entry in list.iter_mut() {
            entry.decor_mut().set_prefix("\n  ");
        }
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
}

fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Float(number) => *value = shortest_spelling(*number.value()),
        Value::Array(list) => {
            for item in list.iter_mut() {
                shorten_numbers(item);
            }
        }
        Value::InlineTable(table) => {
            for (_, inner) in table.iter_mut() {
                shorten_numbers(inner);
            }
        }
        _ => {}
    }
}

/// Returns the shortest number that reads back as this one.
///
/// TOML's numbers have 64 bits, in which the `f32` nearest to 0.1 is 0.10000000149011612. This gives it back as 0.1.
fn shortest_spelling(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= WHOLE_NUMBER_MAX {
        return Value::from(number as i64);
    }
    let narrow = number as f32;
    let came_from_f32 = f64::from(narrow) == number;
    match narrow.to_string().parse::<f64>() {
        Ok(short) if came_from_f32 && short as f32 == narrow => Value::from(short),
        _ => Value::from(number),
    }
}

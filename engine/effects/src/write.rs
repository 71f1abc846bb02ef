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
//! TOML closes an inline table, and a `[header]` takes over the lines below it. Dotted keys do neither, so a line such as
//! `draw.soft = 0.2` can be added anywhere under an emitter's header.

use toml_edit::{Array, Item, Table, Value};

use crate::format::EffectFile;

/// The lists whose entries each get a `[[header]]`.
const HEADED_LISTS: [&str; 5] = ["emitter", "child", "ribbon", "beam", "decal"];
/// A table that lies deeper is the formula of one number, and reads best on one line.
const KEY_PARTS_MAX: usize = 3;
/// A longer list of tables gets a line for each.
const LIST_CHARACTERS_MAX: usize = 90;
/// Past this an `f32` no longer holds every whole number.
const WHOLE_MAX: f64 = 16_777_216.0;

impl EffectFile {
    /// The effect as a file, without the keys that are at their defaults. Each of `comments` is a line at its head.
    pub fn to_toml(&self, comments: &[String]) -> String {
        let mut document = toml_edit::ser::to_document(self).expect("every type of the format has a TOML spelling");
        lay_out(&mut document, 1);
        let head = comments.iter().map(|comment| format!("# {}\n", comment.replace(char::is_control, " ")));
        head.chain([document.to_string()]).collect()
    }
}

/// The keys of `table` are written with `key_parts` parts.
fn lay_out(table: &mut Table, key_parts: usize) {
    for (key, item) in table.iter_mut() {
        *item = match std::mem::take(item) {
            Item::Value(Value::Array(list)) if HEADED_LISTS.contains(&key.get()) && is_of_tables(&list) => {
                under_headers(list)
            }
            // An empty table has no key to be dotted, and `animate = {}` means more than leaving it out.
            Item::Value(Value::InlineTable(inner)) if key_parts < KEY_PARTS_MAX && !inner.is_empty() => {
                let mut inner = inner.into_table();
                inner.set_dotted(true);
                lay_out(&mut inner, key_parts + 1);
                Item::Table(inner)
            }
            Item::Value(mut value) => {
                shorten_numbers(&mut value);
                if let Value::Array(list) = &mut value {
                    wrap(list);
                }
                Item::Value(value)
            }
            other => other,
        };
    }
}

fn is_of_tables(list: &Array) -> bool {
    !list.is_empty() && list.iter().all(Value::is_inline_table)
}

fn under_headers(list: Array) -> Item {
    let mut tables = toml_edit::ArrayOfTables::new();
    for entry in list {
        if let Value::InlineTable(entry) = entry {
            let mut table = entry.into_table();
            lay_out(&mut table, 1);
            tables.push(table);
        }
    }
    Item::ArrayOfTables(tables)
}

fn wrap(list: &mut Array) {
    if is_of_tables(list) && list.to_string().len() > LIST_CHARACTERS_MAX {
        for entry in list.iter_mut() {
            entry.decor_mut().set_prefix("\n  ");
        }
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
}

fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Float(number) => *value = shortest(*number.value()),
        Value::Array(list) => list.iter_mut().for_each(shorten_numbers),
        Value::InlineTable(table) => table.iter_mut().for_each(|(_, inner)| shorten_numbers(inner)),
        _ => {}
    }
}

/// TOML's numbers have 64 bits, in which the `f32` nearest to 0.1 is 0.10000000149011612. This gives it back as 0.1.
fn shortest(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= WHOLE_MAX {
        return Value::from(number as i64);
    }
    let narrow = number as f32;
    match narrow.to_string().parse::<f64>() {
        Ok(short) if f64::from(narrow) == number && short as f32 == narrow => Value::from(short),
        _ => Value::from(number),
    }
}

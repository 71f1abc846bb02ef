//! Reads and writes a message as a JSON object, from one description of its keys.
//!
//! # How it works
//! A row of a `json_forms!` table lists a message's keys, each of which is *bound* to the field of the same name.
//!
//! ```text
//! Move { required: id; optional: position, rotation; }
//!
//! {"id": 1, "position": [1, 0, 0]}   ◀─▶   Move { id: 1, position: Some(…), rotation: None, … }
//! ```
//!
//! The row becomes one function, with a call such as `keys.required("id", &mut self.id)` for each key. That function
//! runs in both directions: [`Keys`] either fills the fields from an object, or fills an object from the fields.
//!
//! | binding | a line that lacks the key | the key is written |
//! | --- | --- | --- |
//! | `required`, `required_some` | is refused | always |
//! | `defaulted`, `defaulted_or_null` | gives zero, false or empty | always |
//! | `optional`, `optional_or_null` | gives zero, false, empty or `None` | unless the field is that |
//!
//! A key may be null if its field is an `Option`, except with `required_some`, or if its binding ends in `or_null`.
//! `size = [length, width]` binds one key to two fields. `#[list_length_min = N]` also lets a line give the values as a
//! list; a new message needs none.
//!
//! Where a key is not simply a field, `custom` names a function that binds a local variable. The line before the binding
//! makes that variable from the message, for writing. The line after it puts the variable back, for reading.
//!
//! ```text
//! let mut lit = !material.unlit;
//! keys.optional("lit", &mut lit);
//! material.unlit = !lit;
//! ```
//!
//! Tests also run each function to learn its keys and their shapes, from which `lines/typescript.rs` generates the Node
//! package's types.
//!
//! Serde's derives would need a second struct, and a conversion each way, for each message that has such a key.

mod form;
mod mistake;
#[cfg(test)]
mod shape;
mod table;
mod value;

pub(crate) use form::{JsonForm, Keys};
pub(crate) use mistake::{Mistake, list_of_names};
#[cfg(test)]
pub(crate) use shape::{KeyShape, Shape};
pub(crate) use table::json_forms;
pub(crate) use value::JsonValue;
pub(crate) use value::Pair;

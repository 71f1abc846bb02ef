//! Checks that turn a file's indices, enums, numbers and names into ones that can be trusted.

use gltf::json::Index;
use gltf::json::validation::Checked;

use crate::error::{Error, invalid};
use crate::limits::{NAME_BYTES_MAX, check_limit};

/// The entry of one of the file's lists that an index refers to. `kind` names such an entry, for the error.
pub(super) fn look_up<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Error> {
    list.get(index.value()).ok_or_else(|| invalid!("{kind} {index} does not exist; the file has {}", list.len()))
}

/// The value of a field that must be one of those that glTF defines.
pub(super) fn checked_enum<T: Copy>(value: &Checked<T>, field: &str) -> Result<T, Error> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid!("its {field} is not one that glTF defines")),
    }
}

/// Refuses numbers of which any is infinite or NaN.
pub(super) fn check_finite(numbers: &[f32], field: &str) -> Result<(), Error> {
    match numbers.iter().find(|number| !number.is_finite()) {
        Some(number) => Err(invalid!("{field} holds {number}, which is not a finite number")),
        None => Ok(()),
    }
}

/// A number as an index into `count` things. Every limit is below 2²⁴, so `f32` holds each valid index exactly.
pub(super) fn checked_index(number: f32, count: usize, what: &str) -> Result<usize, Error> {
    let index = number as usize;
    let is_whole = index as f32 == number;
    if !is_whole || index >= count {
        return Err(invalid!("{what} {number} is out of range: there are {count}"));
    }
    Ok(index)
}

/// The name that the file gives something, or else one made of its kind and its index, such as `node3`.
pub(super) fn checked_name(given: Option<&str>, kind: &str, index: usize) -> Result<String, Error> {
    let name = match given {
        Some(name) if !name.is_empty() => name.to_owned(),
        _ => format!("{kind}{index}"),
    };
    check_limit("bytes in a name", name.len(), NAME_BYTES_MAX)?;
    Ok(name)
}

//! Reads the syntaxes that other tools save in, within limits, as one kind of tree.

mod element;
pub(super) mod godot_binary;
pub(super) mod godot_text;
mod limits;
pub(super) mod property_list;
mod reader;
pub(super) mod xml;
pub(super) mod yaml;

pub(super) use self::element::{Element, parse_number};
pub(super) use self::limits::{FILE_BYTES_MAX, check_depth, check_element_count, check_text_bytes, inflate};
pub(super) use self::reader::Reader;

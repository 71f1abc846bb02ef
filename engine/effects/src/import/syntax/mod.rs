//! Reads the syntaxes that other tools save in, within limits, as one kind of tree.

mod element;
mod limits;
pub(super) mod property_list;
pub(super) mod xml;

pub(super) use self::element::{Element, parse_number};
pub(super) use self::limits::{CUT_SHORT, FILE_BYTES_MAX, check_depth, check_element_count, check_text_bytes, inflate};

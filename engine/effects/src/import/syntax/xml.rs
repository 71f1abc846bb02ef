//! Reads XML, within limits. A file cannot define entities of its own.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, Error, Node, ParsingOptions};

use super::element::Element;
use super::limits::{CUT_SHORT, ELEMENTS_MAX, check_depth, check_element_count};

/// The most attributes in a file, since the parser compares each of an element's with all the others. A Starling file
/// has about 60 in all.
const ATTRIBUTES_MAX: usize = 16_384;
/// An XML declaration ends well within this many bytes.
const DECLARATION_BYTES_MAX: usize = 128;
/// The parser counts an element as a node, and the space before each of its two tags as another.
const NODES_PER_ELEMENT: u32 = 3;

/// Decodes a file in the encoding that its byte-order mark, or else its declaration, gives.
pub(crate) fn decode(file: &[u8]) -> Cow<'_, str> {
    // A declaration that can be read as ASCII is wrong if it says UTF-16, and `output_encoding` makes that UTF-8.
    let encoding = declared_encoding(file).map_or(UTF_8, Encoding::output_encoding);
    let (text, ..) = encoding.decode(file);
    text
}

/// Returns the encoding of a declaration such as `<?xml version="1.0" encoding="Shift_JIS"?>`.
fn declared_encoding(file: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&file[..file.len().min(DECLARATION_BYTES_MAX)]);
    let (declaration, _) = head.split_once("?>")?;
    let (_, after_key) = declaration.split_once("encoding")?;
    let label = after_key.split(['"', '\'']).nth(1)?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// Returns the root element of a file. Each element's attributes are its first children.
pub(crate) fn parse(file: &[u8]) -> Result<Element, String> {
    let text = decode(file);
    // Editors and archivers pad files, and XML allows nothing before its declaration.
    let text = text.trim_matches(|character: char| character.is_whitespace() || character == '\0');

    // The parser reserves memory by these counts, so they are checked first. An element has at most two tags.
    check_element_count(text.matches('<').count() / 2)?;
    if text.matches('=').count() > ATTRIBUTES_MAX {
        return Err(format!("it is past the limit of {ATTRIBUTES_MAX} attributes"));
    }
    let options = ParsingOptions {
        allow_dtd: !text.contains("<!ENTITY"),
        nodes_limit: NODES_PER_ELEMENT * ELEMENTS_MAX as u32,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options).map_err(describe_error)?;
    check_element_count(document.descendants().filter(Node::is_element).count())?;
    to_element(document.root_element(), 1)
}

fn describe_error(error: Error) -> String {
    match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => CUT_SHORT.into(),
        Error::NoRootNode => "it is no XML file".into(),
        Error::DtdDetected => "it defines XML entities, which no editor of effects does".into(),
        other => format!("it is no valid XML: {other}"),
    }
}

fn to_element(node: Node<'_, '_>, depth: usize) -> Result<Element, String> {
    check_depth(depth)?;
    let attributes = node.attributes().map(|attribute| Element::leaf(attribute.name(), attribute.value()));
    let mut children: Vec<_> = attributes.collect();
    for child in node.children().filter(Node::is_element) {
        children.push(to_element(child, depth + 1)?);
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    Ok(Element::new(node.tag_name().name(), &text, children))
}

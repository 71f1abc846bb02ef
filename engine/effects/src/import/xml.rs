//! Reads XML, within limits. A file cannot define entities of its own.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, Error, Node, ParsingOptions};

use super::element::{ELEMENTS_MAX, Element, check_size};

/// The parser compares each of an element's attributes with all the others. A Starling file has about 60 in all.
const ATTRIBUTES_MAX: usize = 16_384;
/// An XML declaration ends well within this.
const DECLARATION_BYTES_MAX: usize = 128;

/// The text, in the encoding that its byte-order mark or else its declaration gives.
pub(super) fn decode(file: &[u8]) -> Cow<'_, str> {
    let head = String::from_utf8_lossy(&file[..file.len().min(DECLARATION_BYTES_MAX)]);
    let declaration = head.split_once("?>").map_or("", |(declaration, _)| declaration);
    let label = declaration.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let declared = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    // A declaration that can be read as ASCII is wrong if it says UTF-16, and `output_encoding` makes that UTF-8.
    declared.map_or(UTF_8, Encoding::output_encoding).decode(file).0
}

/// The root element of a file. Each element's attributes are its first children.
pub(super) fn parse(file: &[u8]) -> Result<Element, String> {
    let text = decode(file);
    // Editors and archivers pad files, and XML allows nothing before its declaration.
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');

    // The parser reserves memory by these counts, so they are checked first. An element has at most two tags.
    check_size(text.matches('<').count() / 2, 0)?;
    if text.matches('=').count() > ATTRIBUTES_MAX {
        return Err(format!("it is past the limit of {ATTRIBUTES_MAX} attributes"));
    }
    let options = ParsingOptions {
        allow_dtd: !text.contains("<!ENTITY"),
        // The space before each of an element's tags is a node too.
        nodes_limit: 3 * ELEMENTS_MAX as u32,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options).map_err(|error| match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => "the file is cut short".into(),
        Error::NoRootNode => "it is no XML file".into(),
        Error::DtdDetected => "it defines XML entities, which no editor of effects does".into(),
        other => format!("it is no valid XML: {other}"),
    })?;
    check_size(document.descendants().filter(Node::is_element).count(), 0)?;
    element(document.root_element(), 1)
}

fn element(node: Node<'_, '_>, depth: usize) -> Result<Element, String> {
    check_size(0, depth)?;
    let attributes = node.attributes().map(|attribute| Element::leaf(attribute.name(), attribute.value()));
    let mut children: Vec<_> = attributes.collect();
    for child in node.children().filter(Node::is_element) {
        children.push(element(child, depth + 1)?);
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    Ok(Element::new(node.tag_name().name(), &text, children))
}

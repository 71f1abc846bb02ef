//! Starling's `.pex` files, which hold one Particle Designer emitter as XML.

use std::path::Path;

use super::designer::{self, GameEngine};
use crate::format::Emitter;
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::syntax::{Element, xml};

pub(super) const IMPORTER: Importer =
    Importer { is_unrelated, is_in_pixels: true, ..Importer::new("Starling", &["pex"], convert) };

/// Returns whether a file lacks an effect's root element, as a Python executable of the same extension does.
fn is_unrelated(_path: &Path, head: &str) -> bool {
    !head.to_lowercase().contains("particleemitterconfig")
}

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    let mut keys = Vec::new();
    for element in xml::parse(file)?.children {
        // Starling reads only attributes, so an element's text is kept only to be noted.
        if !element.text.is_empty() {
            keys.push(Element::leaf(&format!("<{}>", element.name), &element.text));
        }
        for attribute in &element.children {
            keys.push(Element::leaf(&cocos_key(&element.name, &attribute.name), &attribute.text));
        }
    }
    designer::convert(Element::new("particleEmitterConfig", "", keys), GameEngine::Starling, context)
}

/// Returns Cocos's name for one of Starling's attributes, but for its letter case: `<gravity x="1">` is `gravityx`.
fn cocos_key(element: &str, attribute: &str) -> String {
    match (element.to_lowercase().as_str(), attribute) {
        ("texture", "name") => "textureFileName".into(),
        ("texture", "data") => "textureImageData".into(),
        (_, "value") => element.into(),
        _ => format!("{element}{attribute}"),
    }
}

//! Cocos's `.plist` files, which hold one Particle Designer emitter as a property list.

use std::path::Path;

use super::designer::{self, GameEngine};
use crate::format::Emitter;
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::syntax::{FILE_BYTES_MAX, property_list, xml};
use crate::text::read_bounded;

pub(super) const IMPORTER: Importer =
    Importer { is_unrelated, is_in_pixels: true, ..Importer::new("Cocos", &["plist"], convert) };

/// Keys that an effect has, and that other property lists seldom do.
const TELLING_KEYS: [&str; 5] =
    ["angleVariance", "blendFuncSource", "finishColorRed", "maxParticles", "particleLifespan"];

/// Returns whether a property list is something else, such as `Info.plist` or a sprite sheet.
fn is_unrelated(path: &Path, _head: &str) -> bool {
    let Ok(file) = read_bounded(path, FILE_BYTES_MAX) else { return false };
    match property_list::parse(&file) {
        // A game's own settings may well have one of the keys.
        Ok(keys) => TELLING_KEYS.iter().filter(|key| keys.get(key).exists()).count() <= 1,
        // It may be what is left of a damaged effect.
        Err(_) => {
            let text = xml::decode(&file);
            !TELLING_KEYS.iter().any(|key| text.contains(key))
        }
    }
}

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    designer::convert(property_list::parse(file)?, GameEngine::Cocos, context)
}

//! Reads the settings that lie outside a scene: the project's, and those with which a file was imported.

use crate::import::context::ImportContext;
use crate::import::syntax::{Element, godot_text};

// The values of the project's default filter for 2D textures that keep pixels sharp.
const NEAREST: i32 = 0;
const NEAREST_WITH_MIPMAPS: i32 = 3;

/// Returns whether the project draws 2D textures with sharp pixels, unless a node says otherwise.
pub(super) fn is_pixelated_by_default(context: &ImportContext<'_>) -> bool {
    let filter = setting("project.godot", "rendering", "textures/canvas_textures/default_texture_filter", context);
    filter.own_number().is_some_and(|filter| matches!(filter as i32, NEAREST | NEAREST_WITH_MIPMAPS))
}

/// Returns one of the options that the editor's Import dock shows for a file.
pub(super) fn import_option(path: &str, key: &str, context: &ImportContext<'_>) -> Element {
    setting(&format!("{path}.import"), "params", key, context)
}

/// Returns a setting, which is empty if its file is missing or damaged. Godot then uses the default too.
fn setting(path: &str, section: &str, key: &str, context: &ImportContext<'_>) -> Element {
    let keys = context.files.read_original(path).and_then(|file| godot_text::parse_settings(&file, section));
    let found = keys.unwrap_or_default().into_iter().find(|setting| setting.name == key);
    found.unwrap_or_else(|| Element::leaf(key, ""))
}

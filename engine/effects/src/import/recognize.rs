//! Tells which importer a file is for. All of this follows from the list of importers.

use std::path::Path;

use super::descriptor::Importer;
use super::importers::IMPORTERS;
use super::project::is_engine_asset;
use crate::assets::is_model;
use crate::text::{has_extension, read_head};
use crate::toml_file::is_toml;

/// Returns the importer of a file: by its extension, or else by how it starts.
pub(crate) fn importer_for(path: &Path) -> Option<&'static Importer> {
    for importer in IMPORTERS {
        if has_extension(path, importer.extensions) || has_extension(path, importer.compiled_extensions) {
            return Some(importer);
        }
    }
    if is_toml(path) || is_model(path) || is_foreign_asset(path) {
        return None;
    }
    let head = read_head(path)?;
    IMPORTERS.iter().find(|importer| importer.recognizes_head.is_some_and(|recognizes| recognizes(&head)))
}

/// Returns whether a file is another tool's effect: by its extension, or else by how it starts.
pub fn is_foreign(path: &Path) -> bool {
    importer_for(path).is_some()
}

/// Returns whether a path is that of what some tool compiles for games, which cannot be imported.
pub(crate) fn is_compiled_export(path: &Path) -> bool {
    IMPORTERS.iter().any(|importer| has_extension(path, importer.compiled_extensions))
}

/// Returns whether a path is that of an asset in some tool's own format.
pub(crate) fn is_foreign_asset(path: &Path) -> bool {
    is_engine_asset(path) || IMPORTERS.iter().any(|importer| has_extension(path, importer.asset_extensions))
}

fn all_extensions() -> impl Iterator<Item = &'static str> {
    IMPORTERS.iter().flat_map(|importer| importer.extensions).copied()
}

/// Returns the place of a path's extension among all the importers'. Any other extension comes after them all.
pub(crate) fn extension_rank(path: &Path) -> usize {
    all_extensions().take_while(|&extension| !has_extension(path, &[extension])).count()
}

/// Returns all the importers' extensions, as a list for people.
pub(crate) fn extension_list() -> String {
    let dotted: Vec<_> = all_extensions().map(|extension| format!(".{extension}")).collect();
    dotted.join(", ")
}

/// Returns the message for a file that has no importer.
pub(super) fn unrecognized_message() -> String {
    let known_by_content = IMPORTERS.iter().filter(|importer| importer.recognizes_head.is_some());
    let tools: Vec<_> = known_by_content.map(|importer| importer.name).collect();
    format!("it is no {} effect, and has none of the extensions {}", tools.join(" or "), extension_list())
}

//! The `.meta` file beside each asset, which holds the settings that Unity imports it with.

use std::collections::BTreeMap;

use crate::import::context::ImportContext;
use crate::import::syntax::{Element, yaml};

/// Returns an asset's settings, which are under the name of its importer. Without them, all keys take their defaults.
pub(super) fn import_settings(asset_path: &str, context: &ImportContext<'_>) -> Element {
    let file = context.files.read_original(&format!("{asset_path}.meta"));
    let keys = file.and_then(|file| yaml::parse(&yaml::decode(&file)?)).map(|root| root.children);
    let importer = keys.unwrap_or_default().into_iter().find(|key| key.name.ends_with("Importer"));
    importer.unwrap_or_else(|| Element::leaf("", ""))
}

/// Returns the names of the meshes or sprites within an asset by their ids, as far as its settings list them.
pub(super) fn names_by_id(settings: &Element) -> BTreeMap<i64, &str> {
    // Up to Unity 2018 an entry is `4300000: Leaf`, and since then `{first: {43: 4300000}, second: Leaf}`.
    let older = settings.get("fileIDToRecycleName").children.iter().map(|entry| (&entry.name, &entry.text));
    let newer = settings.get("internalIDToNameTable").children.iter().filter_map(|entry| {
        let id = entry.get("first").children.first()?;
        Some((&id.text, &entry.get("second").text))
    });
    older.chain(newer).filter_map(|(id, name)| Some((id.parse().ok()?, name.as_str()))).collect()
}

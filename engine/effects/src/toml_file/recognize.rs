//! Tells an effect's TOML file from those of other programs.

use std::path::Path;

use toml::de::DeTable;

use super::parse::EFFECT_BYTES_MAX;
use crate::format::EffectFile;
use crate::text::{has_extension, read_head, read_text};

/// Returns whether a path is that of a TOML file, by its extension.
pub(crate) fn is_toml(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

/// Returns whether a TOML file is plainly another program's, as `Cargo.toml` is: it has keys, and none is an effect's.
pub(crate) fn is_unrelated_toml(path: &Path) -> bool {
    // Nearly every effect starts with its version, and is spared a second parse.
    let head = read_head(path).unwrap_or_default();
    let first_line = head.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    if first_line.is_some_and(|line| line.starts_with("version")) {
        return false;
    }
    // A file that cannot be parsed may be a broken effect, whose error must be reported.
    let Ok(text) = read_text(path, EFFECT_BYTES_MAX) else { return false };
    let Ok(root) = DeTable::parse(&text) else { return false };
    let root = root.get_ref();
    !root.is_empty() && !root.keys().any(|key| EffectFile::has_root_key(key.get_ref()))
}

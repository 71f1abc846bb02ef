//! Names a library's files, and ranks those that want the same name.
//!
//! # How it works
//! A file's *short* name is its path from the library's folder, in lower case, without its extension. Of files that
//! share one, the file of the lowest rank takes it, and the others keep their *full* names:
//!
//! | file | rank | name |
//! | --- | --- | --- |
//! | `Spells/Fire.toml` | 0 | `spells/fire` |
//! | `Spells/Fire.efkproj` | 1 | `spells/fire.efkproj` |
//! | `Spells/Ice.efkproj` | 1 | `spells/ice` |

use std::path::Path;

use crate::assets::{is_model, is_sound};
use crate::import::{LibraryFolder, extension_rank, importer_for};
use crate::toml_file::{is_toml, is_unrelated_toml};

/// The endings that editors and merges give their copies of a file, which start just as the effect does.
const BACKUP_ENDINGS: [&str; 6] = ["~", "#", ".bak", ".old", ".orig", ".tmp"];
/// The rank of TOML files, models and sounds, which come before every other tool's files.
const NATIVE_RANK: usize = 0;

/// Returns a path from `root`, in lower case and with forward slashes.
fn name_from_root(path: &Path, root: &Path) -> String {
    let from_root = path.strip_prefix(root).unwrap_or(path);
    from_root.to_string_lossy().replace('\\', "/").to_lowercase()
}

/// Returns a file's usual name. A model or a sound keeps its extension, so that a TOML file can sit beside it.
pub(super) fn short_name(path: &Path, root: &Path) -> String {
    if is_model(path) || is_sound(path) {
        name_from_root(path, root)
    } else {
        name_from_root(&path.with_extension(""), root)
    }
}

/// Returns the name that a file has when another takes its short one.
pub(super) fn full_name(path: &Path, root: &Path) -> String {
    // A file with no extension borrows its importer's, since its two names would otherwise be the same.
    if path.extension().is_none()
        && let Some(extension) = importer_for(path).and_then(|importer| importer.extensions.first())
    {
        return name_from_root(&path.with_extension(extension), root);
    }
    name_from_root(path, root)
}

/// Returns a file's rank among those of its short name, or `None` if the file is no effect.
pub(super) fn rank(path: &Path, library: &LibraryFolder) -> Option<usize> {
    if is_model(path) || is_sound(path) {
        return Some(NATIVE_RANK);
    }
    if is_toml(path) {
        return if is_unrelated_toml(path) { None } else { Some(NATIVE_RANK) };
    }
    let file_name = path.file_name()?.to_string_lossy().to_lowercase();
    let is_backup = BACKUP_ENDINGS.iter().any(|ending| file_name.ends_with(ending));
    if is_backup || importer_for(path)?.rejects(path, library) {
        return None;
    }
    Some(NATIVE_RANK + 1 + extension_rank(path))
}

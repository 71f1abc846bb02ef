//! Lists the effect files under a folder, and gives each its name in the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::game_assets::GameAssets;
use super::names::{full_name, rank, short_name};
use crate::error::EffectError;
use crate::import::{LibraryFolder, extension_list, is_compiled_export, is_engine_cache};

/// The deepest that folders may nest. It also ends a walk round a loop of links.
const FOLDER_DEPTH_MAX: usize = 32;
/// The most effects and models in one library.
const FILES_MAX: usize = 100_000;

/// An effect's file, with its name in the library.
#[derive(Clone)]
pub(crate) struct ListedFile {
    pub(crate) path: PathBuf,
    pub(crate) name: String,
}

/// A file that has no name yet. These sort by rank, and then by path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedFile {
    rank: usize,
    path: PathBuf,
}

/// Lists each effect and model under a folder, in order of path. A file that can get no name has an error in its place.
///
/// Hidden entries, the caches of game engines, and files that are no effects are passed over.
pub(crate) fn list_folder(library: &LibraryFolder) -> Result<Vec<Result<ListedFile, EffectError>>, EffectError> {
    let root = library.root();
    let mut files = Vec::new();
    gather(library, root, 0, &mut files)?;
    if files.is_empty() {
        let cause = format!("the folder holds no effect or model: .toml, .gltf, .glb, {}", extension_list());
        return Err(EffectError::of_file(root, cause));
    }
    let game_assets = GameAssets::among(files.iter().map(|file| file.path.as_path()));
    files.retain(|file| !game_assets.holds(&file.path));
    files.sort();

    let mut names = Names { root, taken: BTreeSet::new(), first_with_full_name: BTreeMap::new() };
    let mut listed = BTreeMap::new();
    for RankedFile { path, .. } in files {
        let name = if is_compiled_export(&path) {
            // An export beside its source is the same effect. It is ranked after that, so the name is taken by now.
            if names.taken.contains(&short_name(&path, root)) {
                continue;
            }
            Ok(full_name(&path, root))
        } else {
            names.take(&path)
        };
        listed.insert(path.clone(), name.map(|name| ListedFile { path, name }));
    }
    Ok(listed.into_values().collect())
}

/// The names that have been given out in one library.
struct Names<'a> {
    root: &'a Path,
    taken: BTreeSet<String>,
    /// The first file of each full name. Two files have one full name if they differ only in letter case.
    first_with_full_name: BTreeMap<String, PathBuf>,
}

impl Names<'_> {
    /// Gives a file its short name if that is free, and otherwise its full one.
    fn take(&mut self, path: &Path) -> Result<String, EffectError> {
        let full = full_name(path, self.root);
        let first = self.first_with_full_name.entry(full.clone()).or_insert_with(|| path.into());
        if first == path {
            for name in [short_name(path, self.root), full] {
                if self.taken.insert(name.clone()) {
                    return Ok(name);
                }
            }
        }
        Err(EffectError::of_file(path, format_args!("{} has the same name", first.display())))
    }
}

/// Adds the effects and models in `folder`, and in all folders under it, to `files`.
fn gather(
    library: &LibraryFolder,
    folder: &Path,
    depth: usize,
    files: &mut Vec<RankedFile>,
) -> Result<(), EffectError> {
    if depth > FOLDER_DEPTH_MAX {
        return Err(EffectError::of_file(folder, format_args!("folders nest past the limit of {FOLDER_DEPTH_MAX}")));
    }
    let unreadable = |error| EffectError::of_file(folder, error);
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden {
            continue;
        }
        if path.is_dir() {
            if !is_engine_cache(&path) {
                gather(library, &path, depth + 1, files)?;
            }
        } else if let Some(rank) = rank(&path, library) {
            files.push(RankedFile { rank, path });
        }
        if files.len() > FILES_MAX {
            return Err(EffectError::of_file(folder, format!("the library is past the limit of {FILES_MAX} files")));
        }
    }
    Ok(())
}

//! Finds the effects under a folder, and names them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::import::tool::{self, Tool};
use crate::model_file::is_model;
use crate::parse::{is_other_toml, is_toml};
use crate::{Effect, EffectError, Units, import};

const FOLDER_DEPTH_MAX: usize = 16;
const FILES_MAX: usize = 100_000;
/// What editors and merges add to the names of their copies, which start just as the effect does.
const BACKUP_ENDINGS: [&str; 6] = ["~", "#", ".bak", ".old", ".orig", ".tmp"];

/// Of the textures, buffers and meshes that effects and models name.
const ASSET_EXTENSIONS: [&str; 10] = ["png", "jpg", "jpeg", "dds", "ktx2", "tga", "tif", "tiff", "bin", "efkmodel"];

/// An effect's file, and its name in the library.
pub(crate) type Listed = (PathBuf, String);

/// Its path from `root`, in lower case.
fn name_of(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/").to_lowercase()
}

/// A model keeps its extension, so that a TOML file can sit beside it.
pub(crate) fn short_name(path: &Path, root: &Path) -> String {
    if is_model(path) { name_of(path, root) } else { name_of(&path.with_extension(""), root) }
}

/// A file's name when another has its short one. One with no extension can only be libGDX's.
fn full_name(path: &Path, root: &Path) -> String {
    if path.extension().is_some() { name_of(path, root) } else { name_of(&path.with_extension("p"), root) }
}

/// Which of several files that differ only in their extensions takes the short name: the lowest. `None` if it is no effect.
fn rank(path: &Path) -> Option<usize> {
    if is_model(path) {
        return Some(0);
    }
    if is_toml(path) {
        return (!is_other_toml(path)).then_some(0);
    }
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    if BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending)) || Tool::of(path)?.disowns(path) {
        return None;
    }
    Some(1 + tool::extension_rank(path).unwrap_or(tool::EXTENSIONS.len()))
}

/// Whether a file may be an effect, or something that one reads.
pub fn may_be_input(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_asset = ASSET_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    is_asset || is_toml(path) || is_model(path) || import::is_foreign(path)
}

/// The file that has this short name in the library at `root`, without listing all of that.
pub fn effect_file_named(root: &Path, name: &str) -> Option<PathBuf> {
    let wanted = root.join(name);
    let entries = Path::new(".").join(wanted.parent()?).read_dir().ok()?.flatten();
    let files = entries.map(|entry| wanted.with_file_name(entry.file_name()));
    let named = files.filter(|file| file.is_file() && short_name(file, root) == name.to_lowercase());
    named.filter_map(|file| Some((rank(&file)?, file))).min().map(|(_, file)| file)
}

/// Each effect and model under a folder, in order of path. Hidden entries, and files that are no effects, are passed over.
pub(crate) fn list(root: &Path) -> Result<Vec<Result<Listed, EffectError>>, EffectError> {
    let mut files = Vec::new();
    gather(root, 0, &mut files)?;
    if files.is_empty() {
        let cause = format!("the folder holds no effect or model: .toml, .gltf, .glb, {}", tool::extensions());
        return Err(EffectError::of_file(root, cause));
    }
    files.sort();
    let mut owners = BTreeMap::new();
    let mut taken = BTreeSet::new();
    let mut listed = BTreeMap::new();
    for (_, file) in files {
        let names = [short_name(&file, root), full_name(&file, root)];
        // An export beside its source is the same effect. It is ranked after that, so the name is taken by now.
        if tool::is_compiled(&file) {
            if !taken.contains(&names[0]) {
                listed.insert(file, Ok(names[1].clone()));
            }
            continue;
        }
        // Two files have one full name if they differ only in letter case.
        let owner = owners.entry(names[1].clone()).or_insert_with(|| file.clone());
        let name = names.into_iter().find(|name| *owner == file && taken.insert(name.clone()));
        let clash = || EffectError::of_file(&file, format_args!("{} has the same name", owner.display()));
        let name = name.ok_or_else(clash);
        listed.insert(file, name);
    }
    Ok(listed.into_iter().map(|(file, name)| Ok((file, name?))).collect())
}

/// Reads one effect file, or each effect and model under a folder, in order of path.
///
/// A file that is wrong does not stop the others from being read. Of files that differ only in their extensions, the
/// TOML file, or else the first of `.efkproj`, `.efkefc`, `.p`, `.plist` and `.pex`, is named without it.
pub fn effect_files(path: &Path) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    scaled_effect_files(path, Units::default())
}

/// [`effect_files`], with the scale for other tools' files.
pub fn scaled_effect_files(path: &Path, units: Units) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    if !path.is_dir() {
        let folder = path.parent().unwrap_or(Path::new(""));
        return vec![Effect::read_scaled(path, folder, units).map(|effect| (path.into(), effect))];
    }
    let read = |listed: Result<Listed, _>| {
        listed.and_then(|(file, name)| Effect::read_as(&name, &file, path, units).map(|effect| (file, effect)))
    };
    list(path).map_or_else(|error| vec![Err(error)], |listed| listed.into_par_iter().map(read).collect())
}

/// The files of other tools under a folder, in order of path, each with the name that it has in that library.
pub fn foreign_files(folder: &Path) -> Result<Vec<(PathBuf, String)>, EffectError> {
    list(folder)?
        .into_iter()
        .filter(|listed| listed.as_ref().map_or(true, |(file, _)| import::is_foreign(file)))
        .collect()
}

fn gather(folder: &Path, depth: usize, files: &mut Vec<(usize, PathBuf)>) -> Result<(), EffectError> {
    if depth > FOLDER_DEPTH_MAX {
        return Err(EffectError::of_file(folder, format_args!("folders nest past the limit of {FOLDER_DEPTH_MAX}")));
    }
    for entry in folder.read_dir().map_err(|error| EffectError::of_file(folder, error))? {
        let path = entry.map_err(|error| EffectError::of_file(folder, error))?.path();
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        }
        if path.is_dir() {
            gather(&path, depth + 1, files)?;
        } else if let Some(rank) = rank(&path) {
            files.push((rank, path));
        }
        if files.len() > FILES_MAX {
            return Err(EffectError::of_file(
                folder,
                format_args!("the library is past the limit of {FILES_MAX} files"),
            ));
        }
    }
    Ok(())
}

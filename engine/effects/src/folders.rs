//! Finds the effects under a folder, and names them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::model_file::is_model;
use crate::{Effect, EffectError, import};

const FOLDER_DEPTH_MAX: usize = 16;
const FILES_MAX: usize = 100_000;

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

/// Which of several files that differ only in their extensions takes the short name: the lowest. `None` if it is no effect.
fn rank(path: &Path) -> Option<usize> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let foreign = import::EXTENSIONS.iter().position(|known| *known == extension).map(|at| at + 1);
    foreign.or((extension == "toml" || is_model(path)).then_some(0))
}

/// Each effect and model under a folder, in order of path. Hidden entries are passed over.
pub(crate) fn list(root: &Path) -> Result<Vec<Result<Listed, EffectError>>, EffectError> {
    let mut files = Vec::new();
    gather(root, 0, &mut files)?;
    if files.is_empty() {
        let kinds = import::EXTENSIONS.join(", .");
        return Err(EffectError::of_file(
            root,
            format_args!("the folder holds no .toml, .gltf or .glb file, nor any .{kinds}"),
        ));
    }
    files.sort();
    let (mut taken, mut listed) = (BTreeSet::new(), Vec::new());
    let mut firsts = std::collections::BTreeMap::new();
    for (_, file) in files {
        let (short, full) = (short_name(&file, root), name_of(&file, root));
        let first = firsts.entry(full.clone()).or_insert_with(|| file.clone());
        let name = [short, full].into_iter().find(|name| *first == file && taken.insert(name.clone()));
        listed.push((
            name.ok_or_else(|| EffectError::of_file(&file, format_args!("{} has the same name", first.display()))),
            file,
        ));
    }
    listed.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(listed.into_iter().map(|(name, file)| Ok((file, name?))).collect())
}

/// Reads one effect file, or each effect and model under a folder, in order of path.
///
/// A file that is wrong does not stop the others from being read. Of files that differ only in their extensions, the
/// TOML file, or else the first of `.efkproj`, `.efkefc`, `.p`, `.plist` and `.pex`, is named without it.
pub fn effect_files(path: &Path) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    if !path.is_dir() {
        return vec![Effect::read(path).map(|effect| (path.into(), effect))];
    }
    let read = |listed: Result<Listed, _>| {
        listed.and_then(|(file, name)| Effect::read_as(&name, &file, path).map(|effect| (file, effect)))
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
        } else if let Some(rank) = rank(&path).filter(|_| !import::is_sprite_sheet(&path)) {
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

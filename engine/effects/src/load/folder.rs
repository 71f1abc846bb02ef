//! Finds and reads the effects of a library's folder.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::listing::{ListedFile, list_folder};
use super::names::{rank, short_name};
use crate::assets::{is_model, is_sound};
use crate::effect::Effect;
use crate::error::EffectError;
use crate::import::{LibraryFolder, Units, is_foreign, is_foreign_asset};
use crate::text::has_extension;
use crate::toml_file::is_toml;

/// The extensions of the textures, buffers and fonts that effects, models and any other tool's files may name.
const ASSET_EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "dds", "ktx2", "tga", "tif", "tiff", "bmp", "webp", "psd", "svg", "bin", "ttf", "otf", "ttc",
];

/// Returns whether a file may be an effect, or something that an effect reads.
pub fn may_be_input(path: &Path) -> bool {
    let is_asset = has_extension(path, &ASSET_EXTENSIONS) || is_foreign_asset(path);
    is_asset || is_toml(path) || is_model(path) || is_sound(path) || is_foreign(path)
}

/// Finds the file that has this short name in the library at `root`, without listing the whole library.
pub fn effect_file_named(root: &Path, name: &str) -> Option<PathBuf> {
    let wanted_name = name.to_lowercase();
    let wanted_path = root.join(name);
    // The dot makes an empty path mean the current folder.
    let folder = Path::new(".").join(wanted_path.parent()?);
    let library = LibraryFolder::new(root);
    let mut candidates = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        let path = wanted_path.with_file_name(entry.file_name());
        if path.is_file()
            && short_name(&path, root) == wanted_name
            && let Some(rank) = rank(&path, &library)
        {
            candidates.push((rank, path));
        }
    }
    candidates.into_iter().min().map(|(_rank, path)| path)
}

/// Reads one effect file, or each effect and model under a folder, in order of path.
///
/// A file that is wrong does not stop the others from being read. Of files that differ only in their extensions, the
/// TOML file, or else the one whose importer is listed first, is named without its extension.
pub fn effect_files(path: &Path) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    scaled_effect_files(path, Units::default())
}

/// Reads effects as [`effect_files`] does, with the scale to import other tools' files at.
pub fn scaled_effect_files(path: &Path, units: Units) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    if !path.is_dir() {
        let folder = path.parent().unwrap_or(Path::new(""));
        let effect = Effect::read_scaled(path, folder, units);
        return vec![effect.map(|effect| (path.into(), effect))];
    }
    let library = LibraryFolder::new(path);
    let read = |listed: Result<ListedFile, EffectError>| {
        let file = listed?;
        let effect = Effect::read_as(&file.name, &file.path, &library, units)?;
        Ok((file.path, effect))
    };
    match list_folder(&library) {
        Ok(listing) => listing.into_par_iter().map(read).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// Lists the files of other tools under a folder, in order of path, each with the name that it has in that library.
pub fn foreign_files(folder: &Path) -> Result<Vec<(PathBuf, String)>, EffectError> {
    let mut foreign = Vec::new();
    for listed in list_folder(&LibraryFolder::new(folder))? {
        let ListedFile { path, name } = listed?;
        if is_foreign(&path) {
            foreign.push((path, name));
        }
    }
    Ok(foreign)
}

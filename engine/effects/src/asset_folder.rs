//! Finds the files that effects and models name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use emberline_proto::limits;

use crate::text::read_bounded;

/// Where a file's textures, models and buffers may be.
#[derive(Clone, Copy)]
pub(crate) struct AssetFolder<'a> {
    /// The library's folder, which no path may leave: whatever it names is served to viewers.
    pub(crate) root: &'a Path,
    /// The folder of the file that names them, from the root.
    pub(crate) within: &'a Path,
    /// An import's files, which then are all that there are.
    pub(crate) gathered: Option<&'a BTreeMap<String, Vec<u8>>>,
}

impl<'a> AssetFolder<'a> {
    /// That of a file in the library at `root`.
    pub(crate) fn of(file: &'a Path, root: &'a Path) -> Self {
        Self { root, within: file.strip_prefix(root).unwrap_or(file).parent().unwrap_or(Path::new("")), gathered: None }
    }

    /// A file's path, and its content.
    pub(crate) fn read(&self, name: &str) -> Result<(PathBuf, Vec<u8>), String> {
        self.read_up_to(name, limits::ASSET_BYTES_MAX)
    }

    /// The same for a file of which only a part becomes an asset.
    pub(crate) fn read_up_to(&self, name: &str, bytes_max: usize) -> Result<(PathBuf, Vec<u8>), String> {
        if let Some(gathered) = self.gathered {
            return gathered
                .get(name)
                .map(|file| (name.into(), file.clone()))
                .ok_or_else(|| "there is no such file".into());
        }
        let path = self.find(name)?;
        read_bounded(&path, bytes_max).map(|bytes| (path, bytes))
    }

    /// Paths written on Windows work: either slash separates, and letter case may differ.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        let root = Path::new(".").join(self.root).canonicalize().map_err(|error| error.to_string())?;
        let outside =
            || format!("it lies outside the library's folder, {}; name a folder that holds both files", root.display());
        if name.starts_with(['/', '\\']) || name.contains(':') {
            return Err("give its path from the effect's folder".into());
        }
        let mut path = root.join(self.within);
        for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            path = match part {
                ".." if path == root => return Err(outside()),
                ".." => path.parent().unwrap_or(&root).into(),
                _ => entry_named(&path, part).ok_or("there is no such file")?,
            };
        }
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        if path.starts_with(&root) { Ok(path) } else { Err(outside()) }
    }
}

/// The entry with this name, or else the first that has it in other letter case, or else the only one that it can mean.
fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let name = name.to_lowercase();
    let entries = folder.read_dir().ok()?.flatten();
    let entries: Vec<_> = entries.map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry)).collect();
    let alike = entries.iter().filter(|(other, _)| *other == name);
    if let Some(path) = alike.map(|(_, entry)| entry.path()).min() {
        return Some(path);
    }
    let mut likely = entries.iter().filter(|(other, _)| is_garbled_form(&name, other));
    match (likely.next(), likely.next()) {
        (Some((_, only)), None) => Some(only.path()),
        _ => None,
    }
}

/// Whether `name` may be `other` in a code page that could not be read, which spares only its ASCII.
fn is_garbled_form(name: &str, other: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
        && !other.is_ascii()
        && name.chars().filter(char::is_ascii).eq(other.chars().filter(char::is_ascii))
}

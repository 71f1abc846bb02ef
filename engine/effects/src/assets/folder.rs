//! Finds the files that effects and models name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use emberline_proto::limits;

use crate::text::read_bounded;

const NO_SUCH_FILE: &str = "there is no such file";

/// The place where the textures, models and buffers that one file names may be.
#[derive(Clone, Copy)]
pub(crate) struct AssetFolder<'a> {
    /// The library's folder, which no path may leave: whatever a path names is served to viewers.
    root: &'a Path,
    /// Whether the root is a game's project, which a message must then say.
    is_project: bool,
    /// The folder of the file that names the assets, from the root.
    within: &'a Path,
    /// The files that an import gathered. If there are any, the disk is not looked at.
    gathered: Option<&'a BTreeMap<String, Vec<u8>>>,
}

/// A file that was found and read.
pub(crate) struct FoundFile {
    pub(super) path: PathBuf,
    pub(crate) content: Vec<u8>,
}

impl<'a> AssetFolder<'a> {
    /// Returns the folder of a file in the library at `root`.
    pub(crate) fn of_file(file: &'a Path, root: &'a Path) -> Self {
        let from_root = file.strip_prefix(root).unwrap_or(file);
        Self { root, is_project: false, within: from_root.parent().unwrap_or(Path::new("")), gathered: None }
    }

    /// Returns the folder of a game's project, whose paths may lead anywhere under `root`. Both must be canonical.
    pub(crate) fn of_project(project: &'a Path, root: &'a Path) -> Self {
        Self { root, is_project: true, within: project, gathered: None }
    }

    /// Returns a folder that holds only the files that an import gathered.
    pub(crate) fn of_import(files: &'a BTreeMap<String, Vec<u8>>) -> Self {
        Self { root: Path::new(""), is_project: false, within: Path::new(""), gathered: Some(files) }
    }

    /// Returns the folder of a file that was found in this one, for the files that it names in its own right.
    pub(super) fn beside(self, found: &'a FoundFile) -> Self {
        Self { within: found.path.parent().unwrap_or(self.within), ..self }
    }

    /// Reads a file that becomes an asset as it is.
    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        Ok(self.read_up_to(name, limits::ASSET_BYTES_MAX)?.content)
    }

    /// Reads a file of which only a part becomes an asset, so that it has a limit of its own.
    pub(crate) fn read_up_to(&self, name: &str, bytes_max: usize) -> Result<FoundFile, String> {
        if let Some(gathered) = self.gathered {
            let content = gathered.get(name).ok_or(NO_SUCH_FILE)?;
            return Ok(FoundFile { path: name.into(), content: content.clone() });
        }
        let path = self.find(name)?;
        let content = read_bounded(&path, bytes_max)?;
        Ok(FoundFile { path, content })
    }

    /// Finds a file on disk. Paths written on Windows work: either slash separates, and letter case may differ.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        // The dot makes an empty root mean the current folder.
        let root = Path::new(".").join(self.root).canonicalize().map_err(|error| error.to_string())?;
        let outside = || self.outside_message(&root);
        let is_absolute = name.starts_with(['/', '\\']) || name.contains(':');
        if is_absolute {
            return Err(if self.is_project { outside() } else { "give its path from the effect's folder".into() });
        }
        let mut path = root.join(self.within);
        for part in name.split(['/', '\\']) {
            path = match part {
                "" | "." => continue,
                ".." if path == root => return Err(outside()),
                ".." => path.parent().unwrap_or(&root).into(),
                _ => entry_named(&path, part).ok_or(NO_SUCH_FILE)?,
            };
        }
        // A link may lead out of the library too.
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        if path.starts_with(&root) { Ok(path) } else { Err(outside()) }
    }

    fn outside_message(&self, root: &Path) -> String {
        if self.is_project {
            format!("it lies outside the project, {}", root.display())
        } else {
            format!("it lies outside the library's folder, {}; name a folder that holds both files", root.display())
        }
    }
}

/// Returns the entry with this name, or else the first that has it in other letter case, or else the only one that a
/// garbled name can mean.
fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let wanted = name.to_lowercase();
    let mut in_other_case = Vec::new();
    let mut ungarbled = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        let entry_name = entry.file_name().to_string_lossy().to_lowercase();
        if entry_name == wanted {
            in_other_case.push(entry.path());
        } else if is_garbled_form(&wanted, &entry_name) {
            ungarbled.push(entry.path());
        }
    }
    // A folder lists its entries in any order, and every machine must choose the same one.
    if let Some(first) = in_other_case.into_iter().min() {
        return Some(first);
    }
    if ungarbled.len() == 1 { ungarbled.pop() } else { None }
}

/// Returns whether `name` may be `original` in a code page that could not be read, which spares only its ASCII.
fn is_garbled_form(name: &str, original: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
        && !original.is_ascii()
        && name.chars().filter(char::is_ascii).eq(original.chars().filter(char::is_ascii))
}

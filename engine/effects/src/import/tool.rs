//! Tells which tool a file is from, and whether a file that is found in a folder is an effect at all.

use std::path::Path;

use super::{FILE_BYTES_MAX, Importer, designer, effekseer, libgdx};
use crate::model_file::is_model;
use crate::parse::is_toml;
use crate::text::{read_bounded, read_head};

/// The tools whose effects are imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Effekseer,
    LibGdx,
    Cocos,
    Starling,
}

/// Of files that differ only in their extensions, the first here takes the short name.
pub(crate) const EXTENSIONS: [(&str, Tool); 5] = [
    ("efkproj", Tool::Effekseer),
    ("efkefc", Tool::Effekseer),
    ("p", Tool::LibGdx),
    ("plist", Tool::Cocos),
    ("pex", Tool::Starling),
];

/// The extensions as a list for people.
pub(crate) fn extensions() -> String {
    EXTENSIONS.map(|(extension, _)| format!(".{extension}")).join(", ")
}

/// The place of a path's extension in [`EXTENSIONS`].
pub(crate) fn extension_rank(path: &Path) -> Option<usize> {
    let extension = path.extension()?;
    EXTENSIONS.iter().position(|(known, _)| extension.eq_ignore_ascii_case(known))
}

/// Whether a path is that of what Effekseer exports for games, which lacks the editor's tree.
pub(crate) fn is_compiled(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["efk", "efkpkg"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl Tool {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        if let Some(rank) = extension_rank(path) {
            return Some(EXTENSIONS[rank].1);
        }
        if is_compiled(path) {
            return Some(Self::Effekseer);
        }
        if is_toml(path) || is_model(path) {
            return None;
        }
        // libGDX's editor suggests no extension, so games use `.pe`, `.party`, `.pfx`, others, or none.
        libgdx::starts_effect(&read_head(path)?).then_some(Self::LibGdx)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Effekseer => "Effekseer",
            Self::LibGdx => "libGDX",
            Self::Cocos => "Cocos",
            Self::Starling => "Starling",
        }
    }

    pub(super) fn importer(self) -> Importer {
        match self {
            Self::Effekseer => effekseer::import,
            Self::LibGdx => libgdx::import,
            Self::Cocos => designer::cocos,
            Self::Starling => designer::starling,
        }
    }

    /// Whether a file only shares this tool's extension, as `Info.plist`, a sprite sheet or a Pascal program does.
    ///
    /// A file that is blank or cannot be read may be an effect that is being saved, so it is never such a one.
    pub(crate) fn disowns(self, path: &Path) -> bool {
        let Some(head) = read_head(path).filter(|head| !head.trim().is_empty()) else { return false };
        match self {
            Self::Effekseer => false,
            Self::LibGdx => !libgdx::starts_effect(&head) && !head.contains("lowMin"),
            Self::Cocos => read_bounded(path, FILE_BYTES_MAX).is_ok_and(|file| !designer::is_cocos_effect(&file)),
            Self::Starling => !head.to_lowercase().contains("particleemitterconfig"),
        }
    }
}

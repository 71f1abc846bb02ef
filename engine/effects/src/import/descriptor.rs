//! All that the rest of the crate knows of an importer.

use std::path::Path;

use super::context::ImportContext;
use super::project::{Engine, LibraryFolder};
use crate::format::Emitter;
use crate::text::read_head;

/// A function that converts a file's bytes to root emitters. Its error is a message for people.
pub(super) type Convert = fn(&[u8], &mut ImportContext<'_>) -> Result<Vec<Emitter>, String>;

/// The description of one tool's files: how to recognise them, and how to convert them.
///
/// Start from [`Importer::new`], and set the other fields that apply.
pub(crate) struct Importer {
    /// The tool's name, as messages spell it.
    pub(super) name: &'static str,
    /// The extensions of the tool's effects, without the dot. Of two files with one stem, the earlier takes the short
    /// name.
    pub(crate) extensions: &'static [&'static str],
    /// The extensions of what the tool compiles for games, which cannot be imported. Such a file is passed over if its
    /// source is beside it. Otherwise it is given to `convert`, whose error should say which file to use instead.
    pub(super) compiled_extensions: &'static [&'static str],
    /// The extensions of the files, other than textures, that the tool's effects name. Saving one reloads the library.
    pub(super) asset_extensions: &'static [&'static str],
    /// For a tool whose files may have any extension, this tells from a file's first text whether it is an effect.
    pub(super) recognizes_head: Option<fn(&str) -> bool>,
    /// This tells from a file's path and first text whether it only shares one of the tool's extensions, as
    /// `Info.plist` does. A folder passes over such a file. A damaged effect must not count, or its error would never
    /// be shown.
    pub(super) is_unrelated: fn(&Path, &str) -> bool,
    /// Whether the tool measures in pixels, so that an effect which comes out as a speck gets a note about the scale.
    pub(super) is_in_pixels: bool,
    /// The game engine whose projects hold the tool's effects. Paths are then from the project's folder.
    pub(super) project: Option<&'static Engine>,
    /// The conversion itself.
    pub(super) convert: Convert,
}

impl Importer {
    /// Describes a tool whose effects are exactly the files with these extensions.
    pub(super) const fn new(name: &'static str, extensions: &'static [&'static str], convert: Convert) -> Self {
        Self {
            name,
            extensions,
            compiled_extensions: &[],
            asset_extensions: &[],
            recognizes_head: None,
            is_unrelated: |_, _| false,
            is_in_pixels: false,
            project: None,
            convert,
        }
    }

    /// Returns whether the tool is a game engine.
    pub(crate) fn is_game_engine(&self) -> bool {
        self.project.is_some()
    }

    /// Returns whether a file that was found in a folder is no effect of this tool after all.
    pub(crate) fn rejects(&self, path: &Path, library: &LibraryFolder) -> bool {
        if let Some(engine) = self.project {
            return library.locate(path, engine).is_ok_and(|file| !file.project.holds_particles(&file.path));
        }
        match read_head(path) {
            Some(head) if !head.trim().is_empty() => (self.is_unrelated)(path, &head),
            // A file that is blank or cannot be read may be an effect that is being saved.
            _ => false,
        }
    }
}

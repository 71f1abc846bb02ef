//! The importers, one for each tool.
//!
//! # Adding an importer
//! 1. Write a module here that defines `pub(super) const IMPORTER: Importer`. `starling.rs` is the smallest example.
//! 2. Declare the module below, and add it to [`IMPORTERS`].
//! 3. Add its row to `docs/importing.md`.
//!
//! Folder scanning, naming, watching, packs and messages all follow from the list.

mod cocos;
mod designer;
mod effekseer;
mod godot;
mod libgdx;
mod starling;
mod unity;

use super::descriptor::Importer;

/// Every importer. Of files that differ only in their extensions, the one that is first here takes the short name, so a
/// new importer goes last.
#[rustfmt::skip]
pub(super) const IMPORTERS: &[Importer] = &[
    effekseer::IMPORTER,
    libgdx::IMPORTER,
    cocos::IMPORTER,
    starling::IMPORTER,
    godot::IMPORTER,
    unity::IMPORTER,
];

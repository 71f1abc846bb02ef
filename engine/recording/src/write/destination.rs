//! The choice between one file and a folder of them.

use std::path::PathBuf;

use super::folder::Folder;

/// The keeper of a recording that the demo made, and that a later demo may therefore replace.
pub const DEMO_KEEPER: &str = "demo";

/// Where a stage is recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The stage goes into one file, as the demo's does.
    ///
    /// The file is replaced if it exists, and has [`DEMO_KEEPER`] as its keeper. After a failure nothing more is written.
    File(PathBuf),
    /// The stage goes into a folder, in files that rotate.
    Folder(Folder),
}

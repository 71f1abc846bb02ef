//! Reads effects from disk: one file of any kind, or all that a folder holds.

mod file;
mod folder;
mod game_assets;
mod listing;
mod names;

pub use self::folder::{effect_file_named, effect_files, foreign_files, may_be_input, scaled_effect_files};
pub(crate) use self::listing::{ListedFile, list_folder};

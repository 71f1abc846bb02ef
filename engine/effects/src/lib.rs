//! The effect format, and libraries of effects. `docs/effects.md` is the artist's manual.
//!
//! A file is parsed into a [`format::EffectFile`], checked, and joined with its textures to make an [`Effect`].
//! Nothing after that doubts its numbers. A [`Library`] holds effects by name and textures by hash.

mod asset_folder;
mod effect;
mod error;
mod folders;
pub mod format;
mod import;
mod library;
mod lints;
mod model_file;
pub mod pack;
mod parse;
mod text;
mod texture_file;
mod textures;
mod validate;
mod write;

pub use effect::{Effect, Texture};
pub use error::EffectError;
pub use folders::{effect_file_named, effect_files, foreign_files, may_be_input, scaled_effect_files};
pub use import::{Imported, Units, import, is_foreign};
pub use library::{Library, Script};
pub use model_file::ModelFile;
pub use parse::read_toml;
pub use text::{read_text, suggestion};

//! Converts other tools' effects to ordinary Emberline ones.
//!
//! # How it works
//! ```text
//! fire.pex ─recognize─▶ Importer ─syntax─▶ Element tree ─build─▶ emitters, written as TOML
//!                                               │                + the textures and models that they name
//!                                               └─ unread keys ─▶ + notes of what was lost
//! ```
//!
//! Each importer builds the format's own emitters, and gathers the files that they name. They are written as TOML, and
//! an imported effect is always read from that text, so it plays the same whether or not it was ever saved.
//!
//! The effect of a game engine is spread over the files of a project, which `project` finds and indexes.
//!
//! To add an importer, see `importers/mod.rs`.

mod builders;
mod context;
mod convert;
mod descriptor;
mod gathered_files;
mod importers;
mod mesh;
mod notes;
mod project;
mod recognize;
mod syntax;
mod texture;
mod world_units;

pub use self::context::Units;
pub use self::convert::{Imported, import};
pub use self::project::{LibraryFolder, is_engine_cache, project_folder};
pub use self::recognize::is_foreign;
pub(crate) use self::recognize::{extension_list, extension_rank, importer_for, is_compiled_export, is_foreign_asset};

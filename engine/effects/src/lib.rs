//! The effect format, and libraries of effects. `docs/effects.md` is the artist's manual.
//!
//! # How it works
//! Every effect becomes TOML text first, and is then read in one way, wherever it came from:
//!
//! ```text
//! fire.efkproj ─import─▶ TOML ─┐
//! fire.toml ───────────────────┼─parse─▶ EffectFile ─validate─▶ find textures and models ─▶ Effect ─▶ Library
//! live.emberpack ──────▶ TOML ─┘
//! ```
//!
//! A [`format::EffectFile`] is only what a file says. An [`Effect`] has been checked and joined with its textures and
//! models, so code that holds one can trust its numbers. A [`Library`] holds effects by name, and their files by hash.
//!
//! Each module imports only those below it:
//!
//! | module | job |
//! | --- | --- |
//! | `library` | finds effects, scripts and assets by name, and holds the starter effects |
//! | [`pack`] | bakes a folder into one file, and reads it back |
//! | `load` | reads effects from files and folders, and names them |
//! | `import` | converts other tools' files |
//! | `effect` | joins a checked file with its assets, and gives it an identity |
//! | `assets` | finds and checks texture and model files |
//! | `material` | turns a material's keys and formulas into a graph |
//! | `validate` | checks every number against its range |
//! | [`noise`] | gives the fields of turbulence |
//! | `toml_file` | reads and writes TOML, with errors in an artist's words |
//! | [`mod@format`] | defines the types of an effect file, which also give its JSON Schema |
//! | `text`, `error` | read text files, suggest names, and say what is wrong |

mod assets;
mod effect;
mod error;
pub mod format;
mod import;
mod library;
mod load;
mod material;
pub mod noise;
pub mod pack;
mod text;
mod toml_file;
mod validate;

pub use assets::{ModelFile, SoundFile, Texture, is_sound};
pub use effect::Effect;
pub use error::EffectError;
pub use import::{Imported, LibraryFolder, Units, import, is_engine_cache, is_foreign, project_folder};
pub use library::{Library, Script};
pub use load::{effect_file_named, effect_files, foreign_files, may_be_input, scaled_effect_files};
pub use material::Drawable;
pub use text::{read_text, suggestion};
pub use toml_file::read_toml;

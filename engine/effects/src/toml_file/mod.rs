//! Reads and writes Emberline's TOML files: effects, and the settings files that are read like them.

mod fixed;
mod letter_case;
mod messages;
mod parse;
mod recognize;
mod write;

pub use self::fixed::FixedParameters;
pub use self::parse::read_toml;
pub(crate) use self::parse::{Document, EFFECT_BYTES_MAX};
pub(crate) use self::recognize::{is_toml, is_unrelated_toml};

//! A daemon's settings, from the defaults, a TOML file, the environment and the flags.
//!
//! # How it works
//! Each source is a layer of keys and values, and `figment` merges each layer over the one before:
//!
//! ```text
//! layer                        seed   tick_rate   delay_seconds
//! the defaults                 0      60          0
//! the file                     1      30          1
//! EMBERLINE_* variables               20          2
//! flags                                           3
//! the result                   1      20          3
//! ```
//!
//! Each source is checked by its own reader before it is merged, so that an error names the file's line, the variable or
//! the flag. `figment`'s own readers are not used: they know neither the line of a bad value nor a setting's type.
//!
//! # Adding a setting
//! Add a field to [`Settings`], with its default, and list it in `docs/configuration.md`. It then has a key in the file
//! and a variable. For a flag, add a field of the same name to [`Flags`]. A path also goes in `Settings::paths`.

mod daemon_config;
mod environment;
mod flags;
mod keys;
mod layers;
mod values;
mod variable_text;

pub use self::flags::Flags;
pub use self::keys::Settings;
pub use self::values::Tokens;

//! What is wrong with an effect file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// Shown as `fire.toml:12: unknown blend "additve"; did you mean "add"?`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct EffectError {
    /// The effect's file.
    pub file: PathBuf,
    /// From 1; `None` if the fault is the whole file's.
    pub line: Option<usize>,
    /// What is wrong, and what to do.
    pub cause: String,
}

impl EffectError {
    pub(crate) fn of_file(file: &Path, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for EffectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, cause } = self;
        match line {
            Some(line) => write!(f, "{}:{line}: {cause}", file.display()),
            None => write!(f, "{}: {cause}", file.display()),
        }
    }
}

/// A fault in a parsed effect, found by its keys because a parsed effect has no lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    /// Keys and list positions from the file's root, joined by dots: `emitter.0.draw.alpha`.
    pub(crate) path: String,
    pub(crate) cause: String,
}

//! What is wrong with an effect file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// An error in one file. It is shown as `fire.toml:12: unknown blend "additve"; did you mean "add"?`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct EffectError {
    /// The path of the file that is wrong.
    pub file: PathBuf,
    /// The line that is wrong, counted from 1, or `None` if the fault is the whole file's.
    pub line: Option<usize>,
    /// The message that says what is wrong, and what to do.
    pub cause: String,
}

impl EffectError {
    /// Returns an error of a whole file, with no line.
    pub(crate) fn of_file(file: &Path, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for EffectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, cause } = self;
        match line {
            Some(line) => write!(formatter, "{}:{line}: {cause}", file.display()),
            None => write!(formatter, "{}: {cause}", file.display()),
        }
    }
}

/// A fault in a parsed effect. It is placed by its keys, because a parsed effect has no lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    /// The keys and list positions that lead from the file's root to the fault, such as `emitter.0.draw.alpha`.
    pub(crate) path: String,
    /// The message that says what is wrong, and what to do.
    pub(crate) cause: String,
}

//! Standard output. A reader that stops early, as `head` does, is no failure and no panic.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Prints a result as one line of JSON, or for people.
pub fn report(result: &(impl Display + serde::Serialize), json: bool) -> Result<()> {
    if json { line(serde_json::to_string(result)?) } else { line(result) }
}

pub fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

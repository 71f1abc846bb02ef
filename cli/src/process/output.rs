//! Standard output. A reader that stops early, as `head` does, is no failure and no panic.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

/// Prints one line. Unlike `println!`, it returns an error instead of panicking.
pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Prints a value as one line of JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string(value)?)
}

/// Prints a result as one line of JSON, or else for people.
pub fn report(result: &(impl Display + Serialize), as_json: bool) -> Result<()> {
    if as_json { json(result) } else { line(result) }
}

/// Whether an error only says that the reader of the output has gone.
pub fn is_closed_by_reader(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// The text with a space for each control character, so that what a file or a peer wrote cannot forge a line or steer a
/// terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

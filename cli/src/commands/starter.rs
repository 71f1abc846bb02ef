//! `emberline starter`

use anyhow::{Context, Result};
use emberline_effects::{Library, suggestion};

use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The effect to print, to begin one's own from
    name: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Some(name) = arguments.name else { return Library::starter_names().try_for_each(output::line) };
    let unknown = || format!("there is no starter effect {name:?}; {}", suggestion(&name, Library::starter_names()));
    output::line(Library::starter_text(&name).with_context(unknown)?.trim_end())
}

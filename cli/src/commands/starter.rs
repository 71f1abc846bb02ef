//! `emberline starter`: prints a starter effect's TOML, or lists the starter effects.

use anyhow::{Result, bail};
use emberline_effects::{Library, suggestion};

use crate::process::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The effect to print, to begin one's own from
    name: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    match arguments.name {
        Some(name) => print_effect(&name),
        None => print_names(),
    }
}

fn print_effect(name: &str) -> Result<()> {
    let Some(text) = Library::starter_text(name) else {
        bail!("there is no starter effect {name:?}; {}", suggestion(name, Library::starter_names()));
    };
    output::line(text.trim_end())
}

fn print_names() -> Result<()> {
    for name in Library::starter_names() {
        output::line(name)?;
    }
    Ok(())
}

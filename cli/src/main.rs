//! The `emberline` command. Standard output is for results, and standard error for everything else.
//!
//! # How it works
//! `clap` parses the arguments into a [`Command`], and the module of that name under [`commands`] runs it. The other
//! modules hold what several commands share. Each row imports only the rows below it:
//!
//! ```text
//! commands                    one module for each command
//! settings   viewing          a daemon's layered settings; the viewer's flags and its run
//! effects    recordings       loading and watching effect files; opening recordings and naming their parts
//! process    files   parsing  output, the log and signals; replacing files safely; numbers and times in flags
//! ```
//!
//! A command's error is printed here, with exit status 1. `clap` reports wrong usage, with status 2.
//! Without the feature `viewer`, the commands that draw are left out.

mod commands;
mod effects;
mod files;
mod parsing;
mod process;
mod recordings;
mod settings;
#[cfg(feature = "viewer")]
mod viewing;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::commands::Command;
use crate::process::logging::{self, LogFormat};
use crate::process::output;

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| without_tokens(error).exit());
    if !command.starts_its_own_log() {
        logging::start(LogFormat::default());
    }
    match command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_by_reader(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Hides any access token in an error of usage, which quotes the argument, and that may be a URL.
fn without_tokens(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidValue, ContextKind::InvalidArg, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(argument)) = error.get(kind)
            && let Some(token_start) = argument.to_ascii_lowercase().find("token=")
        {
            error.insert(kind, ContextValue::String(format!("{}token=…", &argument[..token_start])));
            // A suggestion may quote the argument again.
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

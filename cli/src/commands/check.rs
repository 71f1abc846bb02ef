//! `emberline check`

use std::path::PathBuf;

use anyhow::Result;

use crate::{effects, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    effects::read_all(&arguments.paths)?
        .iter()
        .try_for_each(|effect| output::line(format_args!("ok {}", effect.name().escape_debug())))
}

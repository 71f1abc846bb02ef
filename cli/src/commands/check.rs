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
    let effects = effects::read_all(&arguments.paths)?;
    effects.iter().try_for_each(|effect| output::line(format_args!("ok {}", effect.name().escape_debug())))?;
    // Building the library paints every texture, so it is left out when there is nothing to look up.
    if effects.iter().any(|effect| !effect.file().scripts.is_empty() || effect.file().named_scripts().next().is_some())
    {
        effects::library_with(effects);
    }
    Ok(())
}

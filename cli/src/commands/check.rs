//! `emberline check`

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::scale::Scale;
use crate::shelves::Shelves;
use crate::{effects, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files, folders of them, or packs
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    scale: Scale,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let shelves = Shelves::read(&arguments.paths, arguments.scale.units())?;
    let accept = |name: &str| output::line(format_args!("ok {}", name.escape_debug()));
    shelves.effects().try_for_each(|effect| accept(effect.name()))?;
    for (path, pack) in shelves.packs() {
        pack.verify()?;
        for name in pack.names()? {
            let effect = pack.effect(&name).map_err(anyhow::Error::msg)?;
            effects::streamable(
                path,
                effect.with_context(|| format!("pack {} is corrupt: it lacks {name:?}", path.display()))?,
            )?;
            accept(&name)?;
        }
    }
    // Building the library paints every texture, so it is left out when there is nothing to look up.
    if shelves
        .effects()
        .any(|effect| !effect.file().scripts.is_empty() || effect.file().named_scripts().next().is_some())
    {
        shelves.warn_of_gaps(&shelves.library());
    }
    Ok(())
}

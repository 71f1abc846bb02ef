//! `emberline check`: validates effect files, folders of them, and packs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use emberline_effects::Effect;
use emberline_effects::pack::Pack;

use crate::effects::{LibraryLoader, ScaleFlags, check_streamable};
use crate::process::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files, folders of them, or packs
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    scale: ScaleFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let loader = LibraryLoader::read(&arguments.paths, arguments.scale.units())?;
    for effect in loader.loose_effects() {
        print_ok(effect)?;
    }
    for (path, pack) in loader.packs() {
        check_pack(path, pack)?;
    }
    // Building the library paints every texture, so it is left out when there is nothing to look up.
    if loader.loose_effects().any(uses_scripts) {
        loader.log_warnings(&loader.library());
    }
    Ok(())
}

/// Opening a pack reads none of its effects, so each is read here.
fn check_pack(path: &Path, pack: &Pack) -> Result<()> {
    pack.verify()?;
    for name in pack.names()? {
        let found = pack.effect(&name).map_err(anyhow::Error::msg)?;
        let effect = found.with_context(|| format!("pack {} is corrupt: it lacks {name:?}", path.display()))?;
        check_streamable(path, &effect)?;
        print_ok(&effect)?;
    }
    Ok(())
}

fn uses_scripts(effect: &Effect) -> bool {
    !effect.file().scripts.is_empty() || effect.file().named_scripts().next().is_some()
}

/// Says that an effect is valid and, of each of its emitters, whether it is cached or live.
fn print_ok(effect: &Effect) -> Result<()> {
    output::line(format_args!("ok {}", effect.name().escape_debug()))?;
    for caching in emberline_sim::caching_of(&Arc::new(effect.clone())) {
        output::line(format_args!("  {caching}"))?;
    }
    Ok(())
}

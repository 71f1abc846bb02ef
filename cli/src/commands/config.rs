//! `emberline config`: checks the settings that `serve` would use, and prints them. It writes no file.

use std::path::{Path, absolute};

use anyhow::{Context, Result};

use super::serve::Arguments;
use crate::effects::LibraryLoader;
use crate::process::output;
use crate::settings::Settings;

pub fn run(Arguments { flags, json }: Arguments) -> Result<()> {
    let settings = Settings::load(&flags)?;
    LibraryLoader::read_to_serve(&settings.effects, settings.units())?;

    // The daemon makes its folder of recordings, so a replay of that need not exist yet.
    let recording_folder = settings.recording.dir.as_ref().and_then(|folder| absolute(folder).ok());
    for replay in &settings.replay {
        if absolute(replay).ok() != recording_folder {
            check_exists(replay)?;
        }
    }
    for file in settings.certificate.iter().chain(&settings.certificate_key) {
        check_exists(file)?;
    }
    if json { output::json(&settings) } else { output::line(toml::to_string(&settings)?.trim_end()) }
}

fn check_exists(path: &Path) -> Result<()> {
    path.metadata().with_context(|| format!("cannot use {}", path.display()))?;
    Ok(())
}

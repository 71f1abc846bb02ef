//! Merges the layers of settings in their order, and resolves the paths among them.

use std::path::Path;

use anyhow::{Context, Result};
use figment::Figment;
use figment::providers::Serialized;
use figment::value::Value;

use super::environment::{self, EnvironmentLayer};
use super::flags::Flags;
use super::keys::{FILE_VERSION, Settings};
use crate::process::logging;

/// The one reason that settings can fail to become a layer, whose values are text.
const NOT_UTF_8: &str = "a path is not UTF-8";

impl Settings {
    /// Reads all the layers and checks the result. It also starts the log, whose format is one of the settings.
    pub fn load(flags: &Flags) -> Result<Self> {
        let file = file_layer(flags.config.as_deref())?;
        let EnvironmentLayer { values: variables, warnings } = environment::read()?;
        let flags = flags.layer().context(NOT_UTF_8)?;
        let mut settings = Self::merged([file, variables, flags])?;

        // `emberline config` prints the folder that would really be used.
        settings.state_dir = Some(settings.state_folder()?);
        logging::start(settings.log_format);
        for warning in warnings {
            tracing::warn!("{warning}");
        }
        settings.check()?;
        Ok(settings)
    }

    /// Reads the settings of a command that needs only a path or two of a daemon's, and whose one flag is `--state-dir`.
    pub fn load_with_state_dir(file: Option<&Path>, state_dir: Option<&Path>) -> Result<Self> {
        let flag =
            state_dir.map_or_else(Figment::new, |folder| Figment::from(Serialized::default("state_dir", folder)));
        Self::merged([file_layer(file)?, environment::read()?.values, flag])
    }

    /// The defaults, with each of `layers` over the one before. A list is replaced whole, and a table key by key.
    pub(super) fn merged(layers: impl IntoIterator<Item = Figment>) -> Result<Self> {
        let mut merged = Figment::from(Serialized::defaults(Self::default()));
        for layer in layers {
            merged = merged.merge(layer);
        }
        let mut settings: Self = merged.extract()?;
        settings.expand_home();
        Ok(settings)
    }

    /// Replaces a leading `~` in each path with the home folder.
    ///
    /// No shell has seen a file or a systemd unit's variables, and none expands the `~` of `--record=~/matches`.
    fn expand_home(&mut self) {
        let Some(home) = dirs::home_dir() else { return };
        for path in self.paths() {
            if let Ok(within_home) = path.strip_prefix("~") {
                *path = home.join(within_home);
            }
        }
    }
}

/// The layer of a settings file, whose relative paths are taken from its own folder. It is empty if there is no file.
fn file_layer(file: Option<&Path>) -> Result<Figment> {
    let Some(file) = file else { return Ok(Figment::new()) };
    let mut settings: Settings = emberline_effects::read_toml(file, FILE_VERSION)?;

    // The home folder comes first: once it is joined to the file's folder, a path no longer starts with `~`.
    settings.expand_home();
    let folder = file.parent().unwrap_or(Path::new(""));
    for path in settings.paths() {
        *path = folder.join(&path);
    }
    let values = Value::serialize(settings).context(NOT_UTF_8)?;
    Ok(Figment::from(Serialized::defaults(values)))
}

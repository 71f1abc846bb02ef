//! `emberline keys`: lists, rotates and retires the keys that sign tokens.

use std::path::PathBuf;

use anyhow::{Context, Result};
use emberline_daemon::Keys;

use crate::process::output;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    key_file: KeyFileFlags,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the keys' ids, oldest first
    List,
    /// Add a key, which signs new tokens; the older ones' tokens stay valid
    Rotate,
    /// Remove a key, which ends its tokens and their connections
    Retire {
        /// The key's id, as `list` prints it
        id: String,
    },
}

pub fn run(Arguments { action, key_file }: Arguments) -> Result<()> {
    let KeyFile { path, mut keys } = key_file.open()?;
    let changed_id = match action {
        Action::List => {
            for id in keys.ids() {
                output::line(id)?;
            }
            return Ok(());
        }
        Action::Rotate => keys.rotate()?,
        Action::Retire { id } => {
            keys.retire(&id).map_err(anyhow::Error::msg)?;
            id
        }
    };
    keys.write(&path).with_context(|| format!("cannot write {}", path.display()))?;
    output::line(changed_id)
}

/// The flags that say where the daemon's keys are.
#[derive(clap::Args)]
pub(super) struct KeyFileFlags {
    /// The daemon's configuration file
    #[arg(long, value_name = "FILE", global = true, env = "EMBERLINE_CONFIG")]
    config: Option<PathBuf>,
    /// The daemon's state folder [default: `emberline` in the user's state folder]
    #[arg(long, value_name = "DIR", global = true)]
    state_dir: Option<PathBuf>,
}

/// A daemon's keys, and the file that holds them.
pub(super) struct KeyFile {
    path: PathBuf,
    pub(super) keys: Keys,
}

impl KeyFileFlags {
    /// Reads the keys from where a daemon with the same settings would, and creates them if there are none yet.
    pub(super) fn open(self) -> Result<KeyFile> {
        let settings = Settings::load_with_state_dir(self.config.as_deref(), self.state_dir.as_deref())?;
        let path = settings.token_keys_file()?;
        let keys =
            Keys::read_or_create(&path).with_context(|| format!("cannot use the token keys in {}", path.display()))?;
        Ok(KeyFile { path, keys })
    }
}

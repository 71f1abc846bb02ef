//! The file that `serve --config` reads. Flags win over it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use emberline_daemon::Limits;
use emberline_proto::TickRate;
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    /// Checked before the rest is read.
    version: u32,
    pub listen: Option<SocketAddr>,
    pub http: Option<SocketAddr>,
    pub effects: Vec<PathBuf>,
    pub state_dir: Option<PathBuf>,
    #[serde(deserialize_with = "tick_rate")]
    pub tick_rate: TickRate,
    pub seed: u64,
    pub threads: u8,
    pub limits: Limits,
}

fn tick_rate<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<TickRate, D::Error> {
    let (low, high) = TickRate::RANGE.into_inner();
    TickRate::new(u32::deserialize(deserializer)?)
        .ok_or_else(|| serde::de::Error::custom(format!("it must be from {low} to {high}")))
}

impl ConfigFile {
    /// Its paths are taken from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let mut file: Self = emberline_effects::read_toml(path, VERSION)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        file.effects.iter_mut().chain(&mut file.state_dir).for_each(|relative| *relative = folder.join(&relative));
        Ok(file)
    }
}
